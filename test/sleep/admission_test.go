//go:build e2e

package sleep_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// The replica leaves these objects alone, as their saved value is of a version that it cannot read. Admission reads only its paths.
const (
	savedByHand = `{"v":0,"fields":[{"path":"/spec/replicas"},{"path":"/spec/suspend"},{"path":"/data/mode"}]}`
	saving      = `metadata: {annotations: {suture.dev/asleep: '` + savedByHand + `'}}, `
	restoring   = `metadata: {annotations: {suture.dev/asleep: null}}, `
	// noPod is a template whose pods are never placed, so that they are no part of any story.
	noPod = `template: {metadata: {labels: {app: none}}, spec: {schedulingGates: [{name: example.test/never}], containers: [{name: none, image: none}]`
)

// specimen makes an object of a kind, with a merge patch laid over it.
func specimen(s *story.Story, r kube.Resource, patch string) *unstructured.Unstructured {
	s.T.Helper()
	workload := `{spec: {replicas: 1, selector: {matchLabels: {app: none}}, ` + noPod + `}}}}`
	o := &unstructured.Unstructured{}
	s.Must(yaml.Unmarshal([]byte(map[kube.Resource]string{
		kube.Deployments: workload, kube.StatefulSets: workload, kube.ConfigMaps: `{data: {mode: night}}`, kube.Secrets: `{data: {}}`,
		kube.CronJobs: `{spec: {schedule: "0 0 31 2 *", jobTemplate: {spec: {` + noPod + `, restartPolicy: Never}}}}}}`,
	}[r]), &o.Object))
	o.SetGroupVersionKind(r.GroupVersionKind)
	o.SetNamespace(s.Namespace)
	o.SetGenerateName("specimen-")
	s.Must(s.Client().Create(s.Context(), o))
	made := o.DeepCopy()
	s.T.Cleanup(func() { s.Must(client.IgnoreNotFound(s.Client().Delete(s.Context(), made))) }) // or Suture would go on reporting it
	s.Must(mergeInto(s, s.Client(), o, patch))
	return o
}

func mergeInto(s *story.Story, c client.Client, o *unstructured.Unstructured, patch string) error {
	s.T.Helper()
	body, err := yaml.YAMLToJSON([]byte("{" + patch + "}"))
	s.Must(err)
	return c.Patch(s.Context(), o.DeepCopy(), client.RawPatch(types.MergePatchType, body))
}

// wantAnswer checks that a write passed or, if there are words, that it was refused with them.
func wantAnswer(s *story.Story, write string, err error, words string) {
	s.T.Helper()
	if (err == nil) != (words == "") || !strings.Contains(fmt.Sprint(err), words) {
		s.T.Errorf("%s: the API server answered %v, and not %q", write, err, words)
	}
}

// The writes are dry runs, which the policy sees and no webhook does.
func TestSuturesAccountChangesNothingOfAWorkloadButToSleepAndWake(t *testing.T) {
	s := begin(t)
	const fields, rests, overwrites = "changes nothing of a workload but", "only brings a workload to rest", "never overwrites"
	own := client.NewDryRunClient(s.ClientAs(stage.User))
	hook := client.NewDryRunClient(s.ClientAs(audit.ServiceAccount(v1alpha1.SystemNamespace, "suture-uninstall")))
	for _, r := range []kube.Resource{kube.Deployments, kube.StatefulSets, kube.CronJobs} {
		down, up, other := `spec: {replicas: 0}`, `spec: {replicas: 3}`, `spec: {replicas: 0, minReadySeconds: 1}`
		if r == kube.CronJobs {
			down, up, other = `spec: {suspend: true}`, `spec: {suspend: false}`, `spec: {suspend: true, schedule: "* * * * *"}`
		}
		awake, idle, asleep, woken := specimen(s, r, `metadata: {labels: {a: b}, annotations: {a: b}}`), specimen(s, r, down), specimen(s, r, saving+down), specimen(s, r, saving)
		type row struct {
			by          client.Client
			of          *unstructured.Unstructured
			patch, want string
		}
		rows := []row{
			{own, awake, saving + down, ""}, {own, idle, saving, ""}, {own, asleep, restoring + up, ""}, {own, woken, restoring, ""},
			{own, awake, down, rests}, {own, idle, up, rests}, {own, asleep, up, rests}, {own, idle, saving + up, rests}, {own, woken, restoring + down, rests},
			{own, asleep, `metadata: {annotations: {suture.dev/asleep: other}}`, overwrites},
			{own, awake, saving + other, fields}, {own, asleep, restoring + other, fields},
			{own, awake, `metadata: {labels: null}`, fields}, {own, idle, `metadata: {labels: {c: d}}`, fields},
			{own, awake, `metadata: {annotations: {a: null}}`, fields}, {own, idle, `metadata: {annotations: {c: d}}`, fields},
			{own, awake, `metadata: {finalizers: [example.test/hold]}`, fields},
			{hook, asleep, restoring + up, ""}, {hook, idle, saving, ""}, {hook, awake, saving + down, "only wakes"}, {hook, asleep, restoring + other, fields},
		}
		if r != kube.CronJobs {
			rows = append(rows, row{own, awake, saving + up, rests}, row{own, woken, restoring + up, rests},
				row{own, asleep, restoring + `spec: {template: {spec: {containers: [{name: none, image: other}]}}}`, fields})
		}
		for i, c := range rows {
			wantAnswer(s, fmt.Sprintf("%s, row %d, %s", r.Kind, i, c.patch), mergeInto(s, c.by, c.of, c.patch), c.want)
		}
	}
	home := *s
	home.Namespace = v1alpha1.SystemNamespace
	wantAnswer(s, "in a system namespace", mergeInto(s, own, specimen(&home, kube.CronJobs, ""), saving+`spec: {suspend: true}`), "in a system namespace")
}

func TestSleepGivesSuturesAccountNoOtherPermission(t *testing.T) {
	s := begin(t)
	for _, question := range []string{
		"patch deployments --subresource=scale", "patch statefulsets --subresource=status", "create deployments", "delete statefulsets",
		"create cronjobs", "patch daemonsets", "patch sleepinfos", "delete sleepinfos", "list secrets",
	} {
		answer, _ := s.Run(s.Context(), s.Cluster.Kubectl(), "", strings.Fields("auth can-i "+question+" --as "+stage.User+" -n "+s.Namespace)...)
		story.Same(s, "may it "+question, strings.TrimSpace(answer), "no")
	}
}

// deadWebhooks registers a copy of Suture's that no replica serves, and that binds only the members of the story's group.
func deadWebhooks(s *story.Story) {
	s.T.Helper()
	c := s.OwnWebhooks()
	c.Labels = nil
	s.Must(s.Client().Create(s.Context(), c))
	s.T.Cleanup(func() { s.Must(s.Client().Delete(s.Context(), c)) })
}

func TestWithEveryWebhookDeadWakingPassesAndNothingElseOfSuturesDoes(t *testing.T) {
	s := begin(t)
	deadWebhooks(s)
	// A condition that could not be evaluated would refuse in other words. The suite's own webhook answers too, and may be first.
	const bound, down, up = `webhook "window.suture.dev"`, `spec: {replicas: 0}`, `spec: {replicas: 1}`
	const repainted = `spec: {replicas: 1, template: {metadata: {labels: {mode: day}}}}`
	runbook := audit.ServiceAccount(s.Namespace, v1alpha1.RunbookAccount)
	s.Until("the dead webhook to be called", func() bool {
		return strings.Contains(fmt.Sprint(mergeInto(s, s.ClientAs(runbook), specimen(s, kube.ConfigMaps, ""), `data: null`)), "failed calling "+bound)
	})
	for _, c := range []struct {
		user             string
		kind             kube.Resource
		was, patch, want string
	}{
		{stage.User, kube.Deployments, saving + down, restoring + up, ""},
		{stage.User, kube.StatefulSets, saving + down, restoring + up, ""},
		{stage.User, kube.CronJobs, saving + `spec: {suspend: true}`, restoring + `spec: {suspend: false}`, ""},
		{stage.User, kube.Deployments, saving, restoring, ""},
		{stage.User, kube.Deployments, "", saving + down, bound},
		{stage.User, kube.StatefulSets, "", saving + down, bound},
		{stage.User, kube.CronJobs, "", saving + `spec: {suspend: true}`, bound},
		{stage.User, kube.Deployments, down, saving, bound},
		{runbook, kube.Deployments, saving + down, restoring + up, ""},
		{runbook, kube.ConfigMaps, saving, restoring + `data: {mode: day}`, ""},
		{runbook, kube.ConfigMaps, saving, `metadata: {annotations: null, labels: {mode: day}}, data: null`, ""},
		{runbook, kube.Deployments, strings.Replace(saving, "/spec/suspend", "/spec/template/metadata/labels/mode", 1), restoring + repainted, ""},
		{runbook, kube.Deployments, saving + down, restoring + repainted, bound},
		{runbook, kube.ConfigMaps, saving, restoring + `immutable: true`, bound},
		{runbook, kube.ConfigMaps, saving, `metadata: {annotations: null, finalizers: [example.test/hold]}`, bound},
		{runbook, kube.ConfigMaps, saving, `data: {mode: day}`, bound},
		{runbook, kube.ConfigMaps, "", saving, bound},
		{runbook, kube.ConfigMaps, "", restoring + `data: {mode: day}`, bound},
		{runbook, kube.Secrets, saving, restoring, bound},
		{audit.ServiceAccount("default", v1alpha1.RunbookAccount), kube.ConfigMaps, saving, restoring, bound},
		{"alice", kube.Deployments, "", saving + down, ""},
		{audit.ServiceAccount(s.Namespace, "deployer"), kube.Deployments, saving + down, restoring + repainted, ""},
	} {
		err := mergeInto(s, s.ClientAs(c.user), specimen(s, c.kind, c.was), c.patch)
		wantAnswer(s, fmt.Sprintf("by %s, of a %s that was {%s}, {%s}", c.user, c.kind.Kind, c.was, c.patch), err, c.want)
	}
	// These have no object, or no old one.
	for user, want := range map[string]string{runbook: bound, "alice": ""} {
		o := specimen(s, kube.ConfigMaps, saving)
		wantAnswer(s, "a delete by "+user, s.ClientAs(user).Delete(s.Context(), o), want)
		o.SetName("")
		o.SetResourceVersion("")
		wantAnswer(s, "a create by "+user, s.ClientAs(user).Create(s.Context(), o), want)
	}
}
