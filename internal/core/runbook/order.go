package runbook

import (
	"fmt"
	"slices"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// next begins the step that follows those that have ended, or ends the run.
func (r *run) next() {
	s := &r.Status
	if why, cancelled := r.cancellation(); cancelled && s.Setback == nil && !r.verified() {
		s.Setback = &v1alpha1.Setback{Reason: string(model.ReasonCancelled), Message: model.Line(why)}
	}
	p, following := s.Procedure, 0
	if n := len(s.Steps); n > 0 && s.Steps[n-1].Kind != v1alpha1.StepVerify {
		following = slices.IndexFunc(p.Steps, func(step v1alpha1.Step) bool { return step.Name == s.Steps[n-1].Name }) + 1
	}
	switch {
	case s.Setback != nil:
		r.nextUndo()
	case r.verified() && r.observed():
		r.finish(v1alpha1.RunObserved, model.ReasonObserveMode, "The mode is Observe, and nothing was changed. "+r.story(v1alpha1.StepObserved))
	case r.verified():
		r.finish(v1alpha1.RunSucceeded, model.ReasonRunSucceeded, "It has succeeded. "+r.story(v1alpha1.StepDone))
	case following < len(p.Steps):
		r.begin(inherit(p.Steps[following], p.Target), v1alpha1.StepStatus{Kind: kindOf(p.Steps[following])})
	default:
		r.begin(verification(p), v1alpha1.StepStatus{Kind: v1alpha1.StepVerify})
	}
}

func (r *run) verified() bool {
	steps := r.Status.Steps
	return len(steps) > 0 && steps[len(steps)-1].Kind == v1alpha1.StepVerify && steps[len(steps)-1].State != v1alpha1.StepFailed
}

// story gives what the run's deeds say of themselves.
func (r *run) story(state v1alpha1.StepState) string {
	var told []string
	for _, s := range r.Status.Steps {
		if s.State == state && (s.Changed || s.Call != nil) {
			told = append(told, s.Message)
		}
	}
	return strings.Join(told, " ")
}

func (r *run) roundsLeft() bool {
	rounds := 0
	for _, s := range r.Status.Steps {
		if s.Kind == v1alpha1.StepVerify {
			rounds++
		}
	}
	return rounds < int(r.Status.Procedure.Verify.Rounds)
}

// begin records a step. Nothing of it is done until a later turn finds that stored.
func (r *run) begin(spec v1alpha1.Step, status v1alpha1.StepStatus) {
	status.Name, status.State, status.StartedAt = spec.Name, v1alpha1.StepRunning, model.Second(r.now)
	if spec.When != "" {
		status.State = v1alpha1.StepStarting
	}
	target, err := resolve(spec.Target, &r.Run)
	if _, reads := reading(spec, status.Kind); err == nil && status.Target == nil && (reads || status.Kind == v1alpha1.StepEvict) {
		status.Target = &v1alpha1.StepTarget{APIVersion: target.APIVersion, Reference: target.Stored().Reference}
	}
	r.Status.Steps = append(r.Status.Steps, status)
	s := &step{run: r, spec: spec, StepStatus: r.Step()}
	s.wind()
	if s.report(model.Verdict{Message: "It has begun."}); err != nil {
		s.fail(model.ReasonStepFailed, "%v", err)
	}
}

// specOf gives what a recorded step was to do.
func (r *run) specOf(s *v1alpha1.StepStatus) (spec v1alpha1.Step, found bool) {
	p := r.Status.Procedure
	i := slices.IndexFunc(p.Steps, func(step v1alpha1.Step) bool { return step.Name == s.Name })
	switch {
	case s.Kind == v1alpha1.StepVerify:
		return verification(p), true
	case i < 0:
		return spec, false
	case s.Undoes != nil:
		return undoOf(inherit(p.Steps[i], p.Target)), int(*s.Undoes) < len(r.Status.Steps)
	default:
		return inherit(p.Steps[i], p.Target), true
	}
}

// owed gives the steps that are still to be undone, last first.
func (r *run) owed() (indices []int) {
	steps := r.Status.Steps
	for i, s := range slices.Backward(steps) {
		spec, _ := r.specOf(&s)
		undone := slices.ContainsFunc(steps, func(undo v1alpha1.StepStatus) bool {
			return undo.Undoes != nil && int(*undo.Undoes) == i && undo.State != v1alpha1.StepFailed
		})
		if s.Undoes == nil && s.Changed && !spec.Keep && (spec.Undo != nil || edits(s.Kind)) && !undone {
			indices = append(indices, i)
		}
	}
	return indices
}

func (r *run) nextUndo() {
	s, owed := &r.Status, r.owed()
	reason := model.Reason(s.Setback.Reason)
	switch n := len(s.Steps); {
	case n > 0 && s.Steps[n-1].Undoes != nil && s.Steps[n-1].State == v1alpha1.StepFailed:
		r.finish(v1alpha1.RunFailed, model.ReasonUndoFailed,
			fmt.Sprintf("These steps are not undone: %s. The undo failed: %.400s Before that: %s", r.names(owed), s.Steps[n-1].Message, s.Setback.Message))
	case len(owed) > 0:
		done := s.Steps[owed[0]]
		spec, _ := r.specOf(&done)
		undo := v1alpha1.StepStatus{Kind: kindOf(undoOf(spec)), Undoes: new(int32(owed[0]))}
		if spec.Undo == nil {
			undo.Kind, undo.Target = done.Kind, done.Target.DeepCopy()
		}
		r.begin(undoOf(spec), undo)
	case reason == model.ReasonNoCall:
		r.finish(v1alpha1.RunSkipped, reason, s.Setback.Message)
	case reason == model.ReasonCancelled:
		r.finish(v1alpha1.RunCancelled, reason, s.Setback.Message+" "+r.aftermath())
	default:
		r.finish(v1alpha1.RunFailed, reason, fmt.Sprintf("%.700s %s", s.Setback.Message, r.aftermath()))
	}
}

// aftermath says what is left of a run that has undone all that it can.
func (r *run) aftermath() string {
	var undone, standing []int
	steps := r.Status.Steps
	for i, s := range steps {
		if slices.ContainsFunc(steps, func(undo v1alpha1.StepStatus) bool {
			return undo.Undoes != nil && int(*undo.Undoes) == i && undo.State == v1alpha1.StepDone
		}) {
			undone = append(undone, i)
		} else if s.Changed && s.Undoes == nil {
			standing = append(standing, i)
		}
	}
	switch {
	case len(undone)+len(standing) == 0:
		return "Nothing was changed."
	case len(standing) == 0:
		return "Undone: " + r.names(undone) + "."
	case len(undone) == 0:
		return "Not undone: " + r.names(standing) + "."
	default:
		return "Undone: " + r.names(undone) + ". Not undone: " + r.names(standing) + "."
	}
}

func (r *run) names(indices []int) string {
	var names []string
	for _, i := range indices {
		if name := r.Run.Status.Steps[i].Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
