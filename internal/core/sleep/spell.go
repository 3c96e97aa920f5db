package sleep

import (
	"maps"
	"slices"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/saved"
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

// restOf gives an object's hashes among the rested. One covers the patch, as what is at rest under one may not be under the next.
// The other does not, so that it can be forgotten once the patch has gone.
func (w *schedule) restOf(b *bed) []string {
	if patch := w.patches[b.target]; patch != builtIn {
		return []string{digest(b.Digest + patch), digest(b.Digest)}
	}
	return []string{b.Digest}
}

func (w *schedule) hasRested(b *bed) bool {
	return !slices.ContainsFunc(w.restOf(b), func(hash string) bool { return !w.rested[hash] })
}

func (w *schedule) forgetRest(b *bed) {
	if len(w.rested) > 0 {
		delete(w.rested, b.Digest)
		delete(w.rested, digest(b.Digest))
	}
}

// noteRest remembers that an object has been at rest in each schedule's spell, or forgets it where Suture itself is to wake it.
func (n *night) noteRest(b *bed) {
	for _, w := range n.schedules {
		if w.Timetable != nil && !w.Timetable.Wakes() {
			n.noteLent(w, b)
		}
		if !w.sleeping() {
			continue
		}
		effect, known := b.Effects[w.patches[b.target]]
		_, kubeGreens := w.legacy.Originals[b.Subject]
		switch {
		case !slices.Contains(b.schedules, w) || b.overridden() || (b.Saved != nil && !b.held() && w.Timetable.Wakes()):
			w.forgetRest(b)
		case b.lagging && b.try.Way != model.ToSleep: // it is being woken, so its rest is over
		case asleep(b.Sleeper), b.Saved != nil && !b.Saved.At.Before(w.due.Spell),
			!marked(b.Sleeper) && known && len(effect.Changes) == 0 && effect.Failure == "",
			b.try.Of == w.spellOf() && !b.try.Failure.Holds(),
			kubeGreens && !w.legacy.At.Add(kubeGreenEarly).Before(w.due.Spell) && w.takingOver():
			for _, hash := range w.restOf(b) {
				w.rested[hash] = true
			}
		case b.woken() && w.Timetable.Wakes(): // and the record may not have been written since
			w.forgetRest(b)
		}
	}
}

// noteLent has an override's end put back to sleep only what the override woke.
func (n *night) noteLent(w *schedule, b *bed) {
	switch {
	case !slices.Contains(b.schedules, w):
	case b.overridden():
		if w.wasLent[b.Digest] || (asleep(b.Sleeper) && b.Saved.SleepInfo == w.Name) || n.justWoke(w, b) {
			w.lent[b.Digest] = true
			w.forgetRest(b)
		}
	case w.wasLent[b.Digest] && w.sleeping() && !w.due.Paused && (b.lagging || (!marked(b.Sleeper) && !w.hasRested(b))):
		w.lent[b.Digest] = true
	}
}

// justWoke is true of a schedule's sleeper that has been woken since the record was last written, as a wake waits for no record.
func (n *night) justWoke(w *schedule, b *bed) bool {
	if _, was := n.Record.Spec.Spares[b.Digest]; !was || !b.woken() {
		return false
	}
	state, err := saved.Decode(b.try.Of)
	return err == nil && state.SleepInfo == w.Name
}

// calls is true if the schedule would put an awake object to sleep now.
func (w *schedule) calls(b *bed) bool {
	if !w.sleeping() || w.due.Paused || w.rival != "" || w.takingOver() || b.overridden() || w.hasRested(b) {
		return false
	}
	return w.Timetable.Wakes() || w.lent[b.Digest] || (!w.memory.Done && b.Created.Before(w.due.Spell))
}

// firingPatience is how long a failure keeps open the firing of a schedule that never wakes.
const firingPatience = time.Hour

// closeFiring ends that of a schedule which never wakes, once nothing is left of it that will soon be done. Otherwise a pause's
// end, a change of labels or a Role that is granted would put workloads to sleep for good in the middle of a day.
func (n *night) closeFiring(w *schedule) {
	if w.Timetable == nil || w.Timetable.Wakes() || w.memory.Spell.IsZero() || w.takingOver() || n.awaiting {
		return
	}
	patient, passedOver, pending := n.now.Sub(w.memory.Spell.Time) < firingPatience, w.due.Paused || w.due.Overridden, false
	for _, b := range w.selected {
		switch wish := b.wish; {
		case wish == nil || wish.Way == model.ToWake:
			pending = pending || (b.lagging && b.try.Way == model.ToForget)
		case wish.Held.Reason == model.ReasonPaused, wish.Held.Reason == model.ReasonMaintenance:
			passedOver = true
		case wish.Held.Reason != model.ReasonProtected:
			pending = pending || patient || wish.tries < policy.MaxNotDone
		}
	}
	w.memory.Done = w.memory.Done || (!pending && (passedOver || !patient || n.countedAll(w)))
}
