package repair

import (
	"context"
	"errors"
	"fmt"

	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
)

// handOver makes one call on a node's Lease or its remediation, and notes on its target what came of it.
func (s *surgery) handOver(ctx context.Context, a model.Action, t *model.Target) {
	called, err := s.insist(ctx, func() (bool, error) {
		if err := s.mayHandOver(ctx, a); err != nil {
			return false, err
		}
		return true, s.Editor.Edit(ctx, a)
	})
	done := medik8s.Done(a.Op, a.Target.Subject == medik8s.LeaseOf(a.For.Name).Subject)
	deed := map[model.Reason]string{model.ReasonLeaseTaken: "took", model.ReasonHandedOff: "made", model.ReasonDeleted: "deleted"}[done]
	switch {
	case err == nil && a.DryRun:
		t.Conclude(model.Observed, model.ReasonObserveMode, fmt.Sprintf("The mode is Observe. In Enforce, Suture would have made %s: a dry run passed.", a.Target))
	case err == nil:
		t.Conclude(model.Succeeded, done, fmt.Sprintf("Suture %s %s.", deed, a.Target))
	default:
		noteFailure(t, called, err, wording{
			refused: fmt.Sprintf("The call on %s was refused", a.Target),
			inDoubt: fmt.Sprintf("Suture %s %s", deed, a.Target),
			notDone: fmt.Sprintf("Nothing was done to %s", a.Target),
		})
	}
}

var errHeardFrom = errors.New("the node renewed its own Lease a moment before")

// mayHandOver spares a lost node that has come back since the decision.
func (s *surgery) mayHandOver(ctx context.Context, a model.Action) error {
	if a.Op != model.Delete && a.Site.Lost {
		if lost, err := s.stillLost(ctx, a.Site); err != nil {
			return err
		} else if !lost {
			return errHeardFrom
		}
	}
	return s.mayTaint(ctx, a)
}
