package simulation

import (
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// holdOf names the holds of one kind on one workload.
type holdOf struct {
	workload model.Subject
	on       model.HoldKind
}

// checkHolds holds each window to the promise that a hold is short, and is followed by a rest, whoever leads.
func (w *world) checkHolds(holds []model.Hold) {
	w.holds = holds
	for _, h := range holds {
		key := holdOf{h.Workload, h.On}
		ends, now := w.holdEnds[key], time.Now()
		if len(ends) > 0 && ends[len(ends)-1].Equal(h.Until) {
			continue
		}
		w.hold(h.Workload,
			promise{"a hold is short", h.Until.Sub(now) <= policy.HoldFor+policy.WindowSlack},
			promise{"a hold is followed by a rest", len(ends) == 0 || now.Sub(ends[len(ends)-1]) >= policy.HoldRest || w.fizzled(key, h.Until.Add(-policy.HoldFor))})
		w.holdEnds[key] = append(ends, h.Until)
	}
}

// fizzled is true if the last hold on a workload's pods saw none removed, and may have stood only while a slow write was to say so.
func (w *world) fizzled(key holdOf, next time.Time) bool {
	began := w.holdEnds[key][len(w.holdEnds[key])-1].Add(-policy.HoldFor)
	removed := slices.ContainsFunc(w.evictions[key.workload], func(at time.Time) bool { return !at.Add(w.skew).Before(began) && at.Add(w.skew).Before(next) })
	return key.on == model.HoldPods && w.lastSlowWrite.After(began) && !removed
}

// forgetHolds is for a record that goes or begins, since the rest after a hold is kept there.
func (w *world) forgetHolds(subject model.Subject) {
	delete(w.holdEnds, holdOf{subject, model.HoldPods})
	delete(w.holdEnds, holdOf{subject, model.HoldScaleUp})
}

func (w *world) held(a *app, on model.HoldKind) bool {
	for _, h := range w.holds {
		if h.Workload == a.Subject && h.On == on && time.Now().Before(h.Until) {
			return true
		}
	}
	return false
}

func (w *world) untilFree(a *app, on model.HoldKind) time.Duration {
	w.t.Helper()
	return w.passUntil("the end of a hold", func() bool { return !w.held(a, on) })
}

func (w *world) expectHolds(a *app, on model.HoldKind, n int) {
	w.t.Helper()
	if ends := w.holdEnds[holdOf{a.Subject, on}]; len(ends) != n {
		w.t.Errorf("%s should have had %d holds on %s, and had those until %v", a, n, on, ends)
	}
}

func TestAWorkloadIsHeldFromItsEvictionUntilItsReplacementIsJudged(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 3)
		web.pods[0].wedged = true
		w.pass(40 * time.Second)
		w.expectHolds(web, model.HoldPods, 0)
		w.untilEviction(web)
		w.pass(time.Second)
		w.expectBetween("the hold", w.untilFree(web, model.HoldPods), time.Minute, 70*time.Second)
	})
}

func TestAChainOfAttemptsHoldsForTwoMinutesAndThenRestsWhoeverLeads(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 24)
		for _, p := range web.pods[1:] {
			p.wedged = true
		}
		w.untilEviction(web)
		w.pass(30 * time.Second)
		w.killSuture(0)
		w.expectBetween("the rest of the hold", w.untilFree(web, model.HoldPods), 89*time.Second, 90*time.Second)
		w.expect(web, v1alpha1.Healing, model.ReasonAttemptOpen, 3)
		w.killSuture(0)
		w.expectBetween("the rest", w.passUntil("a hold", func() bool { return w.held(web, model.HoldPods) }), policy.HoldRest, 3*time.Minute)
	})
}

func TestNobodyIsHeldWhileSutureStandsBack(t *testing.T) {
	t.Parallel()
	for name, standBack := range map[string]func(*world){
		"Observe":   func(w *world) { w.policy("workloads: {mode: Observe, namespaceSelector: {}}") },
		"a pause":   func(w *world) { w.pause(true) },
		"slow etcd": func(w *world) { w.slowEtcd(5 * time.Second) },
	} {
		simulate(t, func(w *world) {
			web := w.steady("web", 3)
			web.pods[0].wedged = true
			w.untilEviction(web)
			w.passUntil("a hold", func() bool { return w.held(web, model.HoldPods) })
			standBack(w)
			if took := w.untilFree(web, model.HoldPods); took > policy.Interval {
				t.Errorf("under %s, the hold went on for %s", name, took)
			}
		})
	}
}

func TestAttemptsThatAreLongInComingToNothingRenewNoHold(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 3)
		sick, until := string(web.pods[0].UID), time.Now().Add(65*time.Second) // which is time for two
		web.pods[0].wedged = true
		w.mishap = func() mishap {
			if justIntended := time.Until(w.intents[sick]) == policy.WindowLength; justIntended && time.Now().Before(until) {
				return losesRequest
			}
			return goesWell
		}
		w.untilEviction(web)
		w.pass(5 * time.Second)
		w.expectHolds(web, model.HoldPods, 1)
	})
}

func TestAttemptsThatAreRefusedAtOnceLeaveTheHoldForTheRepair(t *testing.T) {
	t.Parallel()
	for _, refusedFor := range []time.Duration{80 * time.Second, 130 * time.Second, 160 * time.Second} {
		simulate(t, func(w *world) {
			web := w.steady("web", 3)
			w.admissionHangs, web.pods[0].wedged = true, true
			w.pass(refusedFor)
			w.admissionHangs = false
			w.untilEviction(web)
			w.pass(time.Second)
			w.expectBetween("the hold", w.untilFree(web, model.HoldPods), time.Minute, 70*time.Second)
		})
	}
}

func TestAttemptsThatHangAreToldOnceAndHoldNoLonger(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 3)
		w.admissionHangs, w.hangsFor, web.pods[0].wedged = true, 10*time.Second, true
		w.pass(15 * time.Minute)
		told, entries := len(w.suture.told), len(w.record(web).Journal)
		w.pass(30 * time.Minute)
		if j := w.record(web).Journal; len(w.suture.told) > told || len(j) > entries+1 { // one may be open
			t.Errorf("Suture has told of %v, in %d entries", w.suture.told, len(j))
		}
	})
}
