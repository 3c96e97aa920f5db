package window

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
)

func TestFencesAreOrderedByEpochAndThenByTerm(t *testing.T) {
	rising := []Fence{{}, {Epoch: 1, Term: 2}, {Epoch: 1, Term: 10}, {Epoch: 2, Term: 1}}
	for i, a := range rising {
		for j, b := range rising {
			if got := a.Compare(b); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s gives %d", a, b, got)
			}
		}
	}
}

func TestAWindowPermitsExactlyWhatItLists(t *testing.T) {
	for name, change := range map[string]func(*model.Action){
		"operation": func(a *model.Action) { a.Op = model.Delete },
		"namespace": func(a *model.Action) { a.Target.Namespace = "other" },
		"name":      func(a *model.Action) { a.Target.Name = "other" },
		"UID":       func(a *model.Action) { a.Target.UID = "other" },
		"dry run":   func(a *model.Action) { a.DryRun = true },
	} {
		other := evict
		change(&other)
		if sample().Permits(other, noon) {
			t.Errorf("it permits an action that differs in its %s", name)
		}
	}
}

func TestAWindowPermitsUntilItExpires(t *testing.T) {
	w := sample()
	if before, at := w.Permits(evict, w.Expires.Add(-1)), w.Permits(evict, w.Expires); !before || at {
		t.Errorf("just before its end: %t; at its end: %t", before, at)
	}
}

func TestEntriesBeyondTheLimitWait(t *testing.T) {
	actions := append(slices.Repeat([]model.Action{evict}, MaxEntries), taint)
	w := For(actions, make([]model.Hold, MaxEntries+1), noon, time.Second)
	if len(w.Actions) != MaxEntries || len(w.Holds) != MaxEntries || w.Permits(taint, noon) {
		t.Errorf("it lists %d actions and %d holds", len(w.Actions), len(w.Holds))
	}
}
