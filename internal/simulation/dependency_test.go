package simulation

import (
	"fmt"
	"slices"
	"strings"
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

func TestAChainHealsFromItsRootOutward(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		api := w.clients(1, db, declaring("db"), func(a *app) { a.exposed, a.warmUp = true, 20*time.Second })[0]
		web := w.clients(1, api, declaring(api.Name))[0]
		db.replicas = 0
		w.pass(6 * time.Minute)
		w.expectCause(web, v1alpha1.CauseDependency, api.Name)
		db.replicas = 1
		w.untilServing(api)
		w.expectEvicted([]*app{web}, 0, 0)
		w.expectBetween("web's release", w.untilServing(web), 3*time.Second, 7*time.Second)
		w.expectHealed(api, web)
	})
}

func TestACycleGetsOneCanary(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		a, b := w.database("a"), w.database("b")
		declaring("b")(a)
		declaring("a")(b)
		w.pass(70 * time.Second)
		w.deploy("shop", "a-idle", 0).manifest.Spec.Template.Labels["app"] = "a"
		a.pods[0].crashing, b.pods[0].crashing = true, true
		w.passUntil("a canary", func() bool { return w.evicted(a, b) > 0 })
		w.expectEvicted([]*app{a, b}, 1, 1)
		w.expectBetween("the cycle's recovery", w.untilServing(a, b), 0, time.Minute)
		w.expectHealed(a, b)
	})
}

func TestACycleThatWaitsForSomethingElseGetsNoCanary(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db, a, b := w.database("db"), w.database("a"), w.database("b")
		declaring("b, db")(a)
		declaring("a")(b)
		w.pass(70 * time.Second)
		a.needs, b.needs, db.replicas = []server{db}, []server{a}, 0
		w.pass(6 * time.Minute)
		w.expectEvicted([]*app{a, b}, 0, 0)
		db.replicas = 1
		w.expectBetween("the recovery", w.untilServing(a, b), 0, time.Minute)
	})
}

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

func TestAnOptionalServiceThatHasLongBeenDownExplainsNothing(t *testing.T) {
	t.Parallel()
	for name, restarts := range map[string]bool{"watching": false, "after a restart": true} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				flags, web, lone := w.database("flags"), w.deploy("shop", "web", 3), w.deploy("shop", "lone", 1)
				withEnv("FLAGS_URL", "http://flags")(web)
				withEnv("FLAGS_URL", "http://flags")(lone)
				w.pass(70 * time.Second)
				flags.replicas = 0
				w.pass(20 * time.Minute)
				web.pods[0].wedged, lone.lifetime = true, 12*time.Second
				if w.pass(20 * time.Second); restarts {
					w.killSuture(time.Second)
				}
				w.pass(10 * time.Second)
				w.expectCause(web, v1alpha1.CausePod, "")
				w.pass(10 * time.Minute)
				w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 1)
				w.expect(lone, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)

				w.release(web, true)
				w.pass(time.Minute)
				w.expectCause(web, v1alpha1.CauseRelease, "")
			})
		})
	}
}

func TestAMinusRemovesAnInferredEdge(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db, withEnv("DB_HOST", "db"), declaring("-db"))[0]
		db.replicas = 0
		w.pass(5 * time.Minute)
		w.expectCause(client, v1alpha1.CauseUnknown, client.Name)
		if edges := w.record(client).Status.Dependencies; len(edges) > 0 {
			t.Errorf("its dependencies are %v", edges)
		}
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

func TestAnAddressIsProbedOnlyIfThePolicyAllows(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		client := w.clients(1, w.outside, declaring("tcp://"+outsideAddress))[0]
		w.outside.down = true
		w.pass(8 * time.Second)
		if asked := w.suture.view.Addresses(); len(asked) > 0 || !strings.Contains(fmt.Sprint(w.record(client).Status.Warnings), "allowedHosts") {
			t.Errorf("it asks to probe %v, and warns of %v", asked, w.record(client).Status.Warnings)
		}
		w.policy(allowProbes)
		w.pass(6 * time.Minute)
		w.expect(client, v1alpha1.Deferred, model.ReasonDependencyDown, 0)

		w.killSuture(20 * time.Second) // and so misses the return
		w.outside.down = false
		w.expectBetween("the release", w.untilServing(client), 0, 30*time.Second)
		w.expectHealed(client)
		if asked := w.suture.view.Addresses(); len(asked) > 0 {
			t.Errorf("it still asks to probe %v", asked)
		}
	})
}

func TestABadEntryIsReportedAndStopsNoHealing(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db, declaring("bd, db, not_a_name"))[0]
		w.expect(client, v1alpha1.Healthy, model.ReasonHealthy, 0)
		if warnings := w.record(client).Status.Warnings; len(warnings) != 2 {
			t.Errorf("the warnings are %q", warnings)
		}
		client.wedgeAll()
		w.pass(3 * time.Minute)
		w.expect(client, v1alpha1.Healthy, model.ReasonHealthy, 1)
		w.pass(6 * time.Minute)
		w.checkAtRest()

		declaring("db")(client)
		w.pass(10 * time.Second)
		if warnings := w.record(client).Status.Warnings; len(warnings) != 0 {
			t.Errorf("the warnings are still %q", warnings)
		}
	})
}

func TestAPodWhoseConfigMapIsGoneIsNotTradedForOneThatCannotStart(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.deploy("shop", "web", 1)
		withEnvFrom("settings")(web)
		w.pass(70 * time.Second)
		web.wedgeAll()
		w.pass(5 * time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonNoCure, 0)
		w.expectCause(web, v1alpha1.CauseConfig, "settings")
		w.configMaps["settings"] = nil
		w.expectBetween("the repair", w.untilEviction(web), 0, 10*time.Second)
	})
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

func TestABadReleaseInACycleIsABadRelease(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		a, b := w.database("a"), w.database("b")
		withEnv("B_URL", "http://b")(a)
		withEnv("A_URL", "http://a")(b)
		w.pass(70 * time.Second)
		b.needs = []server{a}
		w.release(a, true)
		w.pass(10 * time.Minute)
		w.expect(a, v1alpha1.Deferred, model.ReasonBadRelease, 0)
		w.expect(b, v1alpha1.Deferred, model.ReasonDependencyDown, 0)
	})
}

func TestAServerThatIsUpOnlyBetweenCrashesHasOneLongOutage(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db, web := w.database("db"), w.deploy("shop", "web", 1)
		withEnv("DB_HOST", "db")(web)
		db.template, db.unprobed = excluded, true
		client := w.clients(1, db, declaring("db"))[0]
		db.warmUp, db.lifetime = 6*time.Second, 5*time.Second
		w.pass(30 * time.Minute)
		w.expectEvicted([]*app{client}, 0, 1)

		w.passUntil("a restart", func() bool { return db.readyPods() > 0 })
		w.pass(10 * time.Second)
		web.wedgeAll()
		w.expectBetween("the repair of one that lives without it", w.untilEviction(web), 45*time.Second, 47*time.Second)

		db.lifetime = 0
		w.untilServing(db)
		w.expectBetween("the release", w.untilServing(client), 0, 20*time.Second)
	})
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
