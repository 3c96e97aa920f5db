package simulation

import (
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

const rebootTemplate = "template: {apiVersion: example.test/v1, kind: RebootTemplate, namespace: repairs, name: reboot}"

func handingOff(mode v1alpha1.Mode) string {
	return "nodes: {mode: Enforce, handOff: {mode: " + string(mode) + ", after: 1m, timeout: 5m, " + rebootTemplate + "}}"
}

// stuck builds nodes, and has the first tainted for a fault that only a reboot ends.
func (w *world) stuck(nodes int) *node {
	w.policy(handingOff(v1alpha1.Enforce))
	w.build(nodes, 1)
	w.nodes[0].deadlock(true)
	w.untilTainted(w.nodes[0], true)
	return w.nodes[0]
}

func (w *world) expectSaid(n *node, reason model.Reason, words string) {
	w.t.Helper()
	if status := w.recordOf(n.subject()).Status; status.Reason != string(reason) || !strings.Contains(status.Message, words) {
		w.t.Fatalf("%s has the reason %s, and should have %s and %q: %s", n.Name, status.Reason, reason, words, status.Message)
	}
}

func TestWhereverSutureCrashesANodeIsHandedOffOnceAndTakenBack(t *testing.T) {
	t.Parallel()
	eachCrash(t, func(w *world) {
		bad := w.stuck(3)
		w.expectBetween("the hand-off", w.untilHandedOff(bad), 50*time.Second, 2*time.Minute)
		w.pass(time.Minute)
		w.expectStanding(bad.subject(), v1alpha1.Healing, model.ReasonHandedOff)
		bad.deadlock(false)
		w.conclude(bad, "True")
		w.pass(time.Minute)
		w.expectTakenBack(bad)
		w.expectStanding(bad.subject(), v1alpha1.Healing, model.ReasonTainted)
	})
}

func TestAHandOffThatFailsIsTakenBackEscalatedAndNotRepeated(t *testing.T) {
	t.Parallel()
	for words, fail := range map[string]func(*world, *node){
		"still at fault 5m after":  func(w *world, n *node) { w.conclude(n, "True") },
		"has given up: NoPower":    func(w *world, n *node) { w.conclude(n, "False") },
		"Someone else has deleted": func(w *world, n *node) { delete(w.remediations, n.Name) },
	} {
		simulate(t, func(w *world) {
			w.policy(handingOff(v1alpha1.Enforce))
			w.build(3, 1)
			w.pass(20 * time.Second)
			lost := w.nodes[0]
			lost.unplugged = true
			w.untilHandedOff(lost)
			fail(w, lost)
			w.pass(6 * time.Minute)
			w.expectQuiet()
			w.expectTakenBack(lost)
			w.expectTainted(lost)
			w.expectSaid(lost, model.ReasonHandOffFailed, words)

			w.override(lost.subject())
			w.untilHandedOff(lost)
		})
	}
}

func TestANodeThatRelapsesAfterItsHandOffIsLeftToAPerson(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.stuck(3)
		w.untilHandedOff(bad)
		bad.deadlock(false) // and the remediator says nothing
		w.untilTainted(bad, false)
		w.pass(time.Minute)
		w.expectStanding(bad.subject(), v1alpha1.Healthy, model.ReasonHealthy)
		bad.deadlock(true)
		w.pass(5 * time.Minute)
		w.expectTakenBack(bad)
		w.expectSaid(bad, model.ReasonHandOffFailed, "at fault again")
	})
}

func TestWhatHoldsAHandOff(t *testing.T) {
	t.Parallel()
	label := func(key, value string) func(*world, *node) {
		return func(_ *world, n *node) { n.Labels[key], n.changed = value, true }
	}
	for name, c := range map[string]struct {
		given  func(*world, *node)
		reason model.Reason
		looks  bool
	}{
		"no opt-in":         {func(w *world, _ *node) { w.policy(healNodes) }, model.ReasonTainted, false},
		"a recovery":        {func(_ *world, n *node) { n.deadlock(false) }, model.ReasonTainted, false},
		"a pause":           {func(w *world, _ *node) { w.pause(true) }, model.ReasonPaused, false},
		"the control plane": {label("node-role.kubernetes.io/control-plane", ""), model.ReasonProtected, false},
		"medik8s' label":    {label(medik8s.ExcludeLabel, "true"), model.ReasonProtected, false},
		"a cordon":          {func(_ *world, n *node) { n.Spec.Unschedulable, n.changed = true, true }, model.ReasonCordoned, false},
		"a second node":     {func(w *world, _ *node) { w.nodes[1].unplugged = true }, model.ReasonMassStop, false},
		"Observe":           {func(w *world, _ *node) { w.policy(handingOff(v1alpha1.Observe)) }, model.ReasonObserveMode, true},
		"no account":        {func(w *world, _ *node) { w.unfit = "there is no account" }, model.ReasonCannotAct, true},
		"another's Lease":   {func(w *world, n *node) { w.leaseTo("maintenance", n, time.Hour) }, model.ReasonOthersRemediate, true},
		"another's remedy": {func(w *world, n *node) {
			w.remediations[n.Name] = w.object(`{"metadata": {"name": "x7k", "annotations": {"remediation.medik8s.io/node-name": "node-1"}}}`)
		}, model.ReasonOthersRemediate, true},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				bad := w.stuck(5)
				c.given(w, bad)
				w.pass(3 * time.Minute)
				w.expectSaid(bad, c.reason, "")
				if len(w.made) > 0 || w.leaseOf(bad.Name).Holder == medik8s.Holder || (w.looks > 0) != c.looks {
					t.Errorf("Suture made %v, looked %d times, and the Lease is %+v", w.made, w.looks, w.leaseOf(bad.Name))
				}
			})
		})
	}
}

func TestAnExpiredLeaseIsTakenOverAndNodesAreHandedOffInTurn(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		first, second := w.stuck(20), w.nodes[1]
		w.leaseTo("maintenance", first, 90*time.Second)
		second.deadlock(true)
		w.expectBetween("the hand-off", w.untilHandedOff(first), 90*time.Second, 2*time.Minute)
		w.pass(2 * time.Minute)
		w.expectSaid(second, model.ReasonHandOffBudget, first.Name)
		w.deleteNode(first)
		w.conclude(first, "True")
		w.untilHandedOff(second)
		w.policy(healNodes)
		w.pass(30 * time.Second)
		w.expectTakenBack(first, second)
	})
}

func TestARemediationThatIsRefusedFreesTheLeaseInTheEnd(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.stuck(3)
		w.refuses = "spec.strategy is invalid"
		w.pass(2 * time.Minute)
		w.expectSaid(bad, model.ReasonRefused, w.refuses)
		w.pass(5 * time.Minute)
		w.expectQuiet()
		w.expectTakenBack()
		w.expectSaid(bad, model.ReasonHandOffFailed, w.refuses)
	})
}

func TestTheLeaseIsKeptForAWhileAsTheRemediatorCleansUp(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.stuck(3)
		w.lingers = true
		w.untilHandedOff(bad)
		w.conclude(bad, "False")
		w.expectBetween("the release", w.passUntil("the release", func() bool { return len(w.leases) == 0 }), policy.CleanUpWithin, policy.CleanUpWithin+20*time.Second)
		w.pass(20 * time.Second)
		if last := w.lastEntry(bad.subject(), model.StepTakeBack); !strings.Contains(last.Message, "has not let go") {
			t.Errorf("the journal ends in %+v", last)
		}
	})
}

func TestWhatCannotBeTakenBackIsEscalatedUntilAPersonTakesItOver(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.stuck(3)
		w.untilHandedOff(bad)
		w.unfit = "there is no account"
		bad.deadlock(false)
		w.untilTainted(bad, false)
		w.pass(time.Minute)
		w.expectSaid(bad, model.ReasonCannotAct, "suture override node/node-1")
		w.override(bad.subject())
		w.pass(20 * time.Second)
		w.expectStanding(bad.subject(), v1alpha1.Healthy, model.ReasonHealthy)
	})
}

func TestNoNodeIsHandedOffForASignThatWouldNotHaveItBlamed(t *testing.T) {
	t.Parallel()
	for name, show := range map[string]func(*world, *node){
		"a brief one": func(w *world, n *node) {
			n.deadlock(false)
			w.pass(4 * time.Minute)
			n.deadlock(true)
			w.pass(30 * time.Second)
		},
		"one that all nodes show": func(w *world, _ *node) {
			for _, n := range w.nodes {
				n.deadlock(true)
			}
			w.pass(10 * time.Minute)
		},
	} {
		simulate(t, func(w *world) {
			if show(w, w.stuck(5)); len(w.made) > 0 {
				t.Errorf("%s: %v", name, w.made)
			}
		})
	}
}

func TestATakeBackThatCannotBeLookedIntoCallsAPerson(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.stuck(5)
		w.untilHandedOff(bad)
		w.unknown = "its conversion webhook is down"
		w.pass(6*time.Minute + policy.CleanUpWithin)
		w.expectSaid(bad, model.ReasonCannotAct, w.unknown)
	})
}

func TestNoRemediationOutlastsItsLeaseThoughTheTimeoutIsRaised(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.stuck(5)
		w.untilHandedOff(bad)
		w.policy(strings.Replace(handingOff(v1alpha1.Enforce), "timeout: 5m", "timeout: 1h", 1))
		w.pass(4*time.Minute + 2*policy.CleanUpWithin)
		w.expectTakenBack(bad)
	})
}
