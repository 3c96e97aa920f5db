package sleep

import (
	"maps"
	"slices"
	"strings"

	"suture.dev/suture/internal/core/model"
)

// hashes are a set of objects, as a record has it.
type hashes map[string]bool

func hashesOf(text string) hashes {
	set := hashes{}
	for hash := range slices.Chunk([]byte(text), digestLength) {
		set[string(hash)] = true
	}
	return set
}

func (set hashes) String() string { return strings.Join(slices.Sorted(maps.Keys(set)), "") }

// noteRest remembers that an object has been at rest in each schedule's spell, or forgets it where Suture itself is to wake it.
func (n *night) noteRest(b *bed) {
	for _, w := range n.schedules {
		if w.Timetable != nil && !w.Timetable.Wakes() {
			w.noteLent(b)
		}
		if !w.sleeping() {
			continue
		}
		effect, known := b.Effects[w.patches[b.target]]
		_, kubeGreens := w.legacy.Originals[b.Subject]
		switch {
		case !slices.Contains(b.schedules, w) || b.overridden() || (b.Saved != nil && !b.held() && w.Timetable.Wakes()):
			delete(w.rested, w.restOf(b))
		case b.lagging && b.try.Way != model.ToSleep: // it is being woken, so its rest is over
		case asleep(b.Sleeper), b.Saved != nil && !b.Saved.At.Before(w.due.Spell),
			!marked(b.Sleeper) && known && len(effect.Changes) == 0 && effect.Failure == "",
			b.try.Of == w.spellOf() && !b.try.Failure.Holds(),
			kubeGreens && !w.legacy.At.Add(kubeGreenEarly).Before(w.due.Spell) && w.takingOver():
			w.rested[w.restOf(b)] = true
		}
	}
}

// noteLent has an override's end put back to sleep only what the override woke.
func (w *schedule) noteLent(b *bed) {
	switch {
	case !slices.Contains(b.schedules, w):
	case b.overridden():
		if w.wasLent[b.Digest] || (asleep(b.Sleeper) && b.Saved.SleepInfo == w.Name) {
			w.lent[b.Digest] = true
			delete(w.rested, w.restOf(b))
		}
	case w.wasLent[b.Digest] && w.sleeping() && !w.due.Paused && (b.lagging || (!marked(b.Sleeper) && !w.rested[w.restOf(b)])):
		w.lent[b.Digest] = true
	}
}

// calls is true if the schedule would put an awake object to sleep now.
func (w *schedule) calls(b *bed) bool {
	if !w.sleeping() || w.due.Paused || w.rival != "" || w.takingOver() || b.overridden() || w.rested[w.restOf(b)] {
		return false
	}
	return w.Timetable.Wakes() || w.lent[b.Digest] || (!w.memory.Done && b.Created.Before(w.due.Spell))
}

// closeFiring ends that of a schedule which never wakes, once nothing is left of it that will soon be done. Otherwise a pause's
// end, or a change of labels, would put workloads to sleep for good in the middle of a day.
func (n *night) closeFiring(w *schedule) {
	if w.Timetable == nil || w.Timetable.Wakes() || w.memory.Spell.IsZero() || w.takingOver() || !n.countedAll(w) {
		return
	}
	w.memory.Done = w.memory.Done || !slices.ContainsFunc(w.selected, func(b *bed) bool {
		if b.wish == nil || b.wish.Way == model.ToWake {
			return b.lagging && b.try.Way == model.ToForget
		}
		return !slices.Contains([]model.Reason{model.ReasonPaused, model.ReasonMaintenance, model.ReasonProtected}, b.wish.Held.Reason)
	})
}
