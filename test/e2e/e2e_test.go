//go:build e2e

// Package e2e_test plays Suture's headline incidents on three real nodes, with the default thresholds.
// It asserts what happens and logs how long it took: the times are measurements, and no test rests on them.
package e2e_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

var (
	suite  = &story.Suite{Patience: 10 * time.Minute}
	steady = policy.Defaults().SteadyAfter + 2*time.Second
)

func TestMain(m *testing.M) { suite.Main(m, cluster.Real) }

func TestAWellClusterSeesNoWriteButLeases(t *testing.T) {
	s := suite.Begin(t)
	s.Policy("mode: Enforce")
	began := time.Now()
	web := s.Deployment("web", 3)
	s.Launch(web, 3, 0)
	s.Kubectl("create", "job", "report", "--image=lab.test/busybox:1", "--", "sleep", "3")
	s.Kubectl("wait", "job/report", "--for=condition=Complete", "--timeout=5m")
	s.Kubectl("rollout", "restart", "deployment/web")
	s.Kubectl("rollout", "status", "deployment/web")
	s.Ready(web, 3, steady)

	log, err := s.Audit()
	s.Must(err)
	writes := log.Writes(stage.User, began)
	if others := writes.Where(func(e audit.Entry) bool { return e.Resource != "leases" }); len(others) > 0 || len(writes) == 0 {
		t.Errorf("of %d writes, these were not to a Lease:\n%s", len(writes), others)
	}
	t.Logf("measured: %d writes in %s, through a launch, a Job and a rollout", len(writes), model.Span(time.Since(began)))
	s.Leave()
}

func TestReplacementsThatKeepDyingAreLatched(t *testing.T) {
	s := suite.Begin(t)
	s.Policy("mode: Enforce")
	web := s.Deployment("web", 3)
	s.Launch(web, 3, steady)

	began := time.Now()
	s.Must(web.DieAfter(12 * time.Second))
	if status := s.Reason("deployment-web", model.ReasonLatched); status.Phase != v1alpha1.DegradedStabilized {
		t.Errorf("the phase is %s", status.Phase)
	}
	t.Logf("measured: Degraded-Stabilized %s after the fault", model.Span(time.Since(began)))
	s.Removed(3)

	s.Replica.Kill()
	s.Must(s.StartLeader(s.Context()))
	s.Evaluations(10)
	if e := story.JSON[report.Explanation](s, "explain", "web"); e.Phase != string(v1alpha1.DegradedStabilized) {
		t.Errorf("after kill -9 the phase is %s", e.Phase)
	}
	s.Removed(3)

	s.CLI("override", "web")
	s.Journal("deployment-web", 2, model.Latched)
	s.Evaluations(10)
	s.Removed(4)
	t.Log("\n" + s.CLI("journal", "web"))
	s.Leave()
}

func TestOneWedgedPodOfThreeIsHealed(t *testing.T) { healWedged(t, 3, v1alpha1.CausePod) }

func TestALoneWedgedPodIsHealed(t *testing.T) { healWedged(t, 1, v1alpha1.CauseUnknown) }

func healWedged(t *testing.T, replicas int, cause v1alpha1.Cause) {
	t.Helper()
	t.Parallel()
	s := suite.Begin(t)
	s.Policy("mode: Enforce")
	web := s.Deployment("web", int32(replicas))
	pods := s.Launch(web, replicas, steady)

	began := time.Now()
	s.Must(web.Wedge(pods[0]))
	s.Ready(web, replicas-1, 0)
	s.Ready(web, replicas, 0)
	healed := time.Since(began)

	eviction := s.Removed(1)[0]
	if eviction.Name != pods[0].Name || eviction.Subresource != "eviction" {
		t.Errorf("it was not an eviction of the wedged pod: %s", eviction)
	}
	t.Logf("measured: evicted %.1f s and Ready %.1f s after the fault", eviction.Time.Sub(began).Seconds(), healed.Seconds())
	if attempt := s.Journal("deployment-web", 1, model.Succeeded)[0]; attempt.Cause != cause {
		t.Errorf("the cause was %s, not %s", attempt.Cause, cause)
	}
	s.Reason("deployment-web", model.ReasonHealthy)
	s.GoesQuiet()
	s.Removed(1)
}

func TestARevisionThatCannotStartIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, revision := range map[string]app.Revision{"exits": app.ExitsAtOnce, "no command": app.MissingCommand} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := suite.Begin(t)
			s.Policy("mode: Enforce")
			web := s.Deployment("web", 3)
			good := s.Launch(web, 3, steady)

			began := time.Now()
			s.Must(web.Release(s.Context(), revision))
			s.Reason("deployment-web", model.ReasonBadRelease)
			t.Logf("measured: named Release %s after the rollout began", model.Span(time.Since(began)))

			pods, err := web.Await(s.Context(), "four restarts", func(pods []*corev1.Pod) bool { return slices.ContainsFunc(pods, looped) })
			s.Must(err)
			bad := pods[slices.IndexFunc(pods, looped)].OwnerReferences[0].Name
			if e := story.JSON[report.Explanation](s, "explain", "web"); e.Cause != "Release" || e.Culprit.Name != bad || bad == good[0].OwnerReferences[0].Name {
				t.Errorf("explain says %s, %v; the bad revision is %s", e.Cause, e.Culprit, bad)
			}
			text := s.CLI("explain", "web")
			s.Says(text, "Release", "Revision 2 ("+bad+")")
			t.Log("\n" + text)
			s.Removed(0)
		})
	}
}

func looped(p *corev1.Pod) bool {
	return len(p.Status.ContainerStatuses) > 0 && p.Status.ContainerStatuses[0].RestartCount >= 4
}
