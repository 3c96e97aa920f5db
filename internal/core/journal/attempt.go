package journal

import (
	"iter"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// byWeight orders the outcomes of an attempt's targets. The attempt has the first that any of them has.
var byWeight = []model.Outcome{
	model.Intended, model.Replacing, model.Failed, model.Premature, model.Succeeded, model.Superseded,
	model.Blocked, model.Observed, model.NotDone, model.RecoveredByItself,
}

func weightiest(targets []model.Target) model.Target {
	return slices.MinFunc(targets, func(a, b model.Target) int {
		return slices.Index(byWeight, a.Outcome) - slices.Index(byWeight, b.Outcome)
	})
}

func isAttempt(e *model.Entry) bool {
	acts := slices.Contains([]model.Step{model.StepRestartPod, model.StepCordonNode, model.StepCordonRack, model.StepLiftTaint}, e.Action)
	return acts && e.Outcome != model.Deferred && e.Outcome != model.Noted
}

func isOpen(e *model.Entry) bool {
	return e.Outcome == model.Intended || e.Outcome == model.Replacing
}

// isRebuff is true of an attempt that left every pod where it was.
func isRebuff(e *model.Entry) bool {
	return e.Outcome == model.Blocked || e.Outcome == model.Observed || e.Outcome == model.NotDone || e.Outcome == model.RecoveredByItself
}

// Rebuff is what counts of such an attempt.
type Rebuff struct {
	Outcome model.Outcome
	Reason  model.Reason
	Message string
	Ended   time.Time
}

func rebuffOf(e *model.Entry) Rebuff { return Rebuff{e.Outcome, e.Reason, e.Message, e.Ended} }

// removed is true of a target whose pod was taken away.
func removed(t model.Target) bool {
	return t.Op != model.SetTaint && slices.Contains([]model.Outcome{model.Replacing, model.Failed, model.Premature, model.Succeeded, model.Superseded}, t.Outcome)
}

// Attempts yields the attempts, judged or not, oldest first. They are the journal's own, and not to be changed.
func Attempts(j model.Journal) iter.Seq[*model.Entry] {
	return func(yield func(*model.Entry) bool) {
		for i := range j {
			if isAttempt(&j[i]) && !yield(&j[i]) {
				return
			}
		}
	}
}

// inFlight counts an attempt's replacements that have neither turned Ready nor failed.
func inFlight(attempt *model.Entry) int {
	n := 0
	for _, t := range attempt.Targets {
		if t.UnderWay() && !t.Ready {
			n++
		}
	}
	return n
}

// OpenAttempts gives copies, free to be changed, of the attempts that are not yet judged, oldest first.
func OpenAttempts(j model.Journal) []model.Entry {
	var open []model.Entry
	for i := range j {
		if isOpen(&j[i]) {
			e := j[i]
			e.Targets = slices.Clone(e.Targets)
			open = append(open, e)
		}
	}
	return open
}

// Amend puts a changed copy in the place of an open attempt, and closes it if every target is judged.
func Amend(j model.Journal, attempt model.Entry, now time.Time) model.Journal {
	i := slices.IndexFunc(j, func(e model.Entry) bool { return isOpen(&e) && e.ID == attempt.ID })
	j = slices.Clone(j)
	lead := weightiest(attempt.Targets)
	attempt.Outcome, attempt.Reason, attempt.Message = lead.Outcome, lead.Reason, lead.Message
	attempt.WindowEnd = stamp(attempt.WindowEnd)
	attempt.Targets = slices.Clone(attempt.Targets)
	if isOpen(&attempt) {
		j[i] = attempt
		return trim(j, now)
	}
	attempt.Ended = stamp(now)
	if before := Read(j[:i], now); attempt.Outcome == model.NotDone && before.Rebuff.Outcome == model.NotDone && before.Rebuffs >= policy.MaxNotDone {
		attempt.Reason = model.ReasonCannotAct
	}
	for t := range attempt.Targets {
		attempt.Targets[t].Reason, attempt.Targets[t].Message = "", ""
	}
	j[i] = attempt
	if i > 0 && repeats(attempt, j[i-1]) {
		held := Read(j, now).HeldUntil
		j[i-1] = fold(j[i-1], attempt.Message, now)
		j[i-1].HeldUntil = held
		j = slices.Delete(j, i, i+1)
	}
	return trim(j, now)
}

func repeats(attempt, previous model.Entry) bool {
	samePod := func(a, b model.Target) bool { return a.UID == b.UID && a.DryRun == b.DryRun }
	return isRebuff(&attempt) && attempt.Action == previous.Action && attempt.Outcome == previous.Outcome && attempt.Reason == previous.Reason &&
		slices.EqualFunc(attempt.Targets, previous.Targets, samePod)
}
