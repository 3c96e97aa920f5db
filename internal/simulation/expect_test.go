package simulation

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// steady deploys an app, and lets it run until it is steady.
func (w *world) steady(name string, replicas int) *app {
	a := w.deploy("shop", name, replicas)
	w.pass(70 * time.Second)
	return a
}

// expect checks an app's record, and how many of its pods Suture has evicted in all.
func (w *world) expect(a *app, phase v1alpha1.Phase, reason model.Reason, evictions int) {
	w.t.Helper()
	status := w.record(a).Status
	if status.Phase != phase || status.Reason != string(reason) || len(w.evictions[a.Subject]) != evictions {
		w.t.Fatalf("%s is %s (%s) after %d evictions, and should be %s (%s) after %d",
			a, status.Phase, status.Reason, len(w.evictions[a.Subject]), phase, reason, evictions)
	}
}

func (w *world) expectOutcomes(a *app, outcome model.Outcome, n int) {
	w.t.Helper()
	j := w.record(a).Journal
	if found := slices.DeleteFunc(slices.Clone(j), func(e model.Entry) bool { return e.Outcome != outcome }); len(found) != n {
		w.t.Fatalf("the journal of %s should have %d entries that are %s: %+v", a, n, outcome, j)
	}
}

// waves gives the sizes of an app's attempts.
func (w *world) waves(a *app) []int { return wavesOf(w.evictions[a.Subject]) }

func wavesOf(times []time.Time) (sizes []int) {
	for i := range times {
		if i == 0 || !times[i].Equal(times[i-1]) {
			sizes = append(sizes, 0)
		}
		sizes[len(sizes)-1]++
	}
	return sizes
}

// passUntil lets time go by until a condition is met, and says how much did.
func (w *world) passUntil(what string, met func() bool) time.Duration {
	w.t.Helper()
	began := time.Now()
	for !met() {
		if w.pass(time.Second); time.Since(began) > 3*time.Hour {
			w.t.Fatalf("waited in vain for %s", what)
		}
	}
	return time.Since(began)
}

// untilEviction lets time go by until Suture next evicts a pod of the app.
func (w *world) untilEviction(a *app) time.Duration {
	w.t.Helper()
	before := len(w.evictions[a.Subject])
	return w.passUntil("an eviction", func() bool { return len(w.evictions[a.Subject]) > before })
}

func (w *world) expectBetween(what string, got, least, most time.Duration) {
	w.t.Helper()
	if got < least || got > most {
		w.t.Errorf("%s took %s, and should take from %s to %s", what, got, least, most)
	}
}

func (w *world) evictedSince(s model.Subject, since time.Time) int {
	return len(slices.DeleteFunc(slices.Clone(w.evictions[s]), since.After))
}
