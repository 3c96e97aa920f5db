package runbook

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/expr"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// run is one run's turn. Its status begins as a copy of the stored one.
type run struct {
	*turn
	model.Run
}

// advance takes the current run as far as it can go with one write.
func (t *turn) advance(stored *model.Run) {
	if stored.Status.Format > v1alpha1.RunFormat { // a later release's, which is left for that to finish
		return
	}
	t.revise(stored, func(r *run) {
		switch {
		case !r.Status.Phase.Started():
			r.start()
		case r.Status.Procedure == nil:
			r.finish(v1alpha1.RunFailed, model.ReasonUndoFailed, "Its status has lost the Runbook's steps, so it can neither go on nor undo them.")
		case r.Step() != nil:
			r.work(r.Step())
		}
		for r.Status.Phase.Started() && r.Step() == nil {
			r.next()
		}
	})
}

// queue is the turn of a run that waits behind the current one.
func (t *turn) queue(stored, current *model.Run) {
	t.revise(stored, func(r *run) {
		if !r.Status.Phase.Started() && !r.calledOff() {
			r.say(v1alpha1.RunPending, model.ReasonRunning, "It waits for run %s to end.", current.Name)
		}
	})
}

func (t *turn) revise(stored *model.Run, change func(*run)) {
	r := &run{t, *stored}
	s := &r.Status
	*s = *stored.Status.DeepCopy()
	if change(r); s.Phase == "" {
		return
	}
	s.Format, s.ObservedGeneration = v1alpha1.RunFormat, r.Generation
	stalled := s.Phase == v1alpha1.RunFailed || s.Reason == string(model.ReasonAwaitingApproval)
	s.Conditions = model.Conditions(s.Conditions, r.Generation, model.Verdict{Reason: model.Reason(s.Reason), Message: s.Message}, t.now,
		model.Flag{Type: v1alpha1.ConditionReady, Holds: s.Phase.Ended() && !stalled},
		model.Flag{Type: v1alpha1.ConditionReconciling, Holds: !s.Phase.Ended() && !stalled},
		model.Flag{Type: v1alpha1.ConditionStalled, Holds: stalled})
	if !equality.Semantic.DeepEqual(*s, stored.Status) {
		t.Runs = append(t.Runs, model.RunChange{Run: *stored, Status: *s})
	}
}

func (r *run) say(phase v1alpha1.RunPhase, reason model.Reason, format string, args ...any) {
	s := &r.Status
	s.Phase, s.Reason, s.Message = phase, string(reason), model.Line(fmt.Sprintf(format, args...))
}

func (r *run) finish(phase v1alpha1.RunPhase, reason model.Reason, message string) {
	r.say(phase, reason, "%s", message)
	r.Status.EndedAt, r.Status.Procedure = model.Second(r.now), nil
}

// cancellation is a person's, or comes of the Runbook's deletion.
func (r *run) cancellation() (why string, cancelled bool) {
	if by := r.Spec.Cancelled; by != nil {
		return "It was cancelled by " + cmp.Or(by.By, "a person") + ".", true
	}
	return "Its Runbook was deleted.", r.book.Spec == nil
}

// watched is true of a run whose trigger tells when its trouble has passed.
func (r *run) watched() bool {
	return r.Spec.Trigger.Type != v1alpha1.ByHand && r.Spec.Trigger.Type != v1alpha1.BySchedule
}

// moot is true if the trouble has passed with nothing of the run's to thank.
func (r *run) moot() bool {
	return r.watched() && r.book.Spec != nil && !r.firing(r.Spec.Trigger) && !touched(r.Status)
}

const mootWords = "Its trigger stopped firing before it had changed anything."

// touched is true of a run that has changed anything, or may have.
func touched(s v1alpha1.RunStatus) bool {
	return slices.ContainsFunc(s.Steps, func(step v1alpha1.StepStatus) bool { return step.Changed || inDoubt(&step) })
}

// calledOff ends a run that is not to start, and says whether it has.
func (r *run) calledOff() bool {
	switch why, cancelled := r.cancellation(); {
	case r.Spec.Cancelled != nil:
		r.finish(v1alpha1.RunCancelled, model.ReasonCancelled, why)
	case cancelled && r.reached(r.Created.Add(policy.ObstacleWait)): // the two may have been applied together
		r.finish(v1alpha1.RunSkipped, model.ReasonRunbookGone, "There is no Runbook "+r.Spec.Runbook+" in its namespace.")
	case cancelled:
	case r.book.Invalid != "":
		r.finish(v1alpha1.RunSkipped, model.ReasonInvalidRunbook, r.book.Invalid)
	case r.moot():
		r.finish(v1alpha1.RunSkipped, model.ReasonNoCall, mootWords)
	case r.tooLate():
		r.finish(v1alpha1.RunSkipped, model.ReasonNoCall, "It could not start within the schedule's startWithin.")
	default:
		return false
	}
	return true
}

func (r *run) tooLate() bool {
	trigger := r.book.Spec.Trigger
	return r.Spec.Trigger.Type == v1alpha1.BySchedule && typeOf(trigger) == v1alpha1.BySchedule &&
		r.now.Sub(r.Spec.Trigger.Since.Time) > startWithin(trigger.Schedule)
}

// start sees that the run may start and could finish, before it changes anything.
func (r *run) start() {
	if r.calledOff() || !r.admitted(model.Checking) {
		return
	}
	p := r.book.Spec.Procedure
	a, err := r.preflight(&p)
	wanted := true
	if err == nil && whole(a) && p.When != "" {
		wanted, err = expr.Eval[bool](p.When, r.facts(a))
		err = at("when", err)
	}
	switch {
	case err != nil:
		r.finish(v1alpha1.RunFailed, model.ReasonInvalidRunbook, "Nothing was changed: "+err.Error()+".")
	case a == nil:
	case a.Unfit.Holds():
		r.finish(v1alpha1.RunFailed, a.Unfit.Reason, "Nothing was changed: "+a.Unfit.Message)
	case a.Unknown != "" && r.Status.Reason != string(model.ReasonUnchecked):
		r.say(v1alpha1.RunPending, model.ReasonUnchecked, "%s", a.Unknown)
	case a.Unknown != "":
		if r.reached(r.Created.Add(policy.StepTimeout)) {
			r.finish(v1alpha1.RunFailed, model.ReasonUnchecked, "Nothing was changed, as it could not be told whether the run could finish: "+a.Unknown)
		}
	case !wanted:
		r.finish(v1alpha1.RunSkipped, model.ReasonNoCall, "The Runbook's when is false.")
	case r.admitted(model.Starting):
		if r.Spec.Observe {
			p.Mode = v1alpha1.Observe
		}
		r.Status.Phase, r.Status.StartedAt, r.Status.Procedure = v1alpha1.RunRunning, model.Second(r.now), &p
	}
}

// admitted skips a run that only a person could let start, so that it does not start when they have forgotten it.
func (r *run) admitted(stage model.RunStage) bool {
	switch held := r.request(model.RunRequest{Stage: stage}); held.Reason {
	case "":
		return true
	case model.ReasonProtected, model.ReasonLatched, model.ReasonJournalUnreadable:
		r.finish(v1alpha1.RunSkipped, held.Reason, held.Message)
	default:
		r.say(v1alpha1.RunPending, held.Reason, "%s", held.Message)
	}
	return false
}

func (r *run) preflight(p *v1alpha1.Procedure) (_ *model.Answer, err error) {
	name := func(t *v1alpha1.Target) model.Ref {
		ref, failure := resolve(t, &r.Run)
		err = cmp.Or(err, failure)
		return ref
	}
	q := prerequisites(p, r.book.Subject, name)
	if reads, object := reading(opening(p), ""); object {
		q.Target, q.Pods = name(p.Target), reads.Pods
	}
	if err != nil {
		return nil, err
	}
	q.Topic, q.Of, q.Every = model.TopicRun, r.Version+" "+r.book.Revision(), 5*time.Second
	return r.ask(q), nil
}

func whole(a *model.Answer) bool { return a != nil && a.Unknown == "" && !a.Unfit.Holds() }

func (r *run) facts(a *model.Answer) expr.Facts {
	return expr.Facts{Trigger: r.Spec.Trigger.Labels, Firing: r.firing(r.Spec.Trigger), Object: a.Object, Pods: a.Pods, Value: a.Value}
}

// request puts something to the gates, and keeps their verdicts.
func (r *run) request(request model.RunRequest) model.Verdict {
	request.Occasion = r.Spec.Trigger
	verdicts, held := r.judge(request)
	r.Status.Gates = model.StoredVerdicts(verdicts)
	return held
}

func (r *run) observed() bool { return r.Status.Procedure.Mode != v1alpha1.Enforce }
