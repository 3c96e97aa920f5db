package simulation

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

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
		w.rest()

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

func TestAProbeThatHangsDelaysNoOtherRepair(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy(allowProbes)
		web := w.deploy("shop", "web", 1)
		client := w.clients(1, w.outside, declaring("tcp://"+outsideAddress))[0]
		w.outside.down, w.outside.hangs = true, true
		web.wedgeAll()
		w.expectBetween("the other's repair", w.untilEviction(web), 45*time.Second, 47*time.Second)
		w.expectEvicted([]*app{client}, 0, 0)
	})
}
