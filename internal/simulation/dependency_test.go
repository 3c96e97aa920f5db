package simulation

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const allowProbes = `{workloads: {mode: Enforce, namespaceSelector: {}}, probes: {allowedHosts: ["*.example.test"]}}`

func TestClientsAreHeldWhileTheirDatabaseIsDownAndThenReleased(t *testing.T) {
	t.Parallel()
	for name, naming := range map[string]func(*world) func(*app){
		"annotation": func(*world) func(*app) { return declaring("db") },
		"env":        func(*world) func(*app) { return withEnv("DATABASE_URL", "postgres://app:pw@db:5432/orders") },
		"envFrom": func(w *world) func(*app) {
			w.configMaps["settings"] = map[string]string{"DB_HOST": "db"}
			return withEnvFrom("settings")
		},
		"policy": func(w *world) func(*app) {
			w.policy("workloads: {mode: Enforce, namespaceSelector: {}, dependsOn: [db]}")
			return func(*app) {}
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				db := w.database("db")
				clients := w.clients(7, db, naming(w))
				db.replicas = 0
				w.pass(6 * time.Minute)
				for _, a := range clients {
					w.expect(a, v1alpha1.Deferred, model.ReasonDependencyDown, 0)
					w.expectCause(a, v1alpha1.CauseDependency, "db")
				}
				if len(w.outages()) > 0 {
					t.Error("a known cause made a shared outage")
				}

				db.replicas = 1
				w.untilServing(db)
				w.pass(2 * time.Second)
				w.expectEvicted(clients, 0, 0)
				w.expectBetween("the release", w.untilServing(clients...), 0, 13*time.Second)
				if waves := w.cohortWaves(clients); !slices.Equal(waves, []int{1, 2, 4}) {
					t.Errorf("the waves were %v", waves)
				}
				w.expectHealed(clients...)
			})
		})
	}
}

// However long the outage, and so wherever in their back-off it leaves the clients.
func TestTheReleaseIsQuickAfterAnOutageOfAnyLength(t *testing.T) {
	t.Parallel()
	for length := 20 * time.Second; length < 7*time.Minute; length += 37 * time.Second {
		simulate(t, func(w *world) {
			db := w.database("db")
			clients := w.clients(6, db, declaring("db"), func(a *app) { a.lateness = time.Duration(len(w.apps)*2) * time.Second })
			db.replicas = 0
			w.pass(length)
			db.replicas = 1
			w.untilServing(db)
			w.expectBetween(fmt.Sprint("the release after ", length), w.untilServing(clients...), 0, 20*time.Second)
		})
	}
}

func TestAPodThatIsAboutToRetryIsLeftToTheKubelet(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db, declaring("db"))[0]
		db.replicas = 0
		w.pass(4 * time.Minute)
		w.pass(time.Until(client.pods[0].retryAt) - 10*time.Second)
		db.replicas = 1
		w.untilServing(client)
		w.expectHealed(client)
		w.expectEvicted([]*app{client}, 0, 0)
	})
}

func TestAWorkloadsPodsAreReleasedAsTheyTurnReadyWithinItsBudget(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		web := w.clients(1, db, declaring("db"), func(a *app) { a.replicas = 12 })[0]
		db.replicas = 0
		w.pass(6 * time.Minute)
		db.replicas = 1
		w.expectBetween("the release", w.untilServing(web), 0, 20*time.Second)
		if waves := w.waves(web); !slices.Equal(waves, []int{1, 2, 4, 5}) {
			t.Errorf("the waves were %v", waves)
		}
		w.expectHealed(web)
		w.expectOutcomes(web, model.Succeeded, 4)
	})
}

func TestClientsWithStaleConnectionsTurnSickInTheirOwnRight(t *testing.T) {
	t.Parallel()
	for _, n := range []int{1, 6} {
		simulate(t, func(w *world) {
			db := w.database("db")
			clients := w.clients(n, db, declaring("db"), func(a *app) { a.goesStale = true })
			db.replicas = 0
			w.pass(3 * time.Minute)
			db.replicas = 1
			w.untilServing(db)
			w.expectBetween("the canary", w.passUntil("a canary", func() bool { return w.evicted(clients...) > 0 }), 47*time.Second, 50*time.Second)
			w.expectEvicted(clients, 1, 1)
			w.expectBetween("the release", w.untilServing(clients...), 0, 20*time.Second)
			w.expectHealed(clients...)
		})
	}
}

func TestAFirstStartInMidOutageHealsAsIfItHadWatched(t *testing.T) {
	t.Parallel()
	for name, adjust := range map[string]func(*app){"probed": func(*app) {}, "unprobed": func(a *app) { a.unprobed = true }} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.restartAt = time.Now().Add(20 * time.Minute)
				db := w.database("db")
				clients := w.clients(4, db, withEnv("DB_HOST", "db"), adjust, func(a *app) { a.lateness = 14 * time.Second })
				db.replicas = 0
				w.pass(20 * time.Minute)
				w.expectCause(clients[0], v1alpha1.CauseDependency, "db")
				w.expectEvicted(clients, 0, 0)
				db.replicas = 1
				w.expectBetween("the release", w.untilServing(clients...), 0, 22*time.Second)
				w.expectHealed(clients...)
			})
		})
	}
}

func TestWhereverSutureCrashesClientsAreReleasedOnceEach(t *testing.T) {
	t.Parallel()
	eachCrash(t, func(w *world) {
		db := w.database("db")
		clients := w.clients(2, db, declaring("db"))
		db.replicas = 0
		w.pass(3 * time.Minute)
		db.replicas = 1
		w.expectBetween("the release", w.untilServing(clients...), 0, 35*time.Second)
		w.expectHealed(clients...)
		w.expectEvicted(clients, 2, 2)
	})
}

func TestAnOutageSoonAfterAnotherIsReleasedAsQuickly(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		clients := w.clients(3, db, declaring("db"))
		for range 3 {
			db.replicas = 0
			w.pass(3 * time.Minute)
			db.replicas = 1
			w.expectBetween("the release", w.untilServing(clients...), 0, 15*time.Second)
			w.pass(70 * time.Second)
			db.replicas = 0
			w.pass(time.Second)
			db.replicas = 1
			w.pass(40 * time.Second)
		}
	})
}

func TestAClientThatDiesOfSomethingElseSlowsNobodysRelease(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		clients := w.clients(5, db, declaring("db"))
		clients[0].needs, clients[0].lifetime = nil, 40*time.Second
		db.replicas = 0
		w.pass(6 * time.Minute)
		db.replicas = 1
		w.expectBetween("the release", w.untilServing(clients[1:]...), 0, 20*time.Second)
	})
}
