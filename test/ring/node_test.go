//go:build e2e && linux

package ring_test

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/ring"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// judgedNode counts from 1. The stories here run together, and each replica still hears from most of these nodes.
func judgedNode(number int) string { return cluster.NodeName(rackSize + number) }

func TestANodeThatOnlyTheLeaderCannotReachIsLeftAlone(t *testing.T) {
	p, node := beside(t), judgedNode(1)
	p.podOn(node)

	p.awaitRenewal(node)
	p.cut(p.ring.CutFromKubelet(p.Context(), node, p.leader()))
	p.awaitRenewal(node)

	if changes := p.changesTo(node); len(changes) > 0 {
		t.Errorf("Suture changed the node:\n%s", changes)
	}
}

// The leader is not among those that lose it, so only their word can earn the taint.
func TestANodeThatAMajorityCannotReachIsTaintedAndKeepsItsPodsWhileItsLeaseLives(t *testing.T) {
	p, node := beside(t), judgedNode(2)
	p.podOn(node)

	// Silence counts only while the Lease stands still, so the cut comes when that has longest to go.
	p.awaitRenewal(node)
	p.cut(p.ring.CutFromKubelet(p.Context(), node, p.ring.Others(p.leader())[:ring.Size/2+1]...))

	p.Until("the taint to be set, and lifted at the next renewal", func() bool { return len(p.changesTo(node)) >= 2 })
	if taint := p.changesTo(node)[0]; taint.Window == "" {
		t.Errorf("the taint had no window: %s", taint)
	}
	if evictions := p.Evictions(); len(evictions) > 0 {
		t.Errorf("pods were moved off a node that was well:\n%s", evictions)
	}
}

func TestAnUnpluggedNodeIsTaintedAndItsPodsMoveOnceItsLeaseIsOverdue(t *testing.T) {
	p, node := beside(t), judgedNode(3)
	web := p.podOn(node)

	p.Must(p.Node(node).Unplug())
	t.Cleanup(func() { p.Must(p.Node(node).PlugIn()) })

	p.ReadyOff([]story.App{web}, node)
	overdue := p.renewed(node).Add(policy.LeaseOverdue)
	if changes := p.changesTo(node); len(changes) != 1 || !changes[0].Time.Before(overdue) {
		t.Errorf("the node should have been tainted for its silence, before its Lease was overdue at %v:\n%s", overdue, changes)
	}
	if evictions := p.Evictions(); len(evictions) != 1 || evictions[0].Time.Before(overdue) {
		t.Errorf("its pod should have moved once, and not before %v:\n%s", overdue, evictions)
	}
}

// podOn launches a steady Deployment with one pod on a node, and one on the last judged node, where there is room for both.
func (p play) podOn(node string) story.App {
	p.T.Helper()
	web := p.OneOnEach("web", []string{node, judgedNode(rackSize)})
	p.clearAway(web)
	p.awaitSteady(web)
	return web
}

func (p play) renewed(node string) time.Time {
	p.T.Helper()
	var lease coordinationv1.Lease
	p.Must(p.Client().Get(p.Context(), client.ObjectKey{Namespace: corev1.NamespaceNodeLease, Name: node}, &lease))
	return lease.Spec.RenewTime.Time
}

func (p play) awaitRenewal(node string) {
	p.T.Helper()
	last := p.renewed(node)
	p.Until("the Lease of "+node+" to be renewed", func() bool { return p.renewed(node).After(last) })
}

func (p play) changesTo(node string) audit.Log {
	p.T.Helper()
	log, err := p.Audit()
	p.Must(err)
	return log.NodeChanges(stage.User, node)
}
