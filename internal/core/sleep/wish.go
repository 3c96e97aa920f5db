package sleep

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/saved"
)

// Wish is a Move that is due. Its Action's Wait holds while it is not yet time for it.
type Wish struct {
	model.Move
	Sleeper *model.Sleeper
	// Held is the gates' word. It is zero if they let it pass.
	Held model.Verdict
	// failure is that of the last try for the same end.
	failure model.Verdict
	tries   int
}

// rank puts first what others may wait for. A patched kind may be a database, and a CronJob may start a Job at once.
func (w *Wish) rank() int {
	ways := []model.Way{model.ToAdopt, model.ToWake, model.ToForget, model.ToSleep}
	kinds := []model.Kind{model.KindStatefulSet, model.KindDeployment, model.KindCronJob}
	return 4*slices.Index(ways, w.Way) + slices.Index(kinds, w.Target.Kind) + 1
}

const (
	firstRetry                                         = 5 * time.Second
	longestWakeRetry, longestSleepRetry, longestRepeat = time.Minute, 5 * time.Minute, 30 * time.Minute
)

var notYet = model.Verdict{Reason: model.ReasonNotLookedYet, Message: "Suture is about to look at it again."}

// tend says what is due of an object.
func (n *night) tend(b *bed) {
	switch {
	case b.Unreadable != "":
		n.remarksOn(b).stall(b.Short(), model.ReasonSavedUnreadable, fmt.Sprintf(
			"Its annotation %s cannot be read, as %s. Restore the object yourself, and then remove that.", v1alpha1.SavedAnnotation, b.Unreadable))
	case b.bereft:
		n.tendBereft(b)
	case b.Saved == nil:
		n.tendAwake(b)
	case !b.held():
		n.wake(b, model.ToWake)
	case !asleep(b.Sleeper):
		n.wake(b, model.ToForget)
		n.noteWoken(b)
		for _, w := range b.schedules { // or it would be put to sleep again
			if w.hasRested(b) && !w.storedAsRested(b) && n.readable() {
				b.wish.Wait = notYet
			}
		}
	}
}

func (n *night) wake(b *bed, way model.Way) {
	if !inSight(b.Sleeper) {
		if l := n.listings[b.target]; l.Unfit == "" && l.Unknown == "" {
			n.wish(b, way, b.Annotation, true, model.Edit{}).Wait = notYet
		}
		return
	}
	n.wish(b, way, b.Annotation, b.Saved.Patched, model.Edit{Changes: append(slices.Clip(b.Restore), saved.Drop(b.Annotation))})
}

// tendAwake lets a schedule that wakes go ahead of one that never does.
func (n *night) tendAwake(b *bed) {
	n.noteWoken(b)
	var by *schedule
	for _, w := range b.schedules {
		if w.calls(b) && (by == nil || (w.Timetable.Wakes() && !by.Timetable.Wakes())) {
			by = w
		}
	}
	if by == nil || !n.readable() {
		return
	}
	patch := by.patches[b.target]
	effect, known := b.Effects[patch]
	switch l := n.listings[b.target]; {
	case patch != builtIn && (l.Unfit != "" || l.Unknown != ""): // the schedule has a note of that
	case effect.Failure != "":
		by.stall(b.Short(), model.ReasonPatchFailed, "The patch does not apply to it: "+effect.Failure)
	default:
		save := &model.Saved{SleepInfo: by.Name, Kind: b.Kind, At: n.now, Patched: patch != builtIn}
		wish := n.wish(b, model.ToSleep, by.spellOf(), save.Patched, model.Edit{Changes: effect.Changes, Save: save})
		if len(effect.Changes) == 0 || !known || !n.onRecord(by, b, save) {
			wish.Wait = notYet
		}
	}
}

// noteWoken tells of an object that has been at rest in a spell, and is so no longer.
func (n *night) noteWoken(b *bed) {
	for _, w := range b.schedules {
		usual := !w.Timetable.Wakes() && b.Saved == nil // nothing but others ever wakes it
		if !usual && !b.lagging && w.rival == "" && !w.takingOver() && len(b.Effects[w.patches[b.target]].Changes) > 0 && w.hasRested(b) {
			w.warn(b.Short(), model.ReasonWokenByOthers, "Someone else has woken it, so it stays up until the next spell of sleep. If GitOps did, have that ignore the field.")
		}
	}
}

// wish backs off from the last try for the same end, whether that failed or someone has undone it.
func (n *night) wish(b *bed, way model.Way, of string, patched bool, edit model.Edit) *Wish {
	edit.Resource = b.Resource
	w := &Wish{Sleeper: b.Sleeper, Move: model.Move{Way: way, Of: of, Action: model.Action{
		For: n.Subject, Target: b.Ref, Op: model.Patch, Edit: &edit, Undo: edit.Save == nil,
	}}}
	if b.wish = w; patched {
		w.As = n.Namespace
	}
	if b.lagging || (n.awaiting && !w.Undo) {
		w.Wait = notYet
	}
	if b.try.Of != of || b.lagging {
		return w
	}
	w.failure, w.tries = b.try.Failure, b.try.Count
	longest := longestSleepRetry
	switch {
	case !w.failure.Holds() && way == model.ToAdopt:
		longest = longestWakeRetry
	case !w.failure.Holds():
		longest = longestRepeat
		w.failure = model.Verdict{Reason: model.ReasonNotDone, Message: "Someone has put its saved state back. If that is in a manifest, take the annotation " + v1alpha1.SavedAnnotation + " out."}
	case way != model.ToSleep:
		longest = longestWakeRetry
	}
	if until := b.try.At.Add(min(firstRetry<<min(w.tries-1, 10), longest)); n.now.Before(until) {
		w.Wait = model.Verdict{Reason: model.ReasonBackOff, Message: w.failure.Message, Until: until}
	}
	return w
}
