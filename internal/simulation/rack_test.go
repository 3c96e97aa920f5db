package simulation

import (
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
)

// badRack breaks three nodes of the first of four racks.
func (w *world) badRack(rules string) (apps []*app, rack []*node) {
	apps = w.fleet(24, 24, 4)
	w.policy(healNodes + "budgets: {nodePercent: 15}\n" + rules)
	for _, n := range w.nodes[:3] {
		n.offline = true
	}
	w.pass(40 * time.Second)
	return apps, w.nodes[:6]
}

func TestARacksHealthyNodesAreTaintedOnlyAsApproved(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps, nodes := w.badRack("")
		rack := rackNamed("rack-1")
		w.expectTainted(nodes[:3]...)
		w.expectStanding(rack, v1alpha1.Deferred, model.ReasonAwaitingApproval)
		w.expectBetween("the move", w.untilServing(apps...), 0, 0)
		for _, d := range decide.Decide(w.suture.view.Snapshot()).Decisions {
			if d.Patient.Subject != rack && d.Root != rack {
				w.t.Errorf("%s has the root %q", d.Patient.Subject, d.Root)
			}
		}

		for _, void := range []func(){
			func() { w.annotateApproval(rack, "yes") },
			func() { w.approve(rack, -time.Second, nodes...) },
			func() { w.approve(rack, 48*time.Hour, nodes...) },
		} {
			void()
			w.pass(2 * time.Second)
			w.expectTainted(nodes[:3]...)
			if e := w.lastEntry(rack, model.StepApprove); e.Reason != model.ReasonApprovalVoid || w.recordOf(rack).Approval != nil {
				w.t.Fatalf("a void approval was journalled as %+v", e)
			}
		}

		w.pause(true)
		w.approve(rack, 5*time.Second, nodes...)
		w.pass(10 * time.Second)
		w.pause(false)
		w.pass(2 * time.Second)
		w.expectTainted(nodes[:3]...)

		w.approve(rack, time.Minute, nodes[3], nodes[4], w.nodes[6])
		w.pass(2 * time.Second)
		w.expectTainted(nodes[:5]...)
		w.approve(rack, time.Minute, nodes...)
		w.killSuture(time.Second)
		w.pass(10 * time.Second)
		w.expectTainted(nodes...)
		w.expectStanding(rack, v1alpha1.Healing, model.ReasonTainted)
		w.expectEvicted(apps, 12, 12)

		w.pass(5 * time.Minute)
		w.expectTainted()
		w.expectStanding(rack, v1alpha1.Healthy, model.ReasonHealthy)
	})
}

func TestOnlyOneRackIsTaintedAtATime(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		_, nodes := w.badRack("racks: {mode: Enforce}")
		w.expectTainted(nodes...)
		for _, n := range w.nodes[6:12] {
			n.offline = true
			n.deadlock(true)
		}
		w.pass(70 * time.Second)
		w.expectStanding(rackNamed("rack-2"), v1alpha1.Deferred, model.ReasonRackBudget)
		if tainted := w.taintedNodes(); len(tainted) != 9 { // the first rack, and the node budget
			w.t.Errorf("the tainted nodes are %v", tainted)
		}
	})
}

func TestSoItIsOfTwoThatAreFoundLostAtOnce(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.build(16, 4)
		w.policy(healWorkloads + "nodes: {mode: Observe, rackLabel: " + rackLabel + "}\nracks: {mode: Enforce}")
		w.fill(16, 3)
		w.setFlow(ofServices, cut)
		for _, n := range w.nodes[:8] {
			n.unplugged = true
		}
		w.pass(time.Minute)
		w.setFlow(ofServices, level)
		w.pass(10 * time.Second)
		w.expectTainted(w.nodes[:4]...)
	})
}

func TestARackFreesTheNodeBudgetOnlyOnceItsTaintHasLanded(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(24, 24, 4)
		w.policy(healNodes + "budgets: {nodePercent: 5}\nracks: {mode: Approve}")
		for _, n := range w.nodes[:3] {
			n.offline = true
		}
		w.pass(40 * time.Second)
		before := w.taintedNodes()
		w.mishap = func() mishap { return map[bool]mishap{true: outlastsWindow}[w.acting && w.actsAstray == 0] }
		w.approve(rackNamed("rack-1"), 5*time.Second, w.nodes[3])
		w.pass(time.Minute)
		if after := w.taintedNodes(); w.actsAstray != 1 || len(before) != 1 || !slices.Equal(before, after) {
			w.t.Errorf("%d taints were held up, and the tainted nodes went from %v to %v", w.actsAstray, before, after)
		}
	})
}

// Lost nodes are tainted one by one, a moment before their rack is blamed.
func TestARackDoesNotPutBackATaintThatAPersonHasJustRemoved(t *testing.T) {
	t.Parallel()
	for after := 15 * time.Second; after <= 27*time.Second; after += time.Second {
		simulate(t, func(w *world) {
			w.build(8, 4)
			w.policy(healNodes + "racks: {mode: Enforce}")
			w.fill(8, 3)
			w.interval = time.Second
			rack := w.nodes[:4]
			for _, n := range slices.Backward(rack) {
				n.heartbeat = time.Time{} // so that it renews its Lease now
				w.pass(time.Second)
			}
			for _, n := range rack {
				n.unplugged = true
			}
			w.pass(after)
			spared := slices.DeleteFunc(slices.Clone(rack), func(n *node) bool { return !n.tainted() })
			for _, n := range spared {
				w.removeTaint(n)
			}
			if w.pass(time.Minute); slices.ContainsFunc(spared, (*node).tainted) {
				w.t.Errorf("of those freed after %s, some are among %v", after, w.taintedNodes())
			}
		})
	}
}

func TestBlamedNodesThatAreInNoRackOrAreNotAloneNameNone(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy(healNodes)
		w.build(24, 6)
		for range 3 {
			w.addNode(nil).deadlock(true)
		}
		w.fill(27, 4)
		for i, n := range w.nodes {
			n.unplugged = i < 3 || i%6 == 5 || i%6 == 4 && i > 6
		}
		w.pass(time.Minute)
		for subject := range w.records {
			if subject.Kind == model.KindRack {
				w.t.Errorf("%s was named", subject)
			}
		}
	})
}

func TestPressureThatEasesOnTwoThirdsOfARackBuysOneRetry(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(6, 0, 0)
		w.policy("{workloads: {mode: Enforce, namespaceSelector: {}, thresholds: {retryAfter: 10m}}, nodes: {rackLabel: " + rackLabel + "}}")
		web := w.fill(1, 1, on(w.nodes[5]))[0]
		web.lifetime = 5 * time.Second
		w.untilEviction(web)
		for _, n := range w.nodes[:4] {
			n.readings[model.MemoryStall] = 0.5
		}
		w.pass(40 * time.Second)
		for _, n := range w.nodes[:4] {
			w.expect(web, v1alpha1.Deferred, model.ReasonBackOff, 1)
			n.readings[model.MemoryStall] = 0
			w.pass(15 * time.Second)
		}
		w.pass(3 * time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonBackOff, 2)
	})
}
