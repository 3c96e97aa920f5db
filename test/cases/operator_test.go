package cases_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// The stories here disturb the shared replica or the whole cluster, so they run one at a time.

func TestAPauseOutlastsReappliedManifestsAndRestarts(t *testing.T) {
	s, web, pods := aloneWithWeb(t)
	node := addNodes(s, "paused", 3, nil)[0]
	s.Deadlock(node, corev1.ConditionTrue)
	awaitTaint(s, node, true)
	// The pause comes at the worst moment: a window is open, and an intent is written.
	paused := betweenIntentAndEviction(s, func() {
		if _, err := s.Suture(t.Context(), "pause", "--reason", "incident 7"); err != nil {
			t.Error(err)
		}
	})
	s.Must(web.Wedge(pods[0]))
	s.Must(web.Wedge(pods[1]))
	story.Await(s, "the pause", paused)
	s.Says(s.Reason("deployment-web", model.ReasonPaused).Message, "incident 7", "suture resume")

	s.Must(s.Install(s.Context()))
	s.Policy(enforce)
	s.Must(s.Replica.Terminate(s.Context()))
	if strings.Contains(s.Replica.Log(), "context deadline exceeded") { // the API server was too slow for a hand-over
		s.Until("the Lease to run out", func() bool { return *story.JSON[report.Status](s, "status").Leader == "" })
	}
	s.Says(s.CLI("status"), "Leader", "none", "the whole cluster, until resumed: incident 7")
	s.Must(s.StartLeader(s.Context()))

	s.Removed(0)
	s.Says(s.CLI("explain", "web"), "HOLD Paused")
	s.Says(s.CLI("resume"), "no such pause", "Still paused: the whole cluster")
	s.Deadlock(node, corev1.ConditionFalse)
	awaitTaint(s, node, false) // a pause holds no undoing

	_, err := s.Suture(s.Context(), "resume")
	s.Must(err)
	s.Journal("deployment-web", 1, model.Healed)
	s.Removed(2)
}

func TestKilledBetweenIntentAndEvictionAndNobodyElseNotices(t *testing.T) {
	s, web, pods := aloneWithWeb(t)
	s.Launch(s.Deployment("other", 3), 3, 0)
	killed := betweenIntentAndEviction(s, s.Replica.Kill)

	s.Must(web.Wedge(pods[0]))
	story.Await(s, "the kill", killed)
	s.Journal("deployment-web", 1, model.Intended)

	t.Run("with every replica dead, drains, rollouts and deletes go on", func(t *testing.T) {
		s := &story.Story{Suite: suite, T: t, Namespace: s.Namespace}
		s.Kubectl("drain", cluster.NodeName(1), "--pod-selector=app=other", "--timeout=2m")
		s.Kubectl("uncordon", cluster.NodeName(1))
		s.Kubectl("rollout", "restart", "deployment/other")
		s.Kubectl("rollout", "status", "deployment/other", "--timeout=2m")
		s.Kubectl("delete", "deployment/other", "--cascade=foreground", "--timeout=2m")
		if finalizers := s.Kubectl("get", "suture,pods,deployments", "-o", "jsonpath={..finalizers}"); finalizers != "" {
			t.Errorf("a finalizer could block a delete: %s", finalizers)
		}
	})

	s.Must(s.StartLeader(s.Context()))

	s.Journal("deployment-web", 1, model.Healed)
	abandoned := s.Journal("deployment-web", 1, model.NotDone)[0]
	if eviction := s.Removed(1)[0]; eviction.Name != pods[0].Name || eviction.Time.Before(abandoned.WindowEnd) {
		t.Errorf("the first window closed at %v, and the successor made %s", abandoned.WindowEnd, eviction)
	}
}

func TestAStalledAPIServerStopsRepairsAndNothingIsRepeated(t *testing.T) {
	s, web, pods := aloneWithWeb(t)
	frozen := betweenIntentAndEviction(s, func() {
		if err := s.FreezeAPIServer(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() { s.Must(s.ThawAPIServer()) })

	s.Must(web.Wedge(pods[0]))
	story.Await(s, "the stall", frozen)
	stall := time.After(30 * time.Second)
	s.Must(s.Replica.AwaitLeading(s.Context(), false))
	<-stall
	s.Must(s.ThawAPIServer())

	s.Must(s.Replica.AwaitLeading(s.Context(), true))
	s.Journal("deployment-web", 1, model.Healed)
	s.Removed(1)
	if tries := s.Calls(audit.Entry.RemovesPod); len(tries) != 1 {
		t.Errorf("there was more than one call:\n%s", tries)
	}
}

func TestAFollowerTakesOverAndHealsOnlyItsNamespaces(t *testing.T) {
	s, web, pods := aloneWithWeb(t)
	elsewhere, unwatched, unwatchedPods := aloneWithWeb(t)
	follower, err := s.Start(s.Context(), "--namespaces", s.Namespace+", shpo", "--interval", "1s")
	s.Must(err)
	s.Says(follower.Log(), `does not exist yet" namespace=shpo`)
	s.Must(follower.AwaitLeading(s.Context(), false))
	first := story.JSON[report.Status](s, "status").Leader

	s.Must(s.Replica.Terminate(s.Context()))
	s.Replica = follower
	s.Must(unwatched.Wedge(unwatchedPods[0]))
	s.Must(web.Wedge(pods[0]))

	s.Journal("deployment-web", 1, model.Healed)
	if second := story.JSON[report.Status](s, "status").Leader; *second == *first || *second == "" {
		t.Errorf("the leader was %q, and is %q", *first, *second)
	}
	elsewhere.Removed(0)
	s.Says(elsewhere.CLI("explain", "web"), "confined to other namespaces")
	if story.JSON[report.Explanation](s, "explain", "web").Unwatched {
		t.Error("a listed namespace is said not to be watched")
	}

	s.Must(follower.Terminate(s.Context()))
	s.Must(s.StartLeader(s.Context()))
	elsewhere.Journal("deployment-web", 1, model.Healed)
	elsewhere.Reason("deployment-web", model.ReasonHealthy)
	s.Reason("deployment-web", model.ReasonHealthy)

	t.Run("and then nothing is written but Leases", func(t *testing.T) {
		s.GoesQuiet()
		settled := time.Now()
		s.Evaluations(3)
		log, err := s.Audit()
		s.Must(err)
		writes := log.Writes(stage.User, settled)
		if others := writes.Where(func(e audit.Entry) bool { return e.Resource != "leases" }); len(others) > 0 {
			t.Errorf("a settled cluster saw:\n%s", others)
		}
	})
}

func TestAPauseOfOneNamespaceEndsByItself(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	web := s.Deployment("web", 2)
	pods := s.Launch(web, 2, steady)
	s.CLI("pause", "--for", "1h")

	s.Must(web.Wedge(pods[0]))

	if until := s.Reason("deployment-web", model.ReasonPaused).NextAt; time.Until(until.Time).Round(time.Hour) != time.Hour {
		t.Errorf("the pause ends at %v", until)
	}
	s.Says(s.CLI("pause", "--for", "2s"), "An earlier pause lasts longer")
	s.Removed(0)
	soon := time.Now().Add(3 * time.Second).UTC().Format(time.RFC3339)
	s.Kubectl("patch", "pause/namespace-"+s.Namespace, "--type=merge", "-p", `{"spec":{"until":"`+soon+`"}}`)
	s.Journal("deployment-web", 1, model.Succeeded)
	s.Kubectl("wait", "pause/namespace-"+s.Namespace, `--for=jsonpath={.status.conditions[?(@.type=="Ready")].reason}=Expired`, "--timeout=2m")
}
