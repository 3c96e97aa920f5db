package repair

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// taint adds or lifts the taint of one node, and notes on its target what came of it.
func (s *surgery) taint(ctx context.Context, a model.Action, t *model.Target) {
	called, err := s.insist(ctx, func() (bool, error) { return s.tryTaint(ctx, a) })
	deed := "tainted"
	if a.Undo {
		deed = "freed of its taint"
	}
	switch {
	case err == nil && a.DryRun:
		t.Conclude(model.Observed, model.ReasonObserveMode, fmt.Sprintf("The mode is Observe. In Enforce, Suture would have tainted node %s: a dry run passed.", t.Name))
	case err == nil && a.Undo:
		t.Conclude(model.Succeeded, model.ReasonTaintLifted, fmt.Sprintf("Suture lifted its taint from node %s.", t.Name))
	case err == nil && a.For.Kind == model.KindRack:
		t.Conclude(model.Succeeded, model.ReasonTainted, fmt.Sprintf("Suture tainted node %s with the rest of its rack.", t.Name))
	case err == nil:
		t.Conclude(model.Succeeded, model.ReasonTainted, fmt.Sprintf("Suture tainted node %s with %s:NoSchedule.", t.Name, v1alpha1.TaintKey))
	default:
		not := fmt.Sprintf("Node %s was not %s", t.Name, deed)
		noteFailure(t, called, err, wording{refused: not, notDone: not, inDoubt: fmt.Sprintf("node %s was %s", t.Name, deed)})
	}
}

func (s *surgery) tryTaint(ctx context.Context, a model.Action) (called bool, err error) {
	if err := s.mayTaint(ctx, a); err != nil {
		return false, err
	}
	return true, s.Cluster.Taint(ctx, a)
}

func (s *surgery) mayTaint(ctx context.Context, a model.Action) error {
	if a.Undo {
		return nil
	}
	return s.mayCall(ctx, a, metav1.NamespaceAll)
}
