package simulation

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func TestN1AFaultOfMostNodesIsEscalatedAndTaintsNone(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(10, 0, 0)
		for _, n := range w.nodes[:8] {
			n.deadlock(true)
			w.pass(3 * time.Second)
		}
		w.expectQuiet()
		w.expectTainted()
		w.expectStanding(w.nodes[0].subject(), v1alpha1.Deferred, model.ReasonWidespread)
	})
}

func TestN2FlaggedNodesAreTaintedWithinTheBudgetAndNoPodMoves(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(20, 10, 4)
		for _, n := range w.nodes[:3] {
			n.condition("ReadonlyFilesystem", corev1.ConditionTrue)
		}
		w.expectQuiet()
		w.expectTainted(w.nodes[:2]...)
		w.expectStanding(w.nodes[2].subject(), v1alpha1.Deferred, model.ReasonNodeBudget)
		w.expectEvicted(apps, 0, 0)
	})
}

func TestOtherPeoplesCordonsCountAgainstTheBudgetThoughOneTaintIsAlwaysAllowed(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(20, 0, 0)
		for i, n := range w.nodes[:2] {
			n.condition("ReadonlyFilesystem", corev1.ConditionTrue)
			w.nodes[10+i].Spec.Unschedulable, w.nodes[10+i].changed = true, true
		}
		w.pass(70 * time.Second)
		w.expectTainted(w.nodes[0])
	})
}

func TestN3ResumingReplaysNothing(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 6, 3)
		w.pause(true)
		w.nodes[0].offline = true
		w.pass(time.Minute)
		w.expectStanding(w.nodes[0].subject(), v1alpha1.Deferred, model.ReasonPaused)
		w.nodes[0].offline = false
		w.pass(3 * time.Second)
		w.pause(false)
		w.pass(7 * time.Minute)
		w.expectEvicted(apps, 0, 0)
		w.expectStanding(w.nodes[0].subject(), v1alpha1.Healthy, model.ReasonHealthy)
		if len(w.taints) > 0 {
			w.t.Errorf("these were tainted: %v", w.taints)
		}
	})
}

func TestN4AConditionThatFlickersKeepsItsTaint(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		bad := w.nodes[0]
		for range 4 {
			bad.deadlock(true)
			w.pass(90 * time.Second)
			bad.deadlock(false)
			w.pass(20 * time.Second)
			w.expectTainted(bad)
		}
		w.killSuture(time.Minute)
		w.expectBetween("the lift", w.untilTainted(bad, false)+20*time.Second, 5*time.Minute-time.Second, 5*time.Minute+10*time.Second)
	})
}

func TestN6ANewNodeHasItsGraceAndADrainedOneIsLeftAlone(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(6, 6, 6)
		young, drained := w.addNode(nil), w.nodes[0]
		young.condition(corev1.NodeReady, corev1.ConditionFalse)
		drained.Spec.Unschedulable, drained.changed, drained.offline = true, true, true
		w.pass(9 * time.Minute)
		w.expectTainted()
		w.expectEvicted(apps, 0, 0)
		w.expectStanding(drained.subject(), v1alpha1.Deferred, model.ReasonCordoned)
		w.expectStanding(young.subject(), "", "")
		w.pass(90 * time.Second)
		w.expectTainted(young)
	})
}

func TestN7TheLastUsableNodeOfAPoolOrZoneIsNotTainted(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(30, 0, 0)
		for _, label := range []string{"karpenter.sh/nodepool", corev1.LabelTopologyZone} {
			pair := []*node{w.addNode(map[string]string{label: "small"}), w.addNode(map[string]string{label: "small"})}
			for _, n := range pair {
				n.deadlock(true)
			}
			w.pass(70 * time.Second)
			w.expectStanding(pair[0].subject(), v1alpha1.Healing, model.ReasonTainted)
			w.expectStanding(pair[1].subject(), v1alpha1.Deferred, model.ReasonLastNode)
		}
	})
}

func TestN8ARelapseDoublesTheTaintAndTheThirdLatches(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		bad := w.nodes[0]
		for relapses := range policy.RelapsesToLatch + 1 {
			bad.condition("FrequentKubeletRestart", corev1.ConditionTrue)
			if took := w.untilTainted(bad, true); relapses > 0 {
				w.expectBetween("the taint on probation", took, time.Second, 12*time.Second)
			}
			bad.condition("FrequentKubeletRestart", corev1.ConditionFalse)
			if lasts := 5 * time.Minute << relapses; relapses < policy.RelapsesToLatch {
				w.expectBetween("the lift", w.untilTainted(bad, false), lasts-time.Second, lasts+10*time.Second)
			}
		}
		w.pass(time.Hour)
		w.expectTainted(bad)
		w.expectStanding(bad.subject(), v1alpha1.DegradedStabilized, model.ReasonLatched)

		w.override(bad.subject())
		w.pass(10 * time.Second)
		w.expectTainted()
		w.expectStanding(bad.subject(), v1alpha1.Healthy, model.ReasonHealthy)
	})
}

func TestOnProbationOnePodIsEnough(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 6, 3)
		bad := w.nodes[0]
		bad.crashing = true
		w.untilTainted(bad, true)
		w.untilTainted(bad, false)
		apps[0].replicas++
		w.expectBetween("the second taint", w.untilTainted(bad, true), 10*time.Second, time.Minute)
		w.expectBetween("the move", w.untilServing(apps...), 0, 10*time.Second)
	})
}

func TestOnProbationItTakesTwoOfThePodsThatHaveBeenSteadyThere(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 6, 3)
		mended := w.nodes[0]
		mended.crashing = true
		w.untilTainted(mended, true)
		mended.mend()
		w.untilTainted(mended, false)
		apps := w.fill(6, 1, on(mended), func(a *app) { a.template = excluded })
		apps[0].wedgeAll()
		w.pass(time.Minute)
		w.expectTainted()
		apps[1].wedgeAll()
		w.pass(15 * time.Second)
		w.expectTainted(mended)
	})
}

func TestAPersonWhoRemovesTheTaintIsObeyedForAnHourAndAnApplyIsNot(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		bad := w.nodes[0]
		web := w.fill(1, 3)[0]
		bad.deadlock(true)
		w.untilTainted(bad, true)
		bad.untaint()
		bad.ManagedFields = []metav1.ManagedFieldsEntry{{Operation: metav1.ManagedFieldsOperationApply, FieldsV1: &metav1.FieldsV1{Raw: []byte(`{"f:spec":{"f:taints":{}}}`)}}}
		w.expectBetween("the taint after an apply", w.untilTainted(bad, true), 0, 5*time.Second)

		bad.untaint()
		web.pods[0].wedged = true
		w.pass(30 * time.Minute)
		w.expectStanding(bad.subject(), v1alpha1.Deferred, model.ReasonTaintRemoved)
		w.expect(web, v1alpha1.Deferred, model.ReasonTaintRemoved, 0)
		w.expectBetween("the taint after a person", w.untilTainted(bad, true), 30*time.Minute, 31*time.Minute)
	})
}

func TestAPersonWhoRemovesTheTaintAsTheBlameEndsIsObeyedToo(t *testing.T) {
	t.Parallel()
	for after := time.Second; after <= 12*time.Second; after += time.Second {
		simulate(t, func(w *world) {
			w.fleet(3, 0, 0)
			bad := w.nodes[0]
			bad.unplugged = true
			w.untilTainted(bad, true)
			w.pass(after)
			bad.unplugged, bad.heartbeat = false, time.Time{} // so that it renews its Lease now
			w.removeTaint(bad)
			w.pass(time.Minute)
			bad.deadlock(true)
			w.pass(2 * time.Minute)
			w.expectStanding(bad.subject(), v1alpha1.Deferred, model.ReasonTaintRemoved)
		})
	}
}

func TestO1APauseHoldsNoUndo(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.flag()
		w.pause(true)
		bad.deadlock(false)
		w.killSuture(time.Second)
		w.expectBetween("the lift", w.untilTainted(bad, false), 5*time.Minute-time.Second, 5*time.Minute+10*time.Second)
	})
}

func TestWhereverSutureCrashesANodeIsTaintedOnceAndFreed(t *testing.T) {
	t.Parallel()
	eachCrash(t, func(w *world) {
		w.policy("nodes: {mode: Enforce, badFor: 5s, clearAfter: 20s}")
		w.build(2, 6)
		bad := w.nodes[0]
		bad.deadlock(true)
		w.pass(40 * time.Second)
		w.expectTainted(bad)
		bad.deadlock(false)
		w.pass(time.Minute)
		w.expectTainted()
		w.expectStanding(bad.subject(), v1alpha1.Healthy, model.ReasonHealthy)
		if len(w.taints[bad.Name]) != 1 {
			w.t.Errorf("it was tainted at %v", w.taints[bad.Name])
		}
	})
}
