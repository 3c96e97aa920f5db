package simulation

import (
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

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
