package runbook_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func TestHoweverItIsInterruptedARunMakesEachChangeOnce(t *testing.T) {
	for seed := range uint64(50) {
		b, dice := newRig(t), rand.New(rand.NewPCG(seed, 0))
		lost := 0
		b.fate = func() int {
			fate := max(dice.IntN(4), lost) // the third call in a row lands, or a step that is late would give up
			lost = map[int]int{0: lost, 1: lost + 1}[fate]
			return fate
		}
		book := b.apply("shop", "fix", doubling+"verify: {until: 'false', timeout: 1s, rounds: 3}")
		b.byHand(book)
		for i := 0; i < 500 && !book.Runs[0].Status.Journalled; i++ {
			b.pass(time.Second)
			if dice.IntN(10) == 0 {
				b.skip(time.Hour)
			}
		}
		b.expect(book, "Failed", "2 4 8 4 2 1", model.ReasonRunFailed)
	}
}

func TestARunThatAnEarlierReleaseStoredGoesOn(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling)
	b.byHand(book)
	text, err := os.ReadFile("testdata/run-v1.yaml")
	b.must(errors.Join(err, yaml.UnmarshalStrict(text, &book.Runs[0].Status), field.Set(b.settings, "/data/size", `"4"`)))
	b.pass(time.Minute)
	b.expect(book, "Failed", "2 1", model.ReasonRunFailed)
}

func TestRoundsEndOnceTheTroubleIsGone(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling+"verify: {until: int(object.data.size) > 3, timeout: 5s, rounds: 5}")
	b.byHand(book)
	b.pass(time.Minute)
	b.expect(book, "Succeeded", "2 4", model.ReasonHealthy)
	b.expectQuiet()
}

func TestACallInDoubtIsNotGuessedAt(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling)
	b.fate = func() int { return 1 }
	b.byHand(book)
	b.pass(5 * time.Second)
	book.Runs[0].Spec.Cancelled = &v1alpha1.Word{}
	b.pass(5 * time.Second)
	b.expect(book, "Running", "", model.ReasonRunning) // the call may still land

	b.must(field.Set(b.settings, "/data/size", `"7"`))
	b.pass(time.Minute)
	b.expect(book, "Failed", "", model.ReasonRunFailed)
	if message := book.Runs[0].Status.Message; !strings.Contains(message, "cannot be told") || strings.Contains(message, "Nothing was changed") {
		t.Error(message)
	}
}

func TestAPauseHoldsUndosTooAndUsesUpNoTimeout(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling+"verify: {until: 'false', timeout: 30s}")
	b.byHand(book)
	b.pass(10 * time.Second)
	b.pause(true)
	b.pass(2 * policy.StepTimeout)
	b.expect(book, "Undoing", "2", model.ReasonRunning)
	b.expectQuiet()
	b.pause(false)
	b.pass(10 * time.Second)
	b.expect(book, "Failed", "2 1", model.ReasonRunFailed)
}

func TestNothingIsWrittenWhileTheControlPlaneIsSick(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling)
	b.ControlPlane.Sick = "etcd is slow"
	b.byHand(book)
	b.expectQuiet()
	b.ControlPlane.Sick = ""
	b.pass(10 * time.Second)
	b.expect(book, "Succeeded", "2", model.ReasonHealthy)
}

func TestARunKeepsToTheRunbookAsItWasAndIsCancelledWithIt(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling+"verify: {until: 'false'}")
	b.byHand(book)
	b.pass(10 * time.Second)
	b.apply("shop", "fix", "steps: [{name: other, wait: {for: 1s}}]")
	b.pass(10 * time.Second)
	b.expect(book, "Running", "2", model.ReasonRunning)
	book.Spec = nil
	b.pass(10 * time.Second)
	b.expect(book, "Cancelled", "2 1", model.ReasonHealthy)

	b.skip(policy.Retention)
	if b.pass(5 * time.Second); len(book.Runs) > 0 || book.Record.Version != "" {
		t.Errorf("after a week, there are %d runs and the record %q", len(book.Runs), book.Record.Version)
	}
}

func TestAConditionMustHoldWithoutABreak(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling+"verify: {query: q, until: value < 1, for: 20s, timeout: 2m}")
	b.byHand(book)
	for _, disturb := range []func(bool){func(on bool) { b.noData = on }, func(on bool) { b.value = map[bool]float64{true: 2}[on] }} {
		b.pass(18 * time.Second)
		disturb(true)
		b.pass(3 * time.Second)
		disturb(false)
	}
	b.pass(18 * time.Second)
	b.expect(book, "Running", "2", model.ReasonRunning)
	b.pass(10 * time.Second)
	b.expect(book, "Succeeded", "2", model.ReasonHealthy)
}

func TestFailuresLatchHoweverFarApartUntilTheRunbookChanges(t *testing.T) {
	b := newRig(t)
	const failing = doubling + "verify: {until: 'false', timeout: 1s}"
	book := b.apply("shop", "fix", failing)
	for range 4 {
		b.byHand(book)
		b.pass(30 * time.Second)
		b.skip(24 * time.Hour)
	}
	b.expect(book, "Failed Failed Failed Skipped", "2 1 2 1 2 1", model.ReasonLatched)
	b.expectQuiet()
	b.apply("shop", "fix", failing)
	b.pass(3 * time.Second)
	b.expect(book, "Failed Failed Failed Skipped", "2 1 2 1 2 1", model.ReasonHealthy)
}

func TestRunsTakeTurnsAndOnlyTheLatestAreKept(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", "mode: Enforce\nsteps: [{name: rest, wait: {for: 1s}}]")
	for range 30 {
		b.byHand(book)
	}
	last := book.Runs[29].Name
	b.pass(5 * time.Minute)
	b.expect(book, strings.TrimSpace(strings.Repeat("Succeeded ", policy.KeptRuns)), "", model.ReasonHealthy)
	if book.Runs[policy.KeptRuns-1].Name != last {
		t.Errorf("the latest run, %s, is gone", last)
	}
	b.expectQuiet()
}

func TestARunOfALaterReleaseIsLeftAsItIs(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling)
	b.byHand(book)
	book.Runs[0].Status = v1alpha1.RunStatus{Format: v1alpha1.RunFormat + 1, Phase: v1alpha1.RunRunning}
	b.byHand(book)
	b.pass(time.Minute)
	b.expect(book, "Running Pending", "", model.ReasonRunning)
}

func TestNoMoreRunsAreUnderWayThanTheBudgetsAllowAndEachGetsItsTurn(t *testing.T) {
	b, budgets := newRig(t), policy.DefaultBudgets()
	for i := range 25 {
		book := b.apply("team"+strconv.Itoa(i%5), "fix"+strconv.Itoa(i), onAlert+"cooldown: 0s\nmode: Enforce\nsteps: [{name: rest, wait: {for: 5s}}]\nverify: {until: 'true'}")
		for range 4 {
			b.alert(book)
		}
	}
	most := 0
	for range 45 {
		b.pass(time.Second)
		open := map[string]int{}
		for _, book := range b.Runbooks {
			if book.Current() != nil {
				open[""]++
				open[book.Namespace]++
			}
			if open[""] > budgets.ClusterRuns || open[book.Namespace] > budgets.NamespaceRuns {
				t.Fatalf("under way: %v", open)
			}
		}
		most = max(most, open[""])
	}
	for _, book := range b.Runbooks {
		if len(book.Runs) == 0 || most != budgets.ClusterRuns {
			t.Errorf("%s has had %d runs, with %d under way at most", book.Subject, len(book.Runs), most)
		}
	}
}

func TestARunThatAwaitsApprovalTakesNoPlaceInTheBudgets(t *testing.T) {
	b := newRig(t)
	for i := range 5 {
		b.byHand(b.apply("shop", "fix"+strconv.Itoa(i), "mode: Enforce\nsteps: [{name: ask, approval: {}}, {name: rest, wait: {for: 1m}}]"))
	}
	b.pass(time.Minute)
	for i := range b.Runbooks {
		b.expect(&b.Runbooks[i], "AwaitingApproval", "", model.ReasonAwaitingApproval)
		b.Runbooks[i].Runs[0].Spec.Approvals = []v1alpha1.StepApproval{{Step: "ask"}}
	}
	b.pass(10 * time.Second)
	b.expect(&b.Runbooks[2], "Running", "", model.ReasonRunning)
	b.expect(&b.Runbooks[3], "AwaitingApproval", "", model.ReasonRunning)
	b.pass(3 * time.Minute)
	b.expect(&b.Runbooks[4], "Succeeded", "", model.ReasonHealthy)
}

func TestAStepWhoseCallsAllComeToNothingFailsAtItsTimeout(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling)
	b.fate = func() int { return 1 }
	b.byHand(book)
	b.pass(policy.StepTimeout + time.Minute)
	b.expect(book, "Failed", "", model.ReasonRunFailed)
}

func TestARunThatCannotBeCheckedHoldsNoOtherBackAndFails(t *testing.T) {
	b := newRig(t)
	b.noData = true
	for i := range 4 {
		b.byHand(b.apply("shop", "blind"+strconv.Itoa(i), doubling+"verify: {query: q, until: value < 1}"))
	}
	b.pass(time.Minute)
	book := b.apply("shop", "fix", doubling)
	b.byHand(book)
	b.pass(10 * time.Second)
	b.expect(book, "Succeeded", "2", model.ReasonHealthy)
	b.pass(policy.StepTimeout)
	b.expect(&b.Runbooks[3], "Failed", "2", model.ReasonRunFailed)
}

func TestAPersonsTrialStartsNoCooldown(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", onAlert+doubling)
	b.byHand(book)
	book.Runs[0].Spec.Observe = true
	b.pass(20 * time.Second)
	b.alert(book)
	b.pass(20 * time.Second)
	b.expect(book, "Observed Running", "2", model.ReasonRunning)
}

func TestATriggersValueNeverNamesAnotherVariable(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", `{mode: Enforce, target: {kind: Deployment, name: web}, steps: [{name: set, patch: [{path: /env/name=A/value, valueFrom: trigger.a}]}]}`)
	b.byHand(book)
	book.Runs[0].Spec.Trigger.Labels = map[string]string{"a": "$(PASSWORD)"}
	b.pass(10 * time.Second)
	b.expect(book, "Failed", "", model.ReasonRunFailed)
}
