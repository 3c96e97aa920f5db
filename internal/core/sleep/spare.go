package sleep

import (
	"fmt"
	"slices"
	"strconv"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Whatever replaces an object's annotations wipes its saved state, as kubectl rollout undo and Argo CD's Replace do.
// So the record has a spare of what the built-in way saves. It is used only while the field manager shows that the zero is still sleep's.

func (n *night) spares() map[string]int32 {
	spares := map[string]int32{}
	for _, b := range n.beds {
		switch count, kept := n.Record.Spec.Spares[b.Digest]; {
		case b.Bereft && kept:
			spares[b.Digest] = count
		case !asleep(b.Sleeper) || b.Saved.Patched:
		case b.Kind == model.KindCronJob:
			spares[b.Digest] = 1
		default:
			replicas, _ := strconv.ParseInt(b.Saved.Changes[0].From, 10, 32)
			spares[b.Digest] = int32(replicas)
		}
	}
	return spares
}

// tendBereft gives an object its saved state again.
func (n *night) tendBereft(b *bed) {
	count := n.Record.Spec.Spares[b.Digest]
	if count <= 0 || !n.readable() {
		n.remarksOn(b).stall(b.Short(), model.ReasonSavedLost, fmt.Sprintf(
			"Suture put it to sleep, and its annotation %s has been removed. Wake it yourself.", v1alpha1.SavedAnnotation))
		return
	}
	change := builtIns[b.Kind]
	if change.From = fmt.Sprint(count); b.Kind == model.KindCronJob {
		change.From = "false"
	}
	save := &model.Saved{Kind: b.Kind, At: n.now, Changes: []v1alpha1.Change{change}}
	if len(b.schedules) > 0 { // any that wakes would hold it in its turn, unless it is paused
		save.SleepInfo = b.schedules[max(0, slices.IndexFunc(b.schedules, func(w *schedule) bool { return w.Timetable.Wakes() }))].Name
	}
	n.wish(b, model.ToAdopt, "spare", false, model.Edit{Save: save})
}
