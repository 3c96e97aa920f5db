package runbook

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// inDoubt is true of a step whose call may or may not have been made.
func inDoubt(s *v1alpha1.StepStatus) bool {
	return s.Call != nil && s.Call.Outcome == v1alpha1.CallIntended
}

func (s *step) made() bool { return s.Call != nil && s.Call.Outcome == v1alpha1.CallMade }

// settled is true if what was seen at some time is the last word on a call in doubt, as its window had closed by then.
func (s *step) settled(seen time.Time) bool {
	closed := s.Call.Until.Add(time.Second + policy.WindowSlack)
	s.wake(closed.Add(policy.StepPoll))
	return seen.After(closed)
}

// rebuffed is true while a call that was not made is not to be made again. One that waiting will not help fails the step.
func (s *step) rebuffed() bool {
	if s.Call == nil || s.Call.Outcome != v1alpha1.CallNotMade {
		return false
	}
	word := model.Verdict{Reason: model.Reason(s.Call.Reason), Message: s.Call.Message}
	switch {
	case word.Reason == model.ReasonBlockedByPDB && s.observed():
		s.conclude(v1alpha1.StepObserved, "In Enforce, it would wait: %s", word.Message)
	case word.Reason.NeedsPerson() && word.Reason != model.ReasonBlockedByPDB:
		s.fail(word.Reason, "%s", word.Message)
	case s.reached(s.Call.Until.Add(policy.StepRetry)) && !s.overdue():
		return false
	default:
		s.await(word)
	}
	return true
}

// act records the intent of an action, if the gates let it pass. The patient stands for its target.
func (s *step) act(a model.Action, patient *model.Patient, doing string) (passed bool) {
	a.For, a.As, a.DryRun = s.Subject, s.Namespace, s.observed()
	// A step that is late only for want of a leader still has its tries.
	if s.Tries >= policy.MaxNotDone && s.overdue() {
		s.fail(model.ReasonStepFailed, "%s have passed, and %d calls in a row have come to nothing", model.Span(timeoutOf(s.spec)), s.Tries)
		return false
	}
	switch held := s.request(model.RunRequest{Stage: model.Acting, Action: a, Patient: patient}); held.Reason {
	case "":
		if s.Deadline.IsZero() {
			s.wind()
		}
		if a.DryRun {
			doing = "It makes a dry run."
		}
		s.report(model.Verdict{Message: doing})
		s.Call, s.Actions = &v1alpha1.Call{Outcome: v1alpha1.CallIntended}, []model.Action{a}
		s.Tries++
		return true
	case model.ReasonProtected, model.ReasonLocalData:
		s.fail(held.Reason, "%s", held.Message)
	case model.ReasonPaused, model.ReasonMaintenance, model.ReasonInvalidPolicy, model.ReasonControlPlane:
		s.Deadline = metav1.Time{}
		s.report(held)
	default:
		s.await(held)
	}
	return false
}

// done ends a step whose calls have been made, in words that follow "would" or "has".
func (s *step) done(would, has, rest string) {
	if s.observed() {
		s.conclude(v1alpha1.StepObserved, "In Enforce, it would %s %s.", would, rest)
	} else {
		s.conclude(v1alpha1.StepDone, "It %s %s.", has, rest)
	}
}
