package simulation

import (
	"math/rand/v2"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// faults are what may happen to an app, people included.
var faults = []struct {
	name   string
	strike func(*world, *app, *rand.Rand)
}{
	{"a pod wedges", func(_ *world, a *app, dice *rand.Rand) { pick(dice, a.pods).wedged = true }},
	{"a pod crash-loops", func(_ *world, a *app, dice *rand.Rand) { pick(dice, a.pods).crashing = true }},
	{"a pod recovers", func(_ *world, a *app, dice *rand.Rand) { pick(dice, a.pods).wedged = false }},
	{"every pod wedges", func(_ *world, a *app, _ *rand.Rand) { a.wedgeAll() }},
	{"pods die young", func(_ *world, a *app, dice *rand.Rand) { a.lifetime = seconds(dice, 1, 50) }},
	{"pods live again", func(_ *world, a *app, _ *rand.Rand) { a.lifetime = 0 }},
	{"a release", func(w *world, a *app, dice *rand.Rand) { w.release(a, dice.IntN(2) == 0) }},
	{"it is scaled", func(_ *world, a *app, dice *rand.Rand) { a.replicas = 1 + dice.IntN(8) }},
	{"a person deletes a pod", func(w *world, a *app, dice *rand.Rand) { w.remove(pick(dice, a.pods)) }},
	{"the database goes down or comes back", func(w *world, _ *app, _ *rand.Rand) { w.apps[0].replicas = 1 - w.apps[0].replicas }},
	{"the outside database goes down or comes back", func(w *world, _ *app, _ *rand.Rand) { w.outside.down = !w.outside.down }},
	{"a person overrides", func(w *world, a *app, _ *rand.Rand) { w.override(a.Subject) }},
	{"a person pauses or resumes", func(w *world, _ *app, dice *rand.Rand) { w.pause(dice.IntN(3) == 0) }},
	{"Suture is killed", func(w *world, _ *app, _ *rand.Rand) { w.killSuture(w.downtime()) }},
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }

func seconds(dice *rand.Rand, least, most int) time.Duration {
	return time.Duration(least+dice.IntN(most-least+1)) * time.Second
}

func (a *app) wedgeAll() {
	for _, p := range a.pods {
		p.wedged = true
	}
}

func (w *world) release(a *app, broken bool) {
	a.generation++
	a.rolledOut, a.broken[a.revision()] = false, broken
	delete(w.latched, a.Subject)
}

func (w *world) override(subject model.Subject) {
	if w.records[subject] != nil {
		delete(w.latched, subject)
		w.edit(subject, func(h client.Object) { h.GetAnnotations()[v1alpha1.OverrideAnnotation] = "true" })
	}
}

func (w *world) pause(paused bool) {
	d := translate.Pause(&v1alpha1.Pause{})
	d.Subject = model.Subject{Kind: model.KindPause, Name: "cluster"}
	if paused {
		w.direct("pause", d)
		return
	}
	delete(w.directives, "pause")
	w.send(topology.DirectiveGone{Subject: d.Subject})
}

func (w *world) paused() bool {
	_, paused := w.directives["pause"]
	return paused
}
