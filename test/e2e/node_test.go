//go:build e2e

package e2e_test

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/test/story"
)

var nodes = []string{"node-1", "node-2", "node-3"}

// shop has four unrelated workloads with a steady pod on each node.
func shop(s *story.Story) (apps []story.App) {
	s.T.Helper()
	for _, name := range []string{"cart", "login", "search", "web"} {
		apps = append(apps, s.OneOnEach(name, nodes))
	}
	s.ReadyOff(apps)
	time.Sleep(steady)
	return apps
}

// movedAfter checks that Suture removed so many pods, and none before a taint was stored.
func movedAfter(s *story.Story, taint audit.Entry, pods int) audit.Log {
	s.T.Helper()
	removals := s.Removed(pods)
	if slices.ContainsFunc(removals, func(e audit.Entry) bool { return e.Time.Before(taint.Finished) }) {
		s.T.Errorf("a pod was removed before %s:\n%s", taint, removals)
	}
	return removals
}

func TestANodeWhosePodsLoseTheNetworkIsTaintedUntilItIsMended(t *testing.T) {
	const bad = "node-2"
	s := suite.Begin(t)
	s.EnforceEverywhere()
	defer s.Leave()
	apps := shop(s)

	began := time.Now()
	s.Must(s.Node(bad).CutPodNetwork())
	defer s.Pardon(bad)
	s.ReadyOff(apps, bad)
	healed := time.Since(began)
	taint := s.TaintedAlone(bad, began)
	first := movedAfter(s, taint, len(apps))[0]
	t.Logf("measured: tainted %.1f s, first eviction %.1f s and all Ready elsewhere %.1f s after the fault",
		taint.Finished.Sub(began).Seconds(), first.Time.Sub(began).Seconds(), healed.Seconds())
	s.Says(s.Show("explain", "node/"+bad), "Pods of unrelated workloads fail on it")
	s.Show("diagnose")

	s.Kubectl("taint", "node", bad, "example.test/repair:NoSchedule")
	s.Kubectl("cordon", bad)
	defer s.Kubectl("taint", "node", bad, "example.test/repair-")
	defer s.Kubectl("uncordon", bad)
	s.Must(s.Node(bad).Mend())
	mended := time.Now()
	good := s.Stands(model.KindNode, bad, model.ReasonTainted).Blame.GoodSince.Time
	s.Must(s.AwaitTainted(s.Context()))
	s.Stands(model.KindNode, bad, model.ReasonHealthy)
	writes := s.NodeWrites(mended)
	if len(writes) != 1 || writes[0].Time.Before(good.Add(policy.DefaultNodes().ClearAfter)) {
		t.Fatalf("its signals turned good at %s, and Suture's changes to nodes are:\n%s", good, writes)
	}
	t.Logf("measured: lifted %.1f s after its signals turned good, and %.1f s after it was mended", writes[0].Finished.Sub(good).Seconds(), writes[0].Finished.Sub(mended).Seconds())
	s.Says(s.Kubectl("get", "node", bad, "-o", "jsonpath={.spec}"), `"example.test/repair"`, `"unschedulable":true`)
	s.Removed(len(apps))
	s.Show("journal", "node/"+bad)
}

func TestAnUnpluggedNodeLosesItsStatelessPods(t *testing.T) {
	const bad = "node-3"
	s := suite.Begin(t)
	s.EnforceEverywhere()
	defer s.Leave()
	ledger := s.OneOnEach("ledger", nodes, func(a story.App) { a.Object.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType })
	apps := shop(s)
	ledgerPods := s.Ready(ledger, len(nodes), 0)

	began := time.Now()
	s.Must(s.Node(bad).Unplug())
	defer s.Kubectl("wait", "node/"+bad, "--for=condition=Ready", "--timeout=5m")
	defer s.Pardon(bad)
	s.ReadyOff(apps, bad)
	healed := time.Since(began)
	taint := s.TaintedAlone(bad, began)
	if status := s.Reason("deployment-ledger", model.ReasonCannotMove); status.Cause != v1alpha1.CauseNode || status.Culprit.Name != bad {
		t.Errorf("ledger's cause is %s, %v", status.Cause, status.Culprit)
	}
	first := movedAfter(s, taint, len(apps))[0]
	t.Logf("measured: tainted %.1f s, first eviction %.1f s and all stateless pods Ready elsewhere %.1f s after the fault",
		taint.Finished.Sub(began).Seconds(), first.Time.Sub(began).Seconds(), healed.Seconds())
	pods, err := ledger.Pods(s.Context())
	s.Must(err)
	if !slices.EqualFunc(pods, ledgerPods, func(a, b *corev1.Pod) bool { return a.UID == b.UID }) {
		t.Errorf("ledger's pods have changed:\n%s", s.Kubectl("get", "pods", "-o", "wide"))
	}
	s.Show("explain", "node/"+bad)
	s.Show("diagnose")
	s.Show("status")
}
