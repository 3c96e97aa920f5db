package simulation

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// outage gives the one shared outage, which some apps must all be part of.
func (w *world) outage(members ...*app) model.Record {
	w.t.Helper()
	outages := w.outages()
	if len(outages) != 1 || len(outages[0].Status.Affected) != len(members) {
		w.t.Fatalf("there should be one outage of %d workloads: %+v", len(members), outages)
	}
	for _, a := range members {
		w.expectCause(a, v1alpha1.CauseUnknown, outages[0].Subject.Name)
	}
	return outages[0]
}

func TestClientsThatNameTheirDatabaseNowhereShareACanary(t *testing.T) {
	t.Parallel()
	for _, lateness := range []int{0, 4, 8, 15} {
		for _, unprobed := range []bool{false, true} {
			simulate(t, func(w *world) {
				w.note("restarts are %d s late, and unprobed is %t", lateness, unprobed)
				db := w.database("db")
				clients := w.clients(6, db, func(a *app) { a.lateness, a.unprobed = time.Duration(lateness)*time.Second, unprobed })
				db.replicas, db.unprobed, db.warmUp = 0, true, 40*time.Second
				w.pass(2 * time.Minute)
				if status := w.outage(clients...).Status; status.Culprit.Name != "db" || status.Reason != string(model.ReasonSharedOutage) {
					t.Errorf("the outage is %+v", status)
				}
				db.replicas = 1
				w.untilServing(db)
				w.expectEvicted(clients, 1, 4)
				w.expectBetween("the release", w.untilServing(clients...), 0, time.Minute)
				w.expectHealed(clients...)
				if edges := w.record(clients[0]).Status.Dependencies; len(edges) != 1 || edges[0].Name != "db" || edges[0].Source != v1alpha1.Timing {
					t.Errorf("the suggestion is %v", edges)
				}
			})
		}
	}
}

func TestSharedCanariesThinOutAndTakeTurns(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		clients := w.clients(5, w.outside)
		w.outside.down = true
		var times []time.Time
		for range 9 {
			before := w.evicted(clients...)
			w.passUntil("a canary", func() bool { return w.evicted(clients...) > before })
			if times = append(times, time.Now()); len(times) == 4 {
				w.killSuture(5 * time.Second)
			}
		}
		for i, want := range []time.Duration{30, 60, 120, 240, 480} {
			w.expectBetween(fmt.Sprint("interval ", i), times[i+1].Sub(times[i]), want*time.Second, (want+10)*time.Second)
		}
		for i := 6; i < len(times); i++ {
			w.expectBetween("six canaries", times[i].Sub(times[i-6]), time.Hour, 2*time.Hour)
			w.expectBetween("a late interval", times[i].Sub(times[i-1]), 10*time.Minute, time.Hour)
		}
		w.pass(time.Minute)
		w.outage(clients...)
		for _, a := range clients {
			w.expectEvicted([]*app{a}, 1, 2)
		}

		w.outside.down = false
		w.passUntil("the kubelet's retry", func() bool { return slices.ContainsFunc(clients, (*app).serves) })
		w.expectBetween("the release", w.untilServing(clients...), 0, 25*time.Second)
		w.expectHealed(clients...)
	})
}

func TestAnOutsideDatabaseThatOneOfTenDeclaresReleasesThemAll(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy(allowProbes)
		clients := w.clients(10, w.outside)
		declaring("tcp://" + outsideAddress)(clients[9])
		w.outside.down, clients[9].needs = true, nil
		w.pass(20 * time.Second) // it is the last to notice
		clients[9].needs = clients[0].needs
		w.pass(59 * time.Minute)
		w.expect(clients[9], v1alpha1.Deferred, model.ReasonDependencyDown, 0)
		if culprit := w.outage(clients[:9]...).Status.Culprit; culprit.Name != outsideAddress {
			t.Errorf("the outage's culprit is %v", culprit)
		}
		w.expectEvicted(clients, 1, 5)
		w.outside.down = false
		w.expectBetween("the release", w.untilServing(clients...), 0, 25*time.Second)
		w.expectHealed(clients...)
	})
}

func TestAFirstStartInMidOutageFindsOneOutage(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.restartAt = time.Now().Add(time.Hour)
		clients := w.clients(6, w.outside, func(a *app) { a.unprobed, a.lateness = true, time.Duration(4+len(w.apps))*time.Second })
		w.pass(30 * time.Minute)
		w.outside.down = true
		w.pass(32 * time.Minute)
		w.outage(clients...)
		w.expectEvicted(clients, 1, 3)
	})
}

func TestFailuresThatAreNotTogetherMakeNoOutage(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*world){
		"two": func(w *world) { w.apps[0].wedgeAll(); w.apps[1].wedgeAll() },
		"minutes apart": func(w *world) {
			for _, a := range w.apps {
				a.lifetime = 12 * time.Second
				w.pass(90 * time.Second)
			}
		},
		"a blip": func(w *world) {
			for _, wedged := range []bool{true, false} {
				for _, a := range w.apps {
					a.pods[0].wedged = wedged
				}
				w.pass(20 * time.Second)
			}
		},
		"namespaces that share nothing": func(w *world) {
			w.policy(apart)
			for _, a := range w.apps {
				a.wedgeAll()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				for _, namespace := range []string{"a", "b", "c"} {
					w.deploy(namespace, "web", 1)
				}
				w.pass(70 * time.Second)
				fail(w)
				if w.pass(5 * time.Minute); len(w.outages()) > 0 {
					t.Errorf("there is an outage: %+v", w.outages())
				}
			})
		})
	}
}

func TestOneBystanderThatRecoversDoesNotReleaseAnOutage(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bystander := w.deploy("shop", "bystander", 1)
		clients := w.clients(20, w.outside)
		w.outside.down = true
		bystander.wedgeAll()
		w.pass(4 * time.Minute)
		bystander.pods[0].wedged = false
		before := w.evicted(clients...)
		w.pass(2 * time.Minute)
		w.expectEvicted(clients, before, before+4)
		w.outage(clients...)
	})
}

func TestAnObservedWorkloadTakesNoCanaryFromAHealedOne(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy("workloads: {mode: Enforce, namespaceSelector: {matchLabels: {name: z}}}")
		for _, namespace := range []string{"a", "b", "z"} {
			w.deploy(namespace, "web", 1)
		}
		w.pass(70 * time.Second)
		for _, a := range w.apps {
			a.wedgeAll()
		}
		w.expectBetween("the canary", w.untilEviction(w.apps[2]), 45*time.Second, 47*time.Second)
		w.pass(5 * time.Minute)
		w.expectEvicted(w.apps, 1, 1)
	})
}

func TestAnOverrideOfAnOutageBuysACanary(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		clients := w.clients(3, w.outside)
		w.outside.down = true
		w.pass(5 * time.Minute)
		w.expectEvicted(clients, 4, 4)
		w.override(w.outage(clients...).Subject)
		w.pass(time.Minute)
		w.expectEvicted(clients, 5, 5)
	})
}

func TestWhereverSutureCrashesAnOutageHasOneCanaryAtATime(t *testing.T) {
	t.Parallel()
	eachCrash(t, func(w *world) {
		clients := w.clients(3, w.outside)
		w.outside.down = true
		w.pass(35 * time.Second)
		w.expectEvicted(clients, 1, 1)
		w.outage(clients...)
		w.outside.down = false
		w.untilServing(clients...)
		w.expectHealed(clients...)
	})
}

func TestAFalseProofEvictsFewAndOnlyOnce(t *testing.T) {
	t.Parallel()
	slowToCrash := func(after time.Duration) func(*app) { return func(a *app) { a.unprobed, a.warmUp = true, after } }
	for name, c := range map[string]struct {
		odd     func(*app)
		mislead func(*world, *app)
	}{
		"one is slower to crash than the rest": {slowToCrash(40 * time.Second), func(w *world, _ *app) { w.pass(40 * time.Second) }},
		"one flaps": {func(a *app) { a.needs = nil }, func(w *world, odd *app) {
			odd.wedgeAll()
			w.pass(30 * time.Second)
			odd.pods[0].wedged = false
			w.pass(10 * time.Second)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				odd := w.clients(1, w.outside, c.odd)[0]
				clients := w.clients(12, w.outside, slowToCrash(10*time.Second))
				w.outside.down = true
				for range 15 {
					c.mislead(w, odd)
				}
				w.expectEvicted(clients, 1, 9)
				odd.pods[0].wedged, w.outside.down = false, false
				w.expectBetween("the recovery", w.untilServing(clients...), 0, 6*time.Minute)
			})
		})
	}
}

func TestAWedgedDatabaseDoesNotWaitItsTurnBehindItsClients(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		probeLag time.Duration
		stale    bool
	}{"they crash": {}, "they crash before its probe fails": {probeLag: 20 * time.Second}, "they turn unready": {stale: true}} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				db := w.database("db")
				clients := w.clients(6, w.outside, func(a *app) { a.goesStale = c.stale })
				w.outside.down = true
				w.pass(c.probeLag)
				db.wedgeAll()
				w.expectBetween("its repair", w.untilEviction(db), 45*time.Second, 47*time.Second)
				w.outside.down = false
				w.expectBetween("the release", w.untilServing(clients...), 0, 25*time.Second)
			})
		})
	}
}

func TestCrashesAtStartUpDoNotDateALaterOutage(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.restartAt = time.Now().Add(50 * time.Second)
		db := w.database("db")
		db.warmUp = 5 * time.Second
		for i := range 3 {
			w.deploy("shop", fmt.Sprint("client", i), 1).needs = []server{db}
		}
		w.pass(time.Minute)
		db.replicas = 0
		w.pass(2 * time.Minute)
		if culprit := w.outage(w.apps[1:]...).Status.Culprit; culprit.Name != "db" {
			t.Errorf("the culprit is %v", culprit)
		}
		db.replicas = 1
		w.expectBetween("the release", w.untilServing(w.apps...), 0, 25*time.Second)
	})
}
