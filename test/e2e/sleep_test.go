//go:build e2e

package e2e_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/test/story"
)

// withSleep turns sleep on until the story ends, so that the other stories have Suture as it is by default.
func withSleep(s *story.Story) {
	s.T.Helper()
	reinstall := func(sleep bool) {
		s.Must(s.Replica.Terminate(s.Context()))
		s.Sleep = sleep
		s.Must(s.Install(s.Context()))
		s.Must(s.StartLeader(s.Context()))
	}
	reinstall(true)
	s.T.Cleanup(func() { reinstall(false) })
}

func TestANamespaceSleepsAndWakesWithItsDatabaseFirst(t *testing.T) {
	s := suite.Begin(t)
	withSleep(s)
	s.Policy("mode: Enforce")
	db := app.StatefulSet(s.Cluster, s.Namespace, "db", 1)
	s.Must(db.Expose(s.Context()))
	s.Launch(db, 1, 0)
	client := s.Deployment("client", 3)
	story.WithEnv("DATABASE_URL", "postgres://db:80/orders")(client)
	s.Must(client.Needs(db, app.Exits))
	s.Launch(client, 3, 0)
	s.CronJob("report", false)
	s.CronJob("retired", true)
	show := func(fields string) string {
		return s.Kubectl("get", "statefulsets,deployments,cronjobs", "-o", "jsonpath={range .items[*]}"+fields+" {end}")
	}
	const whole = "{.metadata.labels}{.metadata.annotations}{.spec}"
	before := show(whole)
	turn := func(state kubegreen.State) time.Time {
		sleepAt, wakeUpAt := story.TimesFor(state)
		s.Given(fmt.Sprintf(`{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: nights, namespace: NAMESPACE},
  spec: {weekdays: "*", sleepAt: %q, wakeUpAt: %q, suspendCronJobs: true}}`, sleepAt, wakeUpAt))
		return time.Now()
	}

	evening := turn(kubegreen.Asleep)
	s.Until("the pods to go", func() bool { return s.Kubectl("get", "pods", "-o", "name") == "" })
	t.Logf("measured: no pod is left %.1f s after sleep is due", time.Since(evening).Seconds())
	s.Must(db.AwaitServing(s.Context(), false))
	s.Says(show("{.metadata.name}={.spec.replicas}{.spec.suspend}"), "db=0 client=0 report=true retired=true")

	s.Must(db.SlowStart(10 * time.Second))
	morning := turn(kubegreen.Awake)
	clients := s.Ready(client, 3, 0)
	conditions := s.Ready(db, 1, 0)[0].Status.Conditions
	served := conditions[slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })].LastTransitionTime
	t.Logf("measured: the database is Ready %.0f s and its clients %.1f s after the wake is due", served.Sub(morning).Seconds(), time.Since(morning).Seconds())
	for _, pod := range clients {
		if restarts := pod.Status.ContainerStatuses[0].RestartCount; pod.CreationTimestamp.Before(&served) || restarts > 0 {
			t.Errorf("%s was made at %v and has restarted %d times; the database served at %v", pod.Name, pod.CreationTimestamp, restarts, served)
		}
	}
	s.GoesQuiet()
	if after := show(whole); after != before {
		t.Errorf("the objects were\n%s\nand are\n%s", before, after)
	}
	s.Removed(0)
	s.Leave()
}
