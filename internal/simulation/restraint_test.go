package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
)

func TestOneCanaryThenDoubleUpToHalfOfTheWorkload(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 13)
		web.wedgeAll()
		w.pass(10 * time.Minute)
		if waves := w.waves(web); !slices.Equal(waves, []int{1, 2, 4, 6}) {
			t.Errorf("the waves were %v", waves)
		}
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 13)

		w.policy("{workloads: {mode: Enforce, namespaceSelector: {}}, budgets: {workloadPercent: 25}}")
		w.pass(time.Hour)
		web.wedgeAll()
		w.pass(10 * time.Minute)
		if waves := w.waves(web)[4:]; !slices.Equal(waves, []int{1, 2, 3, 3, 3, 1}) {
			t.Errorf("the next incident's waves were %v", waves)
		}
	})
}

func TestAFailureGoesBackToOneCanary(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 10)
		web.wedgeAll()
		w.untilEviction(web)
		w.untilEviction(web)
		w.pass(10 * time.Second)
		web.pods[len(web.pods)-1].crashing = true
		w.untilEviction(web)
		if waves := w.waves(web); !slices.Equal(waves, []int{1, 2, 1}) {
			t.Errorf("the waves were %v", waves)
		}
	})
}

func TestRetriesBackOffUnlessTheRevisionIsNew(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 4)
		web.lifetime = time.Second
		w.untilEviction(web)
		for _, wait := range []time.Duration{30 * time.Second, time.Minute} {
			w.pass(time.Second)
			w.passUntil("the attempt to fail", func() bool { return w.record(web).Status.Reason == string(model.ReasonBackOff) })
			w.expectBetween("the retry", w.untilEviction(web), wait-time.Second, wait*12/10+time.Second)
		}
		w.pass(time.Minute)
		w.expect(web, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)

		web.lifetime = 0
		w.release(web, false)
		w.pass(70 * time.Second)
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 3)
		web.pods[0].wedged = true
		w.expectBetween("a repair on the new revision", w.untilEviction(web), 45*time.Second, 46*time.Second)
	})
}

func TestOnlyAPersonEndsALatch(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 4)
		web.lifetime = time.Second
		w.pass(10 * time.Minute)
		web.lifetime = 0
		w.pass(10 * time.Minute)
		time.Sleep(2 * policy.Retention)
		web.wedgeAll()
		w.pass(5 * time.Minute)
		w.expect(web, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)

		w.override(web.Subject)
		w.pass(5 * time.Minute)
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 7)
		if waves := w.waves(web)[3:]; !slices.Equal(waves, []int{1, 2, 1}) {
			t.Errorf("the override bought %v", waves)
		}
	})
}

func TestRepairsThatHelpOnlyForAWhileStopAtSixAnHour(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 1)
		for range 3 * 60 / 2 {
			if web.pods[0].readyFor() > 61*time.Second {
				web.pods[0].wedged = true
			}
			w.pass(2 * time.Minute)
			if n := w.evictedSince(web.Subject, time.Now().Add(-time.Hour+time.Second)); n > policy.MaxFruitless {
				t.Fatalf("%d evictions within an hour", n)
			}
		}
		if n := len(w.evictions[web.Subject]); n <= 2*policy.MaxFruitless {
			t.Errorf("only %d evictions in three hours", n)
		}
		w.expectOutcomes(web, model.Latched, 0)
	})
}

func TestNoReplacementInFiveMinutesIsAFailure(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 2)
		web.stuck, web.pods[0].wedged = true, true
		w.untilEviction(web)
		w.pass(policy.ReplaceWithin - 5*time.Second)
		w.expect(web, v1alpha1.Healing, model.ReasonAttemptOpen, 1)
		w.pass(10 * time.Second)
		w.expectOutcomes(web, model.Failed, 1)
	})
}

func TestSharedBudgetsCountWhatIsInFlightAcrossRestarts(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy("{workloads: {mode: Enforce, namespaceSelector: {}}, budgets: {namespace: 2, cluster: 3}}")
		for i := range 6 {
			w.deploy([]string{"a", "b"}[i/3], fmt.Sprint("app", i), 2).warmUp = 30 * time.Second
		}
		w.pass(2 * time.Minute)
		for _, a := range w.apps {
			a.pods[0].wedged = true
		}
		w.pass(50 * time.Second)
		w.killSuture(time.Second)
		w.pass(15 * time.Second)
		w.expect(w.apps[2], v1alpha1.Deferred, model.ReasonNamespaceBudget, 0)
		w.expect(w.apps[3], v1alpha1.Healing, model.ReasonAttemptOpen, 1)
		w.expect(w.apps[4], v1alpha1.Deferred, model.ReasonClusterBudget, 0)

		w.pass(20 * time.Second) // the first three are Ready, though not yet judged
		for _, a := range w.apps {
			w.expect(a, v1alpha1.Healing, model.ReasonAttemptOpen, 1)
		}
	})
}

// apart keeps failures in different namespaces from making a shared outage.
const apart = "{workloads: {mode: Enforce, namespaceSelector: {}}, outages: {scope: Namespace}}"

func TestAMassFailureStopsAllButExplainedRepairs(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy(apart)
		for i := range 15 {
			w.deploy(fmt.Sprint("team", i), fmt.Sprint("app", i), 1)
		}
		explained := w.steady("web", 2)
		explained.pods[0].wedged = true
		for _, a := range w.apps[:5] {
			a.wedgeAll()
		}
		w.pass(5 * time.Minute)
		w.expect(w.apps[0], v1alpha1.Deferred, model.ReasonMassStop, 0)
		w.expect(explained, v1alpha1.Healthy, model.ReasonHealthy, 1)

		w.apps[4].pods[0].wedged = false
		w.pass(5 * time.Minute)
		w.expect(w.apps[0], v1alpha1.Healthy, model.ReasonHealthy, 1)
		w.expectOutcomes(w.apps[4], model.RecoveredByItself, 1)
	})
}

func TestAMaintenanceWindowHoldsRepairsUntilItCloses(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		// It is 19:00 on Friday in New York.
		w.policy(`workloads: {mode: Enforce, namespaceSelector: {}, maintenanceWindows: [{days: [Fri], start: "18:30", duration: 40m, timeZone: America/New_York}]}`)
		web := w.steady("web", 2)
		web.pods[0].wedged = true
		w.pass(5 * time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonMaintenance, 0)
		w.untilEviction(web)
		w.expectBetween("the wait", time.Since(w.began), 10*time.Minute, 10*time.Minute+time.Second)
		w.expectOutcomes(web, model.Deferred, 1)
	})
}

func TestWithNoPolicyDryRunsThinOutAndFold(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy("{}")
		web := w.steady("web", 2)
		web.pods[0].wedged = true
		w.pass(time.Hour)
		w.expect(web, v1alpha1.Deferred, model.ReasonObserveMode, 0)
		if j := w.record(web).Journal; len(j) != 1 || j[0].Repeats < 5 || j[0].Repeats > 10 {
			t.Errorf("the journal is %+v", j)
		}
		w.policy("workloads: {mode: Enforce, namespaceSelector: {}}")
		w.expectBetween("the first real eviction", w.untilEviction(web), 0, time.Second)
	})
}

func TestAPodThatFlapsEverySecondCostsFewWrites(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web, writes := w.steady("web", 2), 0
		w.mishap = func() mishap { writes++; return goesWell }
		for range 300 {
			web.pods[0].wedged = !web.pods[0].wedged
			w.pass(time.Second)
		}
		if most := 2 + int(300*time.Second/policy.StatusInterval); writes > most {
			t.Errorf("%d writes, where %d would do", writes, most)
		}
	})
}

func TestARecordGoesAWeekAfterItsLastEntry(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		healed, deleted := w.deploy("shop", "healed", 2), w.steady("deleted", 1)
		healed.pods[0].wedged, deleted.lifetime = true, time.Second
		w.pass(10 * time.Minute)
		w.expect(deleted, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)
		w.apps = w.apps[:1]
		w.remove(deleted.pods[0])
		w.send(topology.WorkloadGone{Subject: deleted.Subject})
		w.pass(time.Minute)

		time.Sleep(policy.Retention - time.Hour)
		w.pass(time.Second)
		kept := len(w.records)
		time.Sleep(time.Hour)
		w.pass(time.Second)
		if kept != 2 || len(w.records) != 0 {
			t.Errorf("%d records were left before the week was out, and %d after", kept, len(w.records))
		}
	})
}

func TestOneWaveCannotPassTheLimitOnFruitlessEvictions(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 16)
		for range 2 {
			web.wedgeAll()
			w.pass(15 * time.Minute)
		}
		w.expect(web, v1alpha1.Deferred, model.ReasonFruitless, 16+policy.MaxFruitless-1)
	})
}

func TestCanariesUnderWayCountTowardAMassStop(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy(apart)
		for i := range 6 {
			w.deploy(fmt.Sprint("team", i), "web", 1)
		}
		w.pass(70 * time.Second)
		for _, a := range w.apps[:5] { // each one's canary is starting before the next one fails
			a.warmUp = time.Hour
			a.wedgeAll()
			w.pass(50 * time.Second)
		}
		w.expect(w.apps[4], v1alpha1.Deferred, model.ReasonMassStop, 0)
	})
}

func TestAScaleDownThatTakesTheReplacementIsNoFailure(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 3)
		web.pods[0].wedged = true
		w.untilEviction(web)
		w.pass(10 * time.Second)
		if judged := time.Until(w.record(web).Status.NextAt.Time); judged < 50*time.Second || judged > time.Minute {
			t.Errorf("the status says that the attempt is judged in %v", judged)
		}
		web.replicas, web.pods[0].wedged = 2, true
		w.expectBetween("the next repair", w.untilEviction(web), 45*time.Second, 46*time.Second)
		w.expectOutcomes(web, model.Superseded, 1)
	})
}

func TestAttemptsThatKeepComingToNothingCallAPersonOnce(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 3)
		w.admissionHangs, web.pods[0].wedged = true, true
		w.pass(time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonNotDone, 0)
		w.pass(time.Hour)
		w.expect(web, v1alpha1.Deferred, model.ReasonCannotAct, 0)
		if told := w.suture.told; len(told) != 2 {
			t.Errorf("Suture told of %v", told)
		}

		w.admissionHangs = false
		w.pass(15 * time.Minute)
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 1)
	})
}

func TestAWaitThatRunsFromTheFutureCallsAPerson(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 1)
		web.lifetime = 12 * time.Second
		w.passUntil("a back-off", func() bool { return w.record(web).Status.Reason == string(model.ReasonBackOff) })
		w.edit(web.Subject, func(h client.Object) {
			marks := h.GetAnnotations()
			marks[v1alpha1.JournalAnnotation] = strings.Replace(marks[v1alpha1.JournalAnnotation], `"ended":"2000-`, `"ended":"2001-`, 1)
		})
		w.pass(5 * time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonCannotAct, 1)
		w.discard(web.Subject)
		w.untilEviction(web)
	})
}

func TestSoDoesANodesIntentThatIsInTheFuture(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		bad := w.nodes[0]
		w.mishap = func() mishap { return map[bool]mishap{true: losesReply}[w.acting] }
		bad.deadlock(true)
		w.untilTainted(bad, true)
		w.edit(bad.subject(), func(h client.Object) {
			marks := h.GetAnnotations()
			marks[v1alpha1.JournalAnnotation] = strings.ReplaceAll(marks[v1alpha1.JournalAnnotation], `"2000-`, `"2001-`)
		})
		w.pass(time.Minute)
		w.expectStanding(bad.subject(), v1alpha1.Deferred, model.ReasonCannotAct)
	})
}

func TestAReplacementIsNoOlderThanItsAttemptWhateverItsNodesClockSays(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.fleet(3, 1, 3)[0]
		web.pods[0].wedged, web.pods[1].wedged = true, true
		w.untilEviction(web)
		for _, n := range w.nodes {
			n.skew = -time.Hour
		}
		w.killSuture(20 * time.Second)
		w.expectBetween("the next attempt", w.untilEviction(web), 55*time.Second, 75*time.Second)
	})
}

func TestNorIsItOlderThanAnEvictionThatLandedLate(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.fleet(3, 1, 3)[0]
		web.pods[0].wedged, web.pods[1].wedged = true, true
		w.pass(5 * time.Second)
		for _, n := range w.nodes {
			n.skew = -time.Hour
		}
		w.mishap = func() mishap { return map[bool]mishap{true: diesMeanwhile}[w.acting && w.actsAstray == 0] }
		w.untilEviction(web)
		w.killSuture(20 * time.Second)
		w.expectBetween("the next attempt", w.untilEviction(web), 59*time.Second, 75*time.Second)
	})
}

func TestTheSurplusPodsOfASickStatefulSetStandInForNoReplacement(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(5, 0, 0)
		w.policy("workloads: {mode: Enforce, namespaceSelector: {}, optInKinds: [StatefulSet]}")
		db := w.agent(model.KindStatefulSet, "db")
		w.pass(70 * time.Second)
		for _, p := range db.pods[:3] {
			p.wedged = true
		}
		db.stuck, db.replicas = true, 3
		w.untilEviction(db)
		w.pass(policy.ReplaceWithin - 10*time.Second)
		w.expectEvicted([]*app{db}, 1, 1)
		w.pass(20 * time.Second)
		w.expectOutcomes(db, model.Failed, 1)
	})
}

func TestNoReplacementIsAwaitedForASurplusPod(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(5, 0, 0)
		w.policy("workloads: {mode: Enforce, namespaceSelector: {}, optInKinds: [StatefulSet]}")
		db := w.agent(model.KindStatefulSet, "db")
		w.pass(70 * time.Second)
		db.pods[3].wedged = true
		w.pass(10 * time.Second)
		db.pods[0].wedged, db.stuck, db.replicas = true, true, 3
		w.untilEviction(db)
		w.expectBetween("the repair of its first pod", w.untilEviction(db), time.Second, time.Minute)
	})
}
