package runbook

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/expr"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// step is one step's turn.
type step struct {
	*run
	*v1alpha1.StepStatus
	spec v1alpha1.Step
}

func (r *run) work(status *v1alpha1.StepStatus) {
	spec, found := r.specOf(status)
	s := &step{run: r, StepStatus: status, spec: spec}
	why, cancelled := r.cancellation()
	// A call whose outcome is not taken in yet, and a Job that runs, are seen to first.
	interruptible := s.Undoes == nil && !inDoubt(status) && (!s.Changed || s.Kind == v1alpha1.StepEvict)
	switch {
	case !found || (kindOf(spec) != s.Kind && s.Kind != v1alpha1.StepVerify && !s.restores()):
		s.fail(model.ReasonStepFailed, "its status does not fit the Runbook's steps")
	case interruptible && cancelled:
		s.stop(model.ReasonCancelled, why)
	case interruptible && r.moot():
		s.stop(model.ReasonNoCall, mootWords)
	case s.State == v1alpha1.StepStarting && !s.wanted():
	case s.Kind == v1alpha1.StepEvict:
		s.evict()
	case s.Kind == v1alpha1.StepJob:
		s.job()
	case s.Kind == v1alpha1.StepApprove:
		s.approval()
	case edits(s.Kind):
		s.edit()
	default:
		s.wait()
	}
}

// restores is true of an undo that puts back what its step found.
func (s *step) restores() bool { return s.Undoes != nil && kindOf(s.spec) == "" && edits(s.Kind) }

// wanted judges the step's when, once.
func (s *step) wanted() bool {
	a := s.read()
	if a == nil {
		return false
	}
	switch wanted, err := expr.Eval[bool](s.spec.When, s.facts(a)); {
	case err != nil:
		s.fail(model.ReasonStepFailed, "when: %v", err)
	case !wanted:
		s.conclude(v1alpha1.StepSkipped, "Its when is false.")
	default:
		s.State = v1alpha1.StepRunning
	}
	return s.State == v1alpha1.StepRunning
}

func (s *step) target() model.Ref {
	if s.Target == nil {
		return model.Ref{}
	}
	subject := model.SubjectOf(v1alpha1.Culprit{Reference: s.Target.Reference, Namespace: s.Namespace})
	return model.Ref{Subject: subject, APIVersion: s.Target.APIVersion, UID: s.Target.UID}
}

// read gives what the step needs to know, or nil while that is not known.
func (s *step) read() *model.Answer {
	q, object := reading(s.spec, s.Kind)
	if s.State == v1alpha1.StepStarting || s.observed() {
		q.Query = ""
	}
	if object {
		q.Target = s.target()
		q.Target.UID = ""
	} else if q.Query == "" {
		return &model.Answer{}
	}
	return s.inquire(q)
}

const unknownWords = "It cannot be told for now: "

func (s *step) inquire(q model.Inquiry) *model.Answer {
	q.Topic, q.Of, q.Every = model.TopicRun, s.Version+" "+q.Query, policy.StepPoll
	switch a := s.ask(q); {
	case a == nil: // it is moments away, and may show that the step is done, so the deadline waits for it
	case a.Unfit.Holds():
		s.fail(a.Unfit.Reason, "%s", a.Unfit.Message)
	case a.Unknown != "" && strings.HasPrefix(s.Message, unknownWords): // each write would bring a new answer, and that a write
		s.await(model.Verdict{Message: s.Message})
	case a.Unknown != "":
		s.MetSince = metav1.Time{}
		s.await(model.Verdict{Message: unknownWords + a.Unknown})
	default:
		return a
	}
	return nil
}

// wind gives the step all of its time from now. Times are stored in whole seconds, and none of it is to be lost.
func (s *step) wind() { s.Deadline = model.Second(s.now.Add(timeoutOf(s.spec) + time.Second)) }

// report says what the step does or waits for.
func (s *step) report(word model.Verdict) {
	s.Message = model.Line(word.Message)
	if s.Undoes != nil {
		s.say(v1alpha1.RunUndoing, cmp.Or(word.Reason, model.ReasonUndoing), "Undoing step %s: %s", s.Name, word.Message)
	} else {
		s.say(v1alpha1.RunRunning, cmp.Or(word.Reason, model.ReasonRunning), "Step %s: %s", s.Name, word.Message)
	}
}

// await reports a wait, and fails the step if that has lasted too long.
func (s *step) await(word model.Verdict) {
	if s.Deadline.IsZero() {
		s.wind()
	}
	if s.report(word); s.overdue() {
		s.fail(model.ReasonStepFailed, "%s have passed. %s", model.Span(timeoutOf(s.spec)), word.Message)
	}
}

func (s *step) overdue() bool { return !s.Deadline.IsZero() && s.reached(s.Deadline.Time) }

func (s *step) conclude(state v1alpha1.StepState, format string, args ...any) {
	s.State, s.Message, s.EndedAt = state, model.Line(fmt.Sprintf(format, args...)), model.Second(s.now)
	s.Eviction, s.Tries, s.Deadline = nil, 0, metav1.Time{}
}

// stop ends a step through no fault of its own.
func (s *step) stop(reason model.Reason, why string) {
	s.conclude(v1alpha1.StepSkipped, "%s", why)
	s.Status.Setback = &v1alpha1.Setback{Reason: string(reason), Message: model.Line(why)}
}

// fail counts a call in doubt as made. Its undo takes back only what it finds.
func (s *step) fail(reason model.Reason, format string, args ...any) {
	s.Changed = s.Changed || (inDoubt(s.StepStatus) && !s.observed())
	s.conclude(v1alpha1.StepFailed, "%s.", strings.TrimSuffix(fmt.Sprintf(format, args...), "."))
	setback := v1alpha1.Setback{Reason: string(reason), Message: "Step " + s.Name + " failed: " + s.Message}
	if s.Kind == v1alpha1.StepVerify {
		setback.Message = "It did not show that the trouble is gone: " + s.Message
	}
	if s.Status.Setback == nil && (reason != model.ReasonTroubleRemains || !s.roundsLeft()) {
		setback.Message = model.Line(setback.Message)
		s.Status.Setback = &setback
	}
}
