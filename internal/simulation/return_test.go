package simulation

import (
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func TestADatabaseThatServesLongAfterItsEndpointsLatchesNobody(t *testing.T) {
	t.Parallel()
	for _, n := range []int{1, 6} {
		simulate(t, func(w *world) {
			db := w.database("db")
			clients := w.clients(n, db, declaring("db"))
			db.replicas, db.unprobed, db.warmUp = 0, true, 2*time.Minute
			w.pass(6 * time.Minute)
			db.replicas = 1
			w.untilServing(db)
			w.expectEvicted(clients, 1, 3)
			w.expectCause(clients[0], v1alpha1.CauseDependency, "db")
			w.expectBetween("the release", w.untilServing(clients...), 0, time.Minute)
			w.expectHealed(clients...)
		})
	}
}

func TestClientsWithNoProbeThatAreSlowToCrashProveNothing(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		clients := w.clients(6, db, declaring("db"), func(a *app) { a.unprobed, a.warmUp = true, 20*time.Second })
		db.replicas, db.unprobed, db.warmUp = 0, true, 2*time.Minute
		w.pass(10 * time.Minute)
		db.replicas = 1
		w.untilServing(db)
		w.expectEvicted(clients, 1, 3)
		w.untilServing(clients...)
		w.expectHealed(clients...)
	})
}

func TestAClientThatStillFailsOnceOthersRecoverIsAtFaultItself(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		clients := w.clients(5, db, declaring("db"))
		db.replicas = 0
		w.pass(6 * time.Minute)
		broken := clients[2]
		db.replicas, broken.needs = 1, []server{&outside{down: true}}
		w.expectBetween("the others' release", w.untilServing(slices.Delete(slices.Clone(clients), 2, 3)...), 0, 20*time.Second)
		w.pass(10 * time.Minute)
		w.expect(broken, v1alpha1.DegradedStabilized, model.ReasonLatched, 4)
		w.expectCause(broken, v1alpha1.CauseUnknown, broken.Name)
	})
}

func TestABadReleaseBesideANewDatabaseIsStillABadRelease(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.pass(time.Second)
		w.database("db").warmUp = 3 * time.Second
		web := w.deploy("shop", "web", 1)
		declaring("db")(web)
		web.broken[web.revision()] = true
		w.pass(5 * time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonBadRelease, 0)
	})
}

func TestAReturnBuysALatchedWorkloadOneCanary(t *testing.T) {
	t.Parallel()
	for name, adjust := range map[string]func(*app){"declared": declaring("db"), "hinted by timing": func(*app) {}} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				db := w.database("db")
				client := w.clients(1, db)[0]
				db.replicas = 0
				w.pass(10 * time.Minute)
				w.expect(client, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)

				adjust(client)
				db.replicas, db.unprobed, db.warmUp = 1, true, time.Hour
				w.pass(10 * time.Minute)
				w.expect(client, v1alpha1.DegradedStabilized, model.ReasonLatched, 4)

				db.replicas, db.warmUp = 0, 0
				w.pass(time.Minute)
				db.replicas = 1
				w.expectBetween("the recovery", w.untilServing(client), 0, 15*time.Second)
			})
		})
	}
}

func TestOneChangeInADependencyBuysOneRetry(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*world, *app){
		"endpoints":  func(_ *world, db *app) { db.replicas++ },
		"DNS answer": func(w *world, _ *app) { w.outside.ip = "192.0.2.2" },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.policy(`{workloads: {mode: Enforce, namespaceSelector: {}, thresholds: {retryAfter: 5m}}, probes: {allowedHosts: ["*.example.test"]}}`)
				db := w.database("db")
				client := w.clients(1, db, declaring("db, tcp://"+outsideAddress))[0]
				client.needs = []server{&outside{down: true}}
				w.pass(time.Minute)
				w.expect(client, v1alpha1.Deferred, model.ReasonBackOff, 1)
				change(w, db)
				w.pass(time.Minute)
				w.expect(client, v1alpha1.Deferred, model.ReasonBackOff, 2)
			})
		})
	}
}

func TestARollingUpdateJustBeforeSutureStartsIsNoReturn(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db, declaring("db"))[0]
		client.needs = []server{&outside{down: true}}
		w.pass(20 * time.Minute)
		db.replicas = 2
		w.pass(10 * time.Second)
		w.remove(db.pods[0])
		db.replicas = 1
		w.killSuture(10 * time.Second)
		w.pass(time.Minute)
		w.expect(client, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)
	})
}

func TestTheReturnOfADependencyThatSeemedOptionalBuysACanary(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, w.outside, withEnv("DB_HOST", "db"))[0]
		db.replicas = 0
		w.pass(70 * time.Second)
		client.needs = []server{db}
		w.pass(10 * time.Minute)
		w.expect(client, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)
		db.replicas = 1
		w.expectBetween("the recovery", w.untilServing(client), 0, 15*time.Second)
	})
}

func TestOneReturnIsOneCanaryThoughSutureRestarts(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy(allowProbes)
		client := w.clients(1, w.outside, declaring("tcp://"+outsideAddress))[0]
		client.needs = []server{&outside{down: true}}
		w.pass(10 * time.Minute)
		w.outside.down = true
		w.pass(time.Minute)
		w.outside.down = false
		for range 3 {
			w.pass(time.Minute)
			w.killSuture(5 * time.Second)
		}
		w.expect(client, v1alpha1.DegradedStabilized, model.ReasonLatched, 4)
	})
}

func TestTimingNeverSuggestsThatAServerNeedsItsOwnClient(t *testing.T) {
	t.Parallel()
	for entry, suggestions := range map[string]int{"": 1, "db": 0} {
		simulate(t, func(w *world) {
			db := w.database("db")
			client := w.clients(1, db, declaring(entry), func(a *app) { a.exposed = true })[0]
			client.pods[0].wedged = true
			w.pass(20 * time.Second)
			db.pods[0].wedged = true
			w.pass(time.Minute)
			if edges := w.record(db).Status.Dependencies; len(edges) != suggestions {
				t.Errorf("where its client declares %q, the server is said to need %+v", entry, edges)
			}
		})
	}
}

func TestAReturnThatWasStoredByAClockThatWasAheadHoldsNoClient(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db, declaring("db"))[0]
		w.scale(db, 0)
		w.pass(6 * time.Minute)
		w.killSuture(30 * time.Second)
		w.records[client.Subject].record.Status.Dependencies[0].ReturnedAt = model.Second(time.Now().Add(2 * time.Hour))
		w.scale(db, 1)
		w.pass(3 * time.Minute)
		w.expect(client, v1alpha1.Healthy, model.ReasonHealthy, 1)
	})
}
