package sleep

import (
	"fmt"
	"slices"
	"strconv"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Whatever replaces an object's annotations wipes its saved state, as Argo CD's Replace does; and kubectl rollout undo may
// bring back an earlier night's. So the record has a spare of what the built-in way saves.

func (n *night) spares() map[string]v1alpha1.Spare {
	spares := map[string]v1alpha1.Spare{}
	for _, b := range n.beds {
		effect, watched := b.Effects[builtIn]
		switch {
		case b.bereft || n.outdated(b):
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

// outdated is true of a sleeping object whose saved state is older than its spare. The zero must still be sleep's own.
func (n *night) outdated(b *bed) bool {
	spare := n.Record.Spec.Spares[b.Digest]
	return b.Lulled && asleep(b.Sleeper) && !b.Saved.Patched && spare.Replicas > 0 && spare.At.After(b.Saved.At)
}

// spareChange is the one that put an object to sleep, as its spare has it.
func (n *night) spareChange(b *bed) v1alpha1.Change {
	change := builtIns[b.Kind]
	if change.From = fmt.Sprint(n.Record.Spec.Spares[b.Digest].Replicas); b.Kind == model.KindCronJob {
		change.From = "false"
	}
	return change
}

// tendBereft gives an object its saved state again.
func (n *night) tendBereft(b *bed) {
	spare := n.Record.Spec.Spares[b.Digest]
	if spare.Replicas <= 0 || !n.readable() {
		n.remarksOn(b).stall(b.Short(), model.ReasonSavedLost, fmt.Sprintf(
			"Suture put it to sleep, and its annotation %s has been removed. Wake it yourself.", v1alpha1.SavedAnnotation))
		return
	}
	save := &model.Saved{Kind: b.Kind, At: spare.At.Time, Changes: []v1alpha1.Change{n.spareChange(b)}}
	if len(b.schedules) > 0 { // one that wakes, if any does, so that nothing is left asleep by a guess
		save.SleepInfo = b.schedules[max(0, slices.IndexFunc(b.schedules, func(w *schedule) bool { return w.Timetable.Wakes() }))].Name
	}
	n.wish(b, model.ToAdopt, "spare", false, model.Edit{Save: save})
}
