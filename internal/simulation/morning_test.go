package simulation

import (
	"fmt"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// restarts are the times, around a wake, at which Suture may have a cold start.
var restarts = map[string]time.Duration{"never": time.Hour, "in the night": -time.Minute, "in the morning": 40 * time.Second}

// sleepAndWake takes some apps through a short night, and so far into the morning.
func (w *world) sleepAndWake(restart, morning time.Duration, apps ...*app) {
	putToSleep(apps...)
	for at := -2 * time.Minute; at < morning; at += time.Second {
		switch at {
		case restart:
			w.killSuture(5 * time.Second)
		case 0:
			wake(apps...)
		}
		w.pass(time.Second)
	}
}

func TestAMorningsCrashesAreNoIncident(t *testing.T) {
	t.Parallel()
	for name, restart := range restarts {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				db := w.database("db")
				all := append(w.clients(6, db), db)
				db.warmUp = 100 * time.Second
				w.quietly(func() {
					w.sleepAndWake(restart, 90*time.Second, all...)
					w.expectHealthyAs(model.ReasonWaking, all...)
					w.pass(5 * time.Minute)
				})
				w.expectHealthyAs(model.ReasonHealthy, all...)
			})
		})
	}
}

func TestWhatStillFailsAfterItsTimeIsDiagnosedAndIsNoBadRelease(t *testing.T) {
	t.Parallel()
	for name, restart := range restarts {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				db := w.database("db")
				web := w.clients(1, w.outside)[0]
				w.outside.down = true
				w.quietly(func() { w.sleepAndWake(restart, 298*time.Second, web, db) })
				w.expectBetween("the canary", w.untilEviction(web), 0, 15*time.Second)
				if first := w.record(web).Journal[0]; first.Cause != v1alpha1.CauseUnknown {
					t.Errorf("the journal begins with %+v", first)
				}
			})
		})
	}
}

func TestWakingEndsOnceAWorkloadHasBeenSteady(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 2)
		w.sleepAndWake(time.Hour, 70*time.Second, web)
		web.pods[0].wedged = true
		w.expectBetween("the repair", w.untilEviction(web), 45*time.Second, 48*time.Second)
	})
}

func TestABadReleaseIsStillOneInTheMorning(t *testing.T) {
	t.Parallel()
	for name, restart := range restarts {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				web := w.steady("web", 1)
				web.generation, web.rolledOut, web.broken["web-r2"] = 2, false, true
				w.pass(time.Minute)
				w.expect(web, v1alpha1.Deferred, model.ReasonBadRelease, 0)
				w.sleepAndWake(restart, time.Minute, web)
				w.expect(web, v1alpha1.Healthy, model.ReasonWaking, 0)
				w.pass(5 * time.Minute)
				w.expect(web, v1alpha1.Deferred, model.ReasonBadRelease, 0)
			})
		})
	}
}

func TestGoingToSleepFailsNoAttemptAndLatchesNothing(t *testing.T) {
	t.Parallel()
	for _, unwatched := range []bool{false, true} {
		t.Run(fmt.Sprint("unwatched=", unwatched), func(t *testing.T) {
			simulate(t, func(w *world) {
				web := w.clients(1, w.outside)[0]
				w.outside.down = true
				w.passUntil("the last attempt before the latch", func() bool { return w.evicted(web) == 3 })
				if putToSleep(web); unwatched {
					w.killSuture(11 * time.Minute)
				}
				if w.pass(10 * time.Second); !unwatched {
					w.expect(web, v1alpha1.Healthy, model.ReasonAsleep, 3)
				}
				w.quietly(func() { w.pass(10 * time.Minute) })
				wake(web)
				w.pass(70 * time.Second)
				w.expect(web, v1alpha1.Healthy, model.ReasonWaking, 3)
				w.outside.down = false
				w.pass(3 * time.Minute)
				w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 3)
				w.expectOutcomes(web, model.Failed, 2)
				w.expectOutcomes(web, model.Latched, 0)
			})
		})
	}
}

func TestALatchOutlastsTheNight(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.clients(1, w.outside)[0]
		w.outside.down = true
		w.pass(10 * time.Minute)
		putToSleep(web)
		w.pass(10 * time.Second)
		w.quietly(func() { w.pass(10 * time.Minute) })
		wake(web)
		w.pass(10 * time.Minute)
		w.expect(web, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)
	})
}

func TestASharedOutageEndsWhenItsWorkloadsGoToSleep(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		clients := w.clients(4, w.outside)
		w.outside.down = true
		w.pass(2 * time.Minute)
		putToSleep(clients...)
		w.pass(10 * time.Second)
		if status := w.outages()[0].Status; status.Phase != v1alpha1.Healthy {
			t.Errorf("the outage is %+v", status)
		}
		w.quietly(func() { w.pass(10 * time.Minute) })
	})
}

func TestANodeIsNotBlamedForAMorningUntilItsTimeIsUp(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*node){
		"crashes": func(n *node) { n.crashing = true }, "pulls": func(n *node) { n.noPulls = true }, "mounts": func(n *node) { n.noMounts = true },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				apps := w.fleet(3, 9, 3, withClaim)
				w.quietly(func() {
					putToSleep(apps...)
					w.pass(time.Minute)
					fault(w.nodes[1])
					wake(apps...)
					w.pass(298 * time.Second)
				})
				w.expectBetween("the taint", w.untilTainted(w.nodes[1], true), 0, 90*time.Second)
			})
		})
	}
}

func TestClientsThatFallAtNightfallSayNothingOfTheirNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(6, 6, 1)
		db := w.database("db")
		w.clients(12, db, on(w.nodes[0]), func(a *app) { a.unprobed = true })
		w.quietly(func() {
			putToSleep(db)
			w.pass(5 * time.Minute)
		})
	})
}

func TestAWakingPodStillLeavesALostNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.fleet(3, 3, 1)[0]
		w.sleepAndWake(time.Hour, 10*time.Second, web)
		web.pods[0].node.unplugged = true
		w.expectBetween("the move", w.untilEviction(web), 0, 40*time.Second)
		w.expectHealed(web)
	})
}

func TestWhereverSutureCrashesSleepEndsTheIncidentOfAClient(t *testing.T) {
	t.Parallel()
	eachCrash(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db, declaring("db"))[0]
		client.pods[0].wedged = true
		w.untilEviction(client)
		putToSleep(db)
		w.pass(time.Minute)
		w.expect(client, v1alpha1.Healthy, model.ReasonDependencyAsleep, 1)
		w.quietly(func() { w.pass(2 * time.Minute) })
		wake(db)
		w.untilServing(client)
		w.expectHealed(client)
	})
}

func TestClientsThatBackOffFromASlowDatabaseHaveTimeForTheirNextTry(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		all := append(w.clients(4, db), db)
		db.warmUp = 160 * time.Second
		w.quietly(func() { w.sleepAndWake(time.Hour, 8*time.Minute, all...) })
		w.expectHealthyAs(model.ReasonHealthy, all...)
	})
}

func TestServicesThatComeUpOneAfterAnotherDoNotProlongWakingForEver(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		dbs := []*app{w.database("a"), w.database("b"), w.database("c")}
		web := w.clients(1, w.outside)[0]
		putToSleep(dbs...)
		w.outside.down = true
		w.sleepAndWake(time.Hour, time.Second, web)
		for _, db := range dbs {
			w.pass(4 * time.Minute)
			wake(db)
		}
		w.expectBetween("the canary, after 12 minutes,", w.untilEviction(web), time.Minute, 90*time.Second)
	})
}

func TestAReleaseMadeInTheNightIsUnprovenAfterAColdStart(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 2)
		putToSleep(web)
		w.pass(10 * time.Second)
		w.release(web, true)
		w.pass(10 * time.Second)
		w.killSuture(5 * time.Second)
		w.pass(10 * time.Second)
		wake(web)
		w.pass(6 * time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonBadRelease, 0)
	})
}

func TestAClientThatWakesFirstWaitsForWhatItMayNeed(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db)[0]
		w.quietly(func() {
			putToSleep(db)
			w.sleepAndWake(time.Hour, 12*time.Minute, client)
		})
		w.expectHealthyAs(model.ReasonDependencyAsleep, client)
		wake(db)
		w.expectBetween("the release", w.untilServing(client), 0, 20*time.Second)
		w.expectNobodyCalled()
	})
}

func TestAMorningsFailureWaitsOnlyAnHourForWhatSleepsOn(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		demo := w.database("demo")
		web := w.clients(1, w.outside)[0]
		putToSleep(demo)
		w.outside.down = true
		w.sleepAndWake(time.Hour, time.Second, web)
		w.expectBetween("the canary", w.untilEviction(web), policy.LieIn-time.Second, policy.LieIn+20*time.Second)
	})
}
