package simulation

import (
	"cmp"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube/translate"
)

func goingStale(a *app) { a.goesStale = true }

func TestASleeperThatAClientLivesWithoutHidesNoRealOutage(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		mail, db := w.database("mail"), w.database("db")
		client := w.clients(1, db, declaring("db"), withEnv("MAIL_HOST", "mail"), goingStale)[0]
		putToSleep(mail)
		w.pass(2 * time.Minute)
		db.replicas = 0
		w.pass(2 * time.Minute)
		w.expect(client, v1alpha1.Deferred, model.ReasonDependencyDown, 0)
		db.replicas = 1
		w.expectBetween("the repair", w.untilEviction(client), 45*time.Second, 55*time.Second)
		w.expectHealed(client)
	})
}

func TestAnInferredSleeperHidesNoBadRelease(t *testing.T) {
	t.Parallel()
	for name, made := range map[string]int{"in the evening": 0, "in the night": 1} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				mail := w.database("mail")
				client := w.clients(1, w.outside, withEnv("MAIL_HOST", "mail"))[0]
				for step := range 2 {
					if step == made {
						w.release(client, true)
					} else {
						putToSleep(mail)
					}
					w.pass(2 * time.Minute)
				}
				w.expect(client, v1alpha1.Deferred, model.ReasonBadRelease, 0)
			})
		})
	}
}

func TestAClientIsRepairedThoughOnlyOneOfItsSleepersWakes(t *testing.T) {
	t.Parallel()
	for name, edge := range map[string]func(*app){"unknown": func(*app) {}, "inferred": withEnv("HOSTS", "db:5432,demo:80")} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				db, demo := w.database("db"), w.database("demo")
				client := w.clients(1, db, edge, goingStale, func(a *app) { a.replicas = 3 })[0]
				putToSleep(db, demo)
				w.pass(2 * time.Minute)
				w.expectHealthyAs(model.ReasonDependencyAsleep, client)
				wake(db)
				w.expectBetween("the repair", w.untilEviction(client), 5*time.Minute, 5*time.Minute+15*time.Second)
				w.untilServing(client)
				w.expectHealed(client)
				w.expectNobodyCalled()
			})
		})
	}
}

func TestAClientOfTheSleeperThatSleepsOnGetsOneTryAndWaitsAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		manner    func(*app)
		evictions int
	}{"crashing": {func(*app) {}, 0}, "stale": {goingStale, 1}} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				db, demo := w.database("db"), w.database("demo")
				client := w.clients(1, db, c.manner, func(a *app) { a.replicas = 2 })[0]
				putToSleep(db, demo)
				w.pass(2 * time.Minute)
				wake(demo)
				w.pass(20 * time.Minute)
				w.expectHealthyAs(model.ReasonDependencyAsleep, client)
				w.expectEvicted([]*app{client}, c.evictions, c.evictions)
				wake(db)
				w.untilServing(client)
				w.expectNobodyCalled()
			})
		})
	}
}

func TestAGuessAtASleeperThatNeverWakesLapses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		edge   func(*app)
		served time.Duration
	}{"unknown": {func(*app) {}, 0}, "lived without": {withEnv("DEMO_HOST", "demo"), 2 * time.Minute}} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				demo := w.database("demo")
				web := w.clients(1, w.outside, c.edge)[0]
				putToSleep(demo)
				w.pass(c.served)
				web.pods[0].wedged = true
				w.pass(time.Minute)
				time.Sleep(policy.LongestNight - 5*time.Minute - c.served) // in which nothing happens
				w.pass(time.Minute)
				w.expectHealthyAs(model.ReasonDependencyAsleep, web)
				w.expectBetween("the repair", w.untilEviction(web), 3*time.Minute, 3*time.Minute+10*time.Second)
			})
		})
	}
}

func TestARunbookDoesNotFireOnAClientThatWaitsForASleeper(t *testing.T) {
	t.Parallel()
	const spec = `
trigger: {finding: {cause: Dependency}}
target: {kind: ConfigMap, name: settings}
steps: [{name: fall-back, patch: [{path: /data/host, value: spare}]}]`
	book := &v1alpha1.Runbook{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "on-dependency"}}
	if err := yaml.UnmarshalStrict([]byte(spec), &book.Spec); err != nil {
		t.Fatal(err)
	}
	simulate(t, func(w *world) {
		firings := func() []v1alpha1.Firing {
			w.pass(time.Minute)
			s := w.suture.view.Snapshot()
			s.Runbooks = []model.Runbook{translate.Runbook(book)}
			return cmp.Or(decide.Decide(s).Runbooks[0].Status, &book.Status).Firings
		}
		db := w.database("db")
		w.clients(1, db, declaring("db"))
		putToSleep(db)
		if fired := firings(); len(fired) != 0 {
			t.Errorf("in the night, it has fired: %+v", fired)
		}
		db.saved = 0 // it is now merely scaled to zero
		w.send(db.events()...)
		if fired := firings(); len(fired) != 1 {
			t.Errorf("in an outage, its firings are %+v", fired)
		}
	})
}

func TestAWakeThatIsDatedAheadSupersedesNoAttempt(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 1)
		putToSleep(web)
		w.pass(time.Minute)
		wake(web)
		web.woke = time.Now().Add(2 * time.Hour)
		w.pass(6 * time.Minute)
		web.lifetime = 12 * time.Second
		w.pass(10 * time.Minute)
		w.expect(web, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)
	})
}
