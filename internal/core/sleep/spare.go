package sleep

import (
	"fmt"
	"slices"
	"strconv"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

// Whatever replaces an object's annotations wipes its saved state, as Argo CD's Replace does; and kubectl rollout undo may
// bring back an earlier night's. So the record has a spare of what the built-in way saves.

func (n *night) spares() map[string]v1alpha1.Spare {
	spares := map[string]v1alpha1.Spare{}
	for _, b := range n.beds {
		effect, watched := b.Effects[builtIn]
		switch {
		case b.bereft:
			spares[b.Digest] = n.Record.Spec.Spares[b.Digest]
		case !asleep(b.Sleeper) || !watched || len(effect.Changes) > 0:
		case b.Saved.Patched:
			spares[b.Digest] = v1alpha1.Spare{At: model.Second(b.Saved.At)}
		case b.Kind == model.KindCronJob:
			spares[b.Digest] = v1alpha1.Spare{At: model.Second(b.Saved.At), Replicas: 1}
		default:
			replicas, _ := strconv.ParseInt(b.Saved.Changes[0].From, 10, 32)
			spares[b.Digest] = v1alpha1.Spare{At: model.Second(b.Saved.At), Replicas: int32(replicas)}
		}
	}
	return spares
}

// mislaid is true of a watched object that is at rest by sleep's own write, and whose saved state is gone or older than its spare.
func (n *night) mislaid(s *model.Sleeper) bool {
	spare, was := n.Record.Spec.Spares[s.Digest]
	return was && s.Lulled && (!marked(s) || (asleep(s) && spare.At.After(s.Saved.At)))
}

// spareOf gives the saved state that an object's spare stands for, if there is one to go by.
func (n *night) spareOf(b *bed) *model.Saved {
	spare, change := n.Record.Spec.Spares[b.Digest], builtIns[b.Kind]
	if spare.Replicas <= 0 || !n.readable() {
		return nil
	}
	if change.From = fmt.Sprint(spare.Replicas); b.Kind == model.KindCronJob {
		change.From = "false"
	}
	state := &model.Saved{Kind: b.Kind, At: spare.At.Time, Changes: []v1alpha1.Change{change}}
	if len(b.schedules) > 0 { // one that wakes, if any does, so that nothing is left asleep by a guess
		state.SleepInfo = b.schedules[max(0, slices.IndexFunc(b.schedules, func(w *schedule) bool { return w.Timetable.Wakes() }))].Name
	}
	return state
}

// goBySpare puts the spare in the place of an earlier night's state.
func (n *night) goBySpare(b *bed) {
	if !b.bereft || b.Saved == nil {
		return
	}
	if state := n.spareOf(b); state != nil {
		b.Sleeper, b.bereft = new(*b.Sleeper), false
		b.Saved, b.Restore = state, field.Reverse(state.Changes)
	}
}

// tendBereft gives an object its saved state again.
func (n *night) tendBereft(b *bed) {
	if save := n.spareOf(b); save != nil {
		n.wish(b, model.ToAdopt, "spare", false, model.Edit{Save: save})
		return
	}
	n.remarksOn(b).stall(b.Short(), model.ReasonSavedLost, fmt.Sprintf(
		"Suture put it to sleep, and its annotation %s has been removed or set back. Wake it yourself.", v1alpha1.SavedAnnotation))
}
