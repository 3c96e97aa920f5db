package simulation

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
)

// night is longer than anything that Suture remembers, and than the crashes that it keeps of a pod.
const night = 70 * time.Minute

func putToSleep(apps ...*app) {
	for _, a := range apps {
		a.saved, a.replicas, a.sleptOn = a.replicas, 0, a.generation
	}
}

func wake(apps ...*app) {
	for _, a := range apps {
		a.saved, a.replicas, a.woke = 0, a.saved, time.Now()
	}
}

// expectHealthyAs checks what `suture explain` would say of some apps, which need have no record.
func (w *world) expectHealthyAs(reason model.Reason, apps ...*app) {
	w.t.Helper()
	for _, a := range apps {
		plan := decide.Decide(w.suture.view.Snapshot(a.Subject))
		status := plan.Decisions[slices.IndexFunc(plan.Decisions, func(d model.Decision) bool { return d.Patient.Subject == a.Subject })].Status
		if status.Phase != v1alpha1.Healthy || status.Reason != string(reason) {
			w.t.Fatalf("%s is %s (%s), and should be Healthy (%s): %s", a, status.Phase, status.Reason, reason, status.Summary)
		}
	}
}

// quietly checks that Suture writes nothing in the course of a story, and so evicts, taints and tells nothing either.
func (w *world) quietly(story func()) {
	w.t.Helper()
	before := w.lastWrite
	if story(); !w.lastWrite.Equal(before) {
		w.t.Fatalf("Suture wrote %s ago, to %s: %+v", time.Since(w.lastWrite), w.lastWritten, w.recordOf(w.lastWritten).Status)
	}
}

func (w *world) expectNobodyCalled() {
	w.t.Helper()
	if i := slices.IndexFunc(w.suture.told, model.Reason.NeedsPerson); i >= 0 || len(w.outages()) > 0 {
		w.t.Errorf("there are %d shared outages, and Suture has told of %v", len(w.outages()), w.suture.told)
	}
}

var edges = map[string]func(*app){"declared": declaring("db"), "inferred": withEnv("DB_HOST", "db"), "unknown": func(*app) {}}

func TestClientsWaitOutTheNightInSilenceAndAreThenReleased(t *testing.T) {
	t.Parallel()
	for name, edge := range edges {
		for _, unprobed := range slices.Compact([]bool{false, name == "unknown"}) { // where the pods' past is all that there is to go by
			t.Run(fmt.Sprint(name, " unprobed=", unprobed), func(t *testing.T) {
				simulate(t, func(w *world) {
					db, cache := w.database("db"), w.database("cache")
					clients := w.clients(5, db, edge, func(a *app) { a.unprobed, a.warmUp = unprobed, 2*time.Second })
					w.quietly(func() {
						putToSleep(db, cache)
						w.pass(night)
						w.expectHealthyAs(model.ReasonDependencyAsleep, clients...)
						w.expectHealthyAs(model.ReasonAsleep, db)
						w.remove(clients[0].pods[0]) // as when its node is scaled away
						w.pass(5 * time.Minute)
						w.killSuture(time.Minute)
						w.pass(7 * time.Minute)
						w.expectHealthyAs(model.ReasonDependencyAsleep, clients...)
						db.warmUp = 40 * time.Second
						wake(db, cache)
						w.pass(30 * time.Second)
						w.expectHealthyAs(model.ReasonDependencyAsleep, clients...)
					})
					w.untilServing(db)
					w.expectBetween("the release", w.untilServing(clients...), 0, 40*time.Second)
					w.expectEvicted(clients, 1, len(clients))
					w.pass(90 * time.Second)
					w.expectHealthyAs(model.ReasonHealthy, clients...)
					w.expectNobodyCalled()
				})
			})
		}
	}
}

func TestAColdStartWhileTheDependencyWakesStillReleasesItsClients(t *testing.T) {
	t.Parallel()
	for name, edge := range edges {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				db := w.database("db")
				clients := w.clients(4, db, edge)
				w.quietly(func() {
					putToSleep(db)
					w.pass(20 * time.Minute)
					w.killSuture(10 * time.Second)
					db.warmUp = time.Minute
					wake(db)
					w.pass(50 * time.Second)
				})
				w.untilServing(db)
				w.expectBetween("the release", w.untilServing(clients...), 0, 20*time.Second)
				w.expectNobodyCalled()
			})
		})
	}
}

func TestAClientOfAClientThatWaitsWaitsToo(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		api := w.clients(1, db, declaring("db"), func(a *app) { a.exposed = true })[0]
		web := w.clients(1, api, declaring(api.Name+".shop"), func(a *app) { a.Namespace, a.manifest.Namespace = "front", "front" })[0]
		w.quietly(func() {
			putToSleep(db)
			w.pass(10 * time.Minute)
		})
		w.expectHealthyAs(model.ReasonDependencyAsleep, api, web)
		wake(db)
		w.expectBetween("the release", w.untilServing(api, web), 0, 30*time.Second)
	})
}

func TestAClientThatReconnectsHasNoIncidentInTheMorning(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db, declaring("db"), func(a *app) { a.goesStale = true })[0]
		w.quietly(func() {
			putToSleep(db)
			w.pass(10 * time.Minute)
			wake(db)
			w.pass(30 * time.Second)
			client.pods[0].wedged = false
			w.pass(2 * time.Minute)
		})
		putToSleep(db)
		w.pass(10 * time.Minute)
		wake(db)
		w.expectBetween("the repair of one that does not", w.untilEviction(client), 45*time.Second, 55*time.Second)
	})
}

func TestAKnownClientThatFallsOnlyLateInTheNightWaitsToo(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, w.outside, withEnv("DB_HOST", "db"))[0]
		w.quietly(func() {
			putToSleep(db)
			w.pass(10 * time.Minute)
			client.needs = []server{db}
			w.pass(10 * time.Minute)
		})
		wake(db)
		w.expectBetween("the release", w.untilServing(client), 0, 20*time.Second)
	})
}

func TestWhatHasNothingToDoWithTheSleepIsHealedAtNight(t *testing.T) {
	t.Parallel()
	for name, fall := range map[string]func(*pod){"wedged": func(p *pod) { p.wedged = true }, "crashing": func(p *pod) { p.crashing = true }} {
		for _, replicas := range []int{1, 2} {
			t.Run(fmt.Sprint(name, replicas), func(t *testing.T) {
				simulate(t, func(w *world) {
					db := w.database("db")
					gateway := w.clients(1, w.outside, func(a *app) { a.replicas, a.unprobed = replicas, name == "crashing" })[0]
					putToSleep(db)
					w.pass(5 * time.Minute)
					fall(gateway.pods[0])
					w.expectBetween("the repair", w.untilEviction(gateway), 10*time.Second, 50*time.Second)
					w.expectHealed(gateway)
				})
			})
		}
	}
}

func TestTroubleFromBeforeAnothersSleepGoesOn(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		gateway := w.clients(1, w.outside)[0]
		w.outside.down = true
		w.pass(70 * time.Second)
		putToSleep(db)
		w.pass(10 * time.Minute)
		w.expect(gateway, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)
	})
}

func TestADependencyThatDoesNotComeUpInTheMorningIsDown(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db, declaring("db"))[0]
		putToSleep(db)
		w.pass(10 * time.Minute)
		db.warmUp = time.Hour
		wake(db)
		w.quietly(func() { w.pass(295 * time.Second) })
		w.pass(20 * time.Second)
		w.expect(client, v1alpha1.Deferred, model.ReasonDependencyDown, 0)
		w.expectCause(db, v1alpha1.CauseUnknown, "db")
	})
}

func TestAnOutageThatRunsIntoTheNightEndsThere(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		client := w.clients(1, db, declaring("db, nowhere"))[0] // with a warning, which keeps a Healthy record in sight
		db.replicas = 0
		w.pass(2 * time.Minute)
		w.expect(client, v1alpha1.Deferred, model.ReasonDependencyDown, 0)
		db.replicas = 1
		w.pass(time.Second)
		putToSleep(db)
		w.pass(10 * time.Second)
		w.expect(client, v1alpha1.Healthy, model.ReasonDependencyAsleep, 0)
		w.quietly(func() { w.pass(20 * time.Minute) })
		wake(db)
		w.untilServing(client)
		w.expectHealed(client)
	})
}
