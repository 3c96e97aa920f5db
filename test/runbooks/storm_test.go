//go:build e2e

package runbooks_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

const (
	stormAlerts, stormTeams, stormBooks = 1000, 5, 5
	// The default budgets. Five teams could have 15 runs, so both bind.
	namespaceRuns, clusterRuns = 3, 10
)

const stormTeam = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: suture-runbook, namespace: NAMESPACE}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: storm, namespace: NAMESPACE}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: storm, namespace: NAMESPACE},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: storm}, subjects: [{kind: ServiceAccount, name: suture-runbook, namespace: NAMESPACE}]}`

// stormBook changes something and succeeds, and so is always ready for its next alert.
const stormBook = `
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: BOOK, namespace: NAMESPACE}}
---
{apiVersion: suture.dev/v1alpha1, kind: Runbook, metadata: {name: BOOK, namespace: NAMESPACE}, spec: {
  mode: Enforce, trigger: {alert: {matchLabels: {alertname: BOOK}}}, cooldown: 0s, target: {apiVersion: v1, kind: ConfigMap, name: BOOK},
  steps: [{name: note, patch: [{path: /data/pod, valueFrom: trigger.pod}]}, {name: linger, wait: {for: 3s}}], verify: {until: "true"}}}`

func TestAStormOfAlertsKeepsToTheBudgetsAndDelaysNoHealing(t *testing.T) {
	s := suite.Begin(t)
	defer s.Leave()
	s.Policy("mode: Enforce, thresholds: {unreadyFor: 3s, steadyAfter: 3s, retryAfter: 2s}")
	calm, stormy := s.Deployment("calm", 2), s.Deployment("stormy", 2)
	s.Launch(calm, 2, 0)
	s.Launch(stormy, 2, 0)
	teams, alerts := brewStorm(s)
	r := startReceiver(s)
	manager := story.StartAlertmanager(t, s, fmt.Sprintf(`{route: {receiver: suture, group_by: ["..."], group_wait: 2s, group_interval: 1s, repeat_interval: 10s},
  receivers: [{name: suture, webhook_configs: [{url: %q, http_config: {authorization: {credentials_file: %q}}}]}]}`, r.url, r.tokenFile))
	runs := watchRuns(s, teams)
	s.Ready(stormy, 2, 10*time.Second)

	t.Log("with no storm,", healWedge(s, calm))
	tellAlertmanager(s, manager, alerts...) // it posts them just before the pod counts as sick
	t.Log("in the storm,", healWedge(s, stormy))
	s.Until("every alert to be recorded", func() bool { return stormFirings(s, teams) == stormAlerts })
	s.Until("the budgets to be spent, and to turn over", func() bool {
		c := runs()
		return c.mostInCluster >= clusterRuns && c.mostInNamespace >= namespaceRuns && c.succeeded >= 2*clusterRuns
	})

	for i := range alerts {
		alerts[i] = alerts[i].resolved()
	}
	tellAlertmanager(s, manager, alerts...)
	s.Until("every alert and run to end", func() bool { return stormFirings(s, teams) == 0 && runs().underWay == 0 })
	c := runs()
	t.Logf("%d runs succeeded; at most %d at once, and %d in a namespace", c.succeeded, c.mostInCluster, c.mostInNamespace)
	if c.mostInCluster > clusterRuns || c.mostInNamespace > namespaceRuns || c.twice > 0 {
		t.Errorf("the budgets were overspent, or an alert had two runs: %+v", c)
	}
	for _, line := range s.Replica.Logged("the control plane is sick, so Suture is read-only") {
		t.Log(line) // it explains a slow repair
	}
}

// brewStorm makes the teams' Runbooks, and gives alerts that are spread evenly over them.
func brewStorm(s *story.Story) (teams []string, alerts []postedAlert) {
	for i := range stormTeams {
		team := s.In(fmt.Sprintf("storm-team-%d", i))
		s.Must(s.EnsureNamespace(s.Context(), team.Namespace))
		manifests := stormTeam
		for j := range stormBooks {
			manifests += strings.ReplaceAll(stormBook, "BOOK", fmt.Sprint("storm-", j))
		}
		team.Given(manifests)
		team.Kubectl("wait", "runbooks", "--all", "--for=condition=Ready", "--timeout="+s.Patience.String())
		teams = append(teams, team.Namespace)
	}
	s.T.Cleanup(func() { s.Kubectl(append([]string{"delete", "namespace"}, teams...)...) })
	for i := range stormAlerts {
		alerts = append(alerts, firingAlert(teams[i%stormTeams], fmt.Sprint("storm-", i/stormTeams%stormBooks), i))
	}
	return teams, alerts
}

func stormFirings(s *story.Story, teams []string) (live int) {
	var list v1alpha1.RunbookList
	s.Must(s.Client().List(s.Context(), &list))
	for _, b := range list.Items {
		for _, f := range b.Status.Firings {
			if f.EndedAt.IsZero() && slices.Contains(teams, b.Namespace) {
				live++
			}
		}
	}
	return live
}

// healWedge wedges one of two pods, and says how long its repair took.
func healWedge(s *story.Story, w story.App) string {
	wedged := s.Ready(w, 2, 0)[0]
	const evaluations = "suture_evaluation_duration_seconds"
	spent, count, began := s.Metric(evaluations+"_sum"), s.Metric(evaluations+"_count"), time.Now()
	s.Must(w.Wedge(wedged))
	_, err := w.Await(s.Context(), "a Ready replacement", func(pods []*corev1.Pod) bool {
		return len(pods) == 2 && !slices.ContainsFunc(pods, func(p *corev1.Pod) bool { return p.UID == wedged.UID || !app.Ready(p) })
	})
	s.Must(err)
	healed := time.Since(began)
	mean := (s.Metric(evaluations+"_sum") - spent) / (s.Metric(evaluations+"_count") - count)
	s.Journal("deployment-"+w.Name, 1, model.Succeeded)
	evictions := s.Evictions()
	calls, err := s.Audit()
	s.Must(err)
	meanwhile := calls.Writes(stage.User, began).Where(func(e audit.Entry) bool {
		return strings.HasPrefix(e.Resource, "runbook") && e.Time.Sub(began) < healed
	})
	return fmt.Sprintf("a wedged pod was evicted after %.2f s and replaced after %.2f s, amid %d writes to Runbooks and runs; an evaluation took %.1f ms",
		evictions[len(evictions)-1].Time.Sub(began).Seconds(), healed.Seconds(), len(meanwhile), 1000*mean)
}

// runCount is over every version of every run, in the order in which etcd stored them.
type runCount struct{ underWay, mostInCluster, mostInNamespace, succeeded, twice int }

func watchRuns(s *story.Story, teams []string) func() runCount {
	ctrllog.SetLogger(logr.Discard()) // or it complains that it has none
	config, err := clientcmd.BuildConfigFromFlags("", s.OwnKubeconfig)
	s.Must(err)
	cluster, err := kube.Connect(config)
	s.Must(err)
	stream, err := cluster.Watch(s.T.Context(), &v1alpha1.RunbookRunList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	s.Must(err)
	s.T.Cleanup(stream.Stop)
	var mu sync.Mutex
	var c runCount
	broken := false
	go func() {
		underWay, runOf := map[client.ObjectKey]bool{}, map[string]string{}
		for event := range stream.ResultChan() {
			run, is := event.Object.(*v1alpha1.RunbookRun)
			if !is || !slices.Contains(teams, run.Namespace) {
				continue
			}
			mu.Lock()
			key := client.ObjectKeyFromObject(run)
			if underWay[key] && run.Status.Phase == v1alpha1.RunSucceeded {
				c.succeeded++
			}
			if delete(underWay, key); run.Status.Phase.Started() && event.Type != watch.Deleted {
				underWay[key] = true
			}
			if known := runOf[run.Spec.Trigger.ID]; known != "" && known != string(run.UID) {
				c.twice++
			}
			runOf[run.Spec.Trigger.ID] = string(run.UID)
			near := slices.DeleteFunc(slices.Collect(maps.Keys(underWay)), func(k client.ObjectKey) bool { return k.Namespace != run.Namespace })
			c.underWay, c.mostInCluster, c.mostInNamespace = len(underWay), max(c.mostInCluster, len(underWay)), max(c.mostInNamespace, len(near))
			mu.Unlock()
		}
		mu.Lock()
		defer mu.Unlock()
		broken = true
	}()
	return func() runCount {
		mu.Lock()
		defer mu.Unlock()
		if broken {
			s.T.Fatal("the watch on runs has ended")
		}
		return c
	}
}
