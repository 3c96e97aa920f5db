package sleep

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// idleFor is how long a kind stays in the record with nothing asleep. A deposed leader's write has landed by then, and caches have seen it.
const idleFor = 30 * time.Second

// onRecord is true once the record says where to look for an object that is about to get a saved state.
func (n *night) onRecord(w *schedule, b *bed, save *model.Saved) bool {
	stored := n.Record.Spec
	return stored.Asleep && w.stored.Timetable == w.memory.Timetable && w.stored.Spell.Equal(&w.memory.Spell) &&
		(!save.Patched || slices.Contains(stored.Kinds, v1alpha1.PatchedKind{Target: b.target}))
}

func (w *schedule) storedAsRested(b *bed) bool {
	return w.stored.Spell.Equal(&w.memory.Spell) && !slices.ContainsFunc(w.restOf(b), func(hash string) bool { return !strings.Contains(w.stored.Rested, hash) })
}

// record gives what is to be remembered. It is not needed if there is nothing.
func (n *night) record() (spec v1alpha1.SleepRecordSpec, needed bool) {
	spec = v1alpha1.SleepRecordSpec{Format: v1alpha1.SleepRecordFormat, Kinds: n.kinds(), Spares: n.spares(), Notes: n.strays.notes()}
	for _, w := range n.schedules {
		if w.memory.Name != "" {
			spec.Schedules = append(spec.Schedules, w.remembered())
		}
	}
	spec.Asleep = len(spec.Kinds) > 0 || slices.ContainsFunc(n.beds, func(b *bed) bool { return marked(b.Sleeper) || b.lagging || b.wish != nil })
	return spec, spec.Asleep || len(spec.Schedules)+len(spec.Notes) > 0
}

func (n *night) kinds() (kinds []v1alpha1.PatchedKind) {
	busy := map[kubegreen.Target]bool{}
	for _, b := range n.beds {
		patched := (b.Saved != nil && b.Saved.Patched) || (b.wish != nil && b.wish.As != "")
		if _, watched := builtIns[b.Kind]; patched || (!watched && (marked(b.Sleeper) || b.lagging)) {
			busy[b.target] = true
		}
	}
	for target := range busy {
		kinds = append(kinds, v1alpha1.PatchedKind{Target: target})
	}
	for _, k := range n.Record.Spec.Kinds {
		switch {
		case busy[k.Target]:
		case !n.listings[k.Target].Listed:
			kinds = append(kinds, k)
		case k.IdleSince.IsZero() || n.Answers[model.TopicPatches].Asked.Sub(k.IdleSince.Time) < idleFor:
			kinds = append(kinds, v1alpha1.PatchedKind{Target: k.Target, IdleSince: model.Second(cmp.Or(k.IdleSince.Time, n.now))})
		}
	}
	slices.SortFunc(kinds, func(a, b v1alpha1.PatchedKind) int { return compareTargets(a.Target, b.Target) })
	return kinds
}
