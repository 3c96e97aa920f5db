package simulation

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func TestCanariesThatAllLandOnTheEmptiestNodeAreNoWitnesses(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(6, 20, 3)
		lone := w.fill(3, 1)
		w.addNode(nil)
		for _, a := range lone {
			a.lifetime = time.Second
			w.pass(100 * time.Second)
		}
		w.pass(3 * time.Minute)
		w.expectEvicted(lone, 3, 9)
		w.expectNoBlame()
	})
}

func TestNorAreTheCanariesOfASharedOutage(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(6, 20, 3)
		lone := w.fill(6, 1, func(a *app) { a.needs = []server{w.outside} })
		w.addNode(nil)
		w.outside.down = true
		w.pass(9 * time.Minute)
		w.expectEvicted(lone, 4, policy.MaxCanaries)
		w.expectNoBlame()
	})
}

func TestNorDoesAnotherWorkloadsCanaryBreakAProbation(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.flag()
		web := w.fill(2, 1)[0]
		bad.deadlock(false)
		w.untilTainted(bad, false)
		web.lifetime = time.Second
		w.pass(5 * time.Minute)
		w.expectEvicted([]*app{web}, 3, 3)
		w.expectTainted()
	})
}

// failPulls stops every node's pulls, until the empty node that the new pods have all gone to is tainted.
func (w *world) failPulls() (apps []*app, empty *node) {
	apps, empty = w.fleet(12, 12, 3), w.addNode(nil)
	for _, n := range w.nodes {
		n.noPulls = true
	}
	for _, a := range apps[:3] {
		a.replicas++
	}
	w.untilTainted(empty, true)
	return apps, empty
}

func TestA4AMoveThatCannotPullEitherRetractsTheBlame(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps, empty := w.failPulls()
		w.expectBetween("the retraction", w.untilTainted(empty, false), time.Second, 10*time.Second)
		w.pass(4 * time.Minute)
		w.expectEvicted(apps, 1, 1)
		w.expectTainted()
	})
}

func TestNoRetractionIsLostWhileItIsUnsureWhoRemovedTheTaint(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		_, empty := w.failPulls()
		w.pass(2 * time.Second)
		w.removeTaint(empty)
		w.pass(10 * time.Second)
		if status := w.recordOf(empty.subject()).Status; status.Blame != nil {
			w.t.Errorf("the node is still blamed: %s", status.Message)
		}
	})
}

func TestTheRunsOfACronJobWithABrokenVolumeBlameNoNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(6, 0, 0)
		for i, n := range []*node{w.nodes[0], w.nodes[1], w.nodes[0]} {
			job := w.deploy("shop", fmt.Sprint("backup-", i), 1)
			job.Kind, job.prefers, n.noMounts = model.KindJob, []*node{n}, true
			withClaim(job)
			w.pass(2 * time.Minute)
		}
		w.expectNoBlame()
	})
}

func TestNeitherARolloutNorAnotherResourceMakesACarrier(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.fleet(30, 1, 2)[0]
		for i, pressure := range []corev1.NodeConditionType{corev1.NodeDiskPressure, corev1.NodeDiskPressure, corev1.NodeMemoryPressure} {
			n := web.pods[0].node
			n.condition(pressure, corev1.ConditionTrue)
			w.expectBetween("the taint", w.untilTainted(n, true), time.Minute, 65*time.Second)
			if i == 0 {
				w.release(web, false)
			} else {
				w.remove(web.pods[1])
				w.pass(time.Second)
				w.remove(web.pods[0])
			}
			w.pass(5 * time.Second)
		}
	})
}

func TestANodeThatDiesIsBlamedWhateverCameToIt(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(9, 6, 3)
		for i, n := range w.nodes[:4] {
			apps[0].prefers, n.unplugged = w.nodes[i+1:], true
			w.pass(time.Minute)
			w.expectTainted(w.nodes[:i+1]...)
		}
	})
}

func TestKubeletsThatReturnOneByOneFromSuturesOwnOutageAreNotUnreachable(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(9, 0, 0)
		for _, n := range w.nodes {
			n.firewalled = true
		}
		w.pass(2 * time.Second)
		for _, n := range w.nodes {
			n.firewalled = false
			w.pass(time.Second)
		}
		w.expectNoBlame()
	})
}

func TestABlameThatWasMistakenLatchesNoNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		w.policy("nodes: {mode: Enforce, badFor: 5s, clearAfter: 10s}")
		bad := w.nodes[0]
		for range policy.RelapsesToLatch {
			bad.deadlock(true)
			w.untilTainted(bad, true)
			bad.deadlock(false)
			w.untilTainted(bad, false)
		}
		w.passUntil("a renewal", func() bool { return time.Since(bad.heartbeat) <= time.Second })
		bad.firewalled = true
		w.untilTainted(bad, true)
		w.expectBetween("the lift", w.untilTainted(bad, false), time.Second, 12*time.Second)
	})
}

func TestAPodsOwnFaultIsNotHeldAgainstANodeThatWasOnlyOutOfReach(t *testing.T) {
	t.Parallel()
	for name, afterTheLift := range map[string]bool{"one that fails on probation": true, "one that was failing before": false} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.fleet(3, 0, 0)
				n := w.nodes[0]
				web := w.fill(1, 3, func(a *app) { a.template = excluded })[0]
				web.pods[0].wedged = !afterTheLift
				w.pass(3 * time.Minute)
				n.unplugged = true
				w.pass(40 * time.Second)
				n.unplugged = false
				w.expectBetween("the lift", w.untilTainted(n, false), 5*time.Minute-time.Second, 6*time.Minute)
				w.pass(time.Minute)
				web.pods[0].wedged = true
				w.pass(2 * time.Minute)
				w.expectTainted()
			})
		})
	}
}

func TestANodeThatComesBackBrokenKeepsItsTaint(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 2, 3)
		n := w.nodes[0]
		w.fill(1, 1, on(n), withClaim, func(a *app) { a.excluded = true })
		n.unplugged = true
		w.pass(2 * time.Minute)
		n.unplugged, n.offline = false, true
		w.pass(10 * time.Minute)
		w.expectTainted(n)
	})
}

func TestPodsOnSilentNodesAreNoSteadySiblings(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		w.fill(4, 3, func(a *app) { a.needs = []server{w.outside} })
		w.nodes[1].unplugged, w.nodes[2].unplugged, w.outside.down = true, true, true
		w.pass(45 * time.Second)
		w.expectNoBlame()
	})
}
