package runbook

import (
	"cmp"
	"fmt"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

var outcomes = map[v1alpha1.RunPhase]model.Outcome{
	v1alpha1.RunSucceeded: model.Succeeded, v1alpha1.RunFailed: model.Failed, v1alpha1.RunObserved: model.Observed,
	v1alpha1.RunCancelled: model.Superseded, v1alpha1.RunSkipped: model.NotDone,
}

func journalled(j model.Journal, run *model.Run) bool {
	return slices.ContainsFunc(j, func(e model.Entry) bool { return len(e.Targets) > 0 && e.Targets[0].UID == run.UID })
}

func (t *turn) note(e model.Entry) {
	e.Revision = t.book.Revision()
	t.Journal = journal.Append(t.Journal, e, t.now)
	t.state = journal.Read(t.Journal, t.now)
}

// followUp brings the journal up to date with what has happened since it was written.
func (t *turn) followUp() {
	if t.state = journal.Read(t.Journal, t.now); t.book.Record.Unreadable != "" {
		return
	}
	if s := t.state; t.book.Spec != nil && s.Revision != t.book.Revision() && (s.Latched || s.FailedRuns > 0 || len(s.Setbacks) > 0) {
		t.note(model.Entry{Action: model.StepNewRevision, Outcome: model.Reset, Reason: model.ReasonNewRevision, Message: "The Runbook has been changed, and starts with a clean slate."})
	}
	const mostAtOnce = journal.MaxEntries / 4 // so that none is trimmed before its run is marked
	for i, noted := 0, 0; i < len(t.book.Runs) && noted < mostAtOnce; i++ {
		if run := &t.book.Runs[i]; run.Status.Phase.Ended() && !run.Status.Journalled {
			if noted++; !journalled(t.Journal, run) {
				t.noteEnd(run)
			}
		}
	}
	if s := t.state; t.book.Spec != nil && !s.Latched && s.FailedRuns >= int(*cmp.Or(t.book.Spec.FailuresToLatch, new(int32(policy.Defaults().FailuresToLatch)))) {
		t.note(model.Entry{
			Action: model.StepLatch, Outcome: model.Latched, Reason: model.ReasonLatched,
			Message: fmt.Sprintf("Failed runs in a row: %d. %s", s.FailedRuns, journal.LatchAdvice(t.book.Subject)),
		})
	}
	if t.book.Record.Override {
		t.note(model.Entry{Action: model.StepOverride, Outcome: model.Reset, Reason: model.ReasonOverridden, Message: "A person's override clears the latch, the count of failures and the cooldown."})
	}
}

func (t *turn) noteEnd(run *model.Run) {
	outcome := outcomes[run.Status.Phase]
	e := model.Entry{
		Action: model.StepRunRunbook, Outcome: outcome, Reason: model.Reason(run.Status.Reason), Ended: run.Status.EndedAt.UTC(),
		Message: "Run " + run.Name + ": " + run.Status.Message,
		Targets: []model.Target{{Placement: model.Placement{Name: run.Name, UID: run.UID}, Op: model.Create, Outcome: outcome}},
	}
	if run.Spec.Observe { // a person's trial is no failed repair, and starts no cooldown
		e.Outcome, e.Targets[0].Outcome = model.NotDone, model.NotDone
	}
	t.note(e)
}

// stand gives the Runbook's phase, and the one reason that is shown for it everywhere.
func (t *turn) stand() {
	s, current := t.state, cmp.Or(t.book.Current(), t.Start)
	failure, failed := t.failure(s)
	i := slices.IndexFunc(t.Verdicts, model.Verdict.Holds)
	switch latch := journal.Latch(t.book.Record, s); {
	case latch.Holds() && (t.book.Spec != nil || t.book.Record.Unreadable != ""):
		t.Phase, t.Word = v1alpha1.DegradedStabilized, latch
	case current != nil && current.Status.Phase == v1alpha1.RunAwaitingApproval && current.Status.Reason == string(model.ReasonAwaitingApproval):
		t.Phase, t.About, t.Word = v1alpha1.Deferred, current.Subject, model.Verdict{Reason: model.ReasonAwaitingApproval, Message: current.Status.Message}
	case failed: // which no later run may hide
		t.Phase, t.About = v1alpha1.Deferred, model.Subject{Kind: model.KindRun, Namespace: t.book.Namespace, Name: failure.Targets[0].Name}
		t.Word = model.Verdict{Reason: model.ReasonRunFailed, Message: fmt.Sprintf("%.800s To see each step: suture explain %s", failure.Message, t.About.Args())}
	case current != nil:
		t.Phase, t.About, t.Word = v1alpha1.Healing, current.Subject, model.Verdict{Reason: model.ReasonRunning, Message: "A run is under way. To follow it: suture explain " + current.Args()}
	case i >= 0:
		t.Phase, t.Word = v1alpha1.Deferred, t.Verdicts[i]
		t.Journal = journal.Defer(t.Journal, model.Entry{Action: model.StepRunRunbook, Revision: t.book.Revision(), Reason: t.Word.Reason, Message: t.Word.Message}, t.now)
	default:
		t.Phase, t.Word = v1alpha1.Healthy, model.Verdict{Reason: model.ReasonHealthy, Message: "Nothing calls for a run."}
		if s.Incident {
			t.note(t.resolution())
		}
	}
	for i := range t.book.Runs {
		if run := &t.book.Runs[i]; run.Subject == t.About {
			t.Summary = describe(run.Spec.Trigger)
		}
	}
}

// describe names no label of an alert but its name, as the words go to logs and chat rooms.
func describe(o v1alpha1.Occasion) string {
	switch o.Type {
	case v1alpha1.ByAlert:
		return model.Line(fmt.Sprintf("The alert %.100q called for a run.", o.Labels["alertname"]))
	case v1alpha1.ByFinding:
		return model.Line(fmt.Sprintf("%s was found sick, with the cause %s.", model.Subject{Kind: model.Kind(o.Labels["kind"]), Name: o.Labels["name"]}.Short(), o.Labels["cause"]))
	case v1alpha1.BySchedule:
		return "Its schedule called for a run."
	case v1alpha1.ByQuery:
		return "Its query met its condition."
	default:
		return "A person called for a run."
	}
}

// failure gives the entry of the latest run that a person is still needed for. Its trouble has passed if its firing
// ended after it did or, where there is none to say, if a later run has succeeded.
func (t *turn) failure(s journal.State) (e model.Entry, stands bool) {
	for _, e := range slices.Backward(s.Setbacks) {
		i := slices.IndexFunc(t.status.Firings, func(f v1alpha1.Firing) bool { return len(e.Targets) > 0 && f.Run == e.Targets[0].Name })
		switch {
		case len(e.Targets) == 0:
		case e.Reason == model.ReasonUndoFailed:
			stands = t.book.Spec != nil || t.now.Sub(e.Time) < policy.Retention
		case t.book.Spec == nil:
		case i >= 0 && t.status.Firings[i].EndedAt.IsZero():
			stands = true
		default:
			stands = s.FailedRuns > 0 && (i < 0 || !t.status.Firings[i].EndedAt.After(e.Ended))
		}
		if stands {
			return e, true
		}
	}
	return e, false
}

func (t *turn) resolution() model.Entry {
	e := model.Entry{Action: model.StepResolve, Outcome: model.Superseded, Reason: model.ReasonNoCall, Message: "Nothing calls for a run any more."}
	if t.Journal[len(t.Journal)-1].Outcome == model.Succeeded {
		e.Outcome, e.Reason, e.Message = model.Healed, model.ReasonHealed, "The run has done its work."
	}
	return e
}
