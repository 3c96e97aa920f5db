package repair

import (
	"context"
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/window"
)

// Runs stores a change, unless the run has moved on, and gives the run as it then stands.
type Runs interface {
	WriteRun(context.Context, model.RunChange) (model.Run, error)
}

// Runner carries out the actions of runs. Their intent and outcome go in the run's status.
type Runner struct {
	*Repairer
	Runs Runs
}

// Act carries out the action whose intent a change ends in, and gives the run as it was last stored.
func (r *Runner) Act(ctx context.Context, change model.RunChange, a model.Action, w window.Window) (model.Run, error) {
	inWindow, cancel := context.WithDeadline(ctx, w.Expires)
	defer cancel()
	change.Status = *change.Status.DeepCopy()
	step := &change.Status.Steps[len(change.Status.Steps)-1]
	step.Call = &v1alpha1.Call{Outcome: v1alpha1.CallIntended, Window: w.ID(), Until: model.Second(w.Expires)}

	// A successor knows the change by its values, so they are recorded as the object will have them.
	if len(step.Changes) > 0 {
		foreseen, err := r.Editor.Foresee(inWindow, a)
		if err != nil {
			conclude(step, a, false, err)
			return r.writeOutcome(ctx, change)
		}
		step.Changes = foreseen
	}
	run, err := r.Runs.WriteRun(inWindow, change)
	if err != nil {
		return run, fmt.Errorf("write the intent: %w", err)
	}

	s := surgery{Repairer: r.Repairer, window: w, rehearsed: map[string]error{}}
	var called bool
	if a.Op == model.Evict {
		called, err = s.takeAway(ctx, a, "")
	} else {
		called, err = s.insist(inWindow, func() (bool, error) { return s.tryEdit(inWindow, a) })
	}
	if !conclude(step, a, called, err) {
		return run, fmt.Errorf("it is not known whether %s was changed: %w", a.Target.Short(), err)
	}
	return r.writeOutcome(ctx, model.RunChange{Run: run, Status: change.Status})
}

// writeOutcome does so even if the window, or this replica's term, has ended since.
func (r *Runner) writeOutcome(ctx context.Context, change model.RunChange) (model.Run, error) {
	afterwards, cancel := context.WithTimeout(context.WithoutCancel(ctx), policy.WindowSlack)
	defer cancel()
	run, err := r.Runs.WriteRun(afterwards, change)
	if err != nil {
		return run, fmt.Errorf("write the outcome: %w", err)
	}
	return run, nil
}

func (s *surgery) tryEdit(ctx context.Context, a model.Action) (called bool, err error) {
	if err := s.mayCall(ctx, a, a.Target.Namespace); err != nil {
		return false, err
	}
	return true, s.Editor.Edit(ctx, a)
}

// conclude notes what came of a call, unless that is not known. The intent then stays, to be settled from what is found.
func conclude(step *v1alpha1.StepStatus, a model.Action, called bool, err error) (known bool) {
	switch {
	case err == nil:
		step.Call.Outcome, step.Call.Until, step.Changed = v1alpha1.CallMade, model.Second(time.Now()), step.Changed || !a.DryRun
		return true
	case inDoubt(called, err):
		return false
	}
	step.Call.Outcome, step.Call.Until = v1alpha1.CallNotMade, model.Second(time.Now())
	step.Call.Reason, step.Call.Message = string(reasonOf(err)), model.Line(fmt.Sprintf("%s was left as it is: %v", a.Target.Short(), err))
	return true
}
