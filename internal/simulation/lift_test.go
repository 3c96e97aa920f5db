package simulation

import (
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

func TestASignalThatIsUnknownIsNeitherGoodNorAFreshStart(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		bad := w.nodes[0]
		bad.readings[model.MemoryStall] = 0.6
		for range 2 {
			w.pass(40 * time.Second)
			w.send(topology.NodeMeasured{Node: bad.Name, Signals: model.Signals{Readings: map[model.Dimension]model.Reading{model.MemoryStall: model.Unknown("slow")}}})
		}
		w.expectTainted(bad)
		bad.firewalled = true
		w.expectBetween("the lift", w.untilTainted(bad, false), policy.Memory, policy.Memory+5*time.Minute)
	})
}

func TestASickControlPlaneNeitherDelaysALiftNorHastensIt(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.flag()
		bad.deadlock(false)
		w.pass(30 * time.Second)
		w.slowEtcd(5 * time.Second)
		bad.deadlock(true)
		w.slowEtcd(6 * time.Minute)
		bad.deadlock(false)
		w.slowEtcd(4*time.Minute + 50*time.Second)
		w.expectTainted(bad)
		w.slowEtcd(20 * time.Second)
		w.expectTainted()
	})
}

func TestNorDoesItHoldARacksTaints(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.badRack("racks: {mode: Enforce}")
		w.slowEtcd(6 * time.Minute)
		w.expectTainted()
	})
}

func TestAnOverrideBeginsNoProbationAndItsLiftIsNotAPersons(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.flag()
		bad.deadlock(false)
		w.pass(20 * time.Second)
		bad.deadlock(true)
		w.override(bad.subject())
		w.untilTainted(bad, false)
		w.expectBetween("the next taint", w.untilTainted(bad, true), 55*time.Second, 65*time.Second)
	})
}

func TestAPersonMayFreeANodeThatIsKeptForItsRack(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(24, 24, 4)
		w.policy(healWorkloads + "nodes: {mode: Enforce, clearAfter: 30s, rackLabel: " + rackLabel + "}\nbudgets: {nodePercent: 20}\nracks: {mode: Enforce}")
		kept := w.nodes[3]
		kept.deadlock(true)
		w.untilTainted(kept, true)
		kept.deadlock(false)
		for _, n := range w.nodes[:3] {
			n.offline = true
			n.deadlock(true)
		}
		w.pass(time.Minute)
		w.expectTainted(w.nodes[:6]...)
		kept.untaint()
		w.pass(time.Minute)
		w.expectTainted(w.nodes[0], w.nodes[1], w.nodes[2], w.nodes[4], w.nodes[5])
		w.expectStanding(rackNamed("rack-1"), v1alpha1.Deferred, model.ReasonTaintRemoved)
	})
}

func TestARacksUnreadableJournalWidensNoBudgetAndHoldsNoLift(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(12, 0, 0)
		rack := rackNamed("rack-1")
		w.edit(rack, func(h client.Object) { h.SetAnnotations(map[string]string{v1alpha1.JournalAnnotation: garbage}) })
		for _, n := range w.nodes[:4] {
			n.deadlock(true)
		}
		w.pass(70 * time.Second)
		w.expectTainted(w.nodes[0])
		w.expectStanding(rack, v1alpha1.DegradedStabilized, model.ReasonJournalUnreadable)
		for _, n := range w.nodes {
			n.mend()
		}
		w.pass(6 * time.Minute)
		w.expectTainted()
	})
}

func TestTheReplyToATaintBringsNoDeletedNodeBack(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.flag()
		w.deleteNode(bad)
		w.send(topology.NodeWritten{Node: translate.Node(bad.DeepCopy())})
		w.pass(6 * time.Minute)
		w.expectStanding(bad.subject(), v1alpha1.Healthy, model.ReasonNodeGone)
	})
}
