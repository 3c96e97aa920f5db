package operator

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/model"
)

const waryInterval = 100 * time.Millisecond

// wary stops a repair that was decided before the control plane turned sick. It has been
// waiting for etcd since, and would otherwise land the moment that etcd returns.
type wary struct {
	repair.Cluster
	state func() model.ControlPlane
}

func (w wary) Remove(ctx context.Context, a model.Action, leave repair.Leave) error {
	return w.whileWell(ctx, func(ctx context.Context) error { return w.Cluster.Remove(ctx, a, leave) })
}

func (w wary) Taint(ctx context.Context, a model.Action) error {
	if a.Undo {
		return w.Cluster.Taint(ctx, a)
	}
	return w.whileWell(ctx, func(ctx context.Context) error { return w.Cluster.Taint(ctx, a) })
}

// waryEditor is the same for objects of any kind.
type waryEditor struct {
	repair.Editor
	wary wary
}

func (w waryEditor) Edit(ctx context.Context, a model.Action) error {
	return w.wary.whileWell(ctx, func(ctx context.Context) error { return w.Editor.Edit(ctx, a) })
}

// amend lets a wake through, as that is undo.
func (w wary) amend(api repair.API) func(context.Context, model.Action) (string, error) {
	return func(ctx context.Context, a model.Action) (version string, err error) {
		if a.Undo {
			return api.Amend(ctx, a)
		}
		err = w.whileWell(ctx, func(ctx context.Context) error {
			version, err = api.Amend(ctx, a)
			return err
		})
		return version, err
	}
}

// whileWell also calls off a call that is under way. That is no refusal, since it may have landed.
func (w wary) whileWell(ctx context.Context, call func(context.Context) error) error {
	if why := w.state().Sick; why != "" {
		return &repair.Refusal{Reason: model.ReasonThrottled, Message: "the control plane had turned sick: " + why}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go wait.UntilWithContext(ctx, func(context.Context) {
		if w.state().Sick != "" {
			cancel()
		}
	}, waryInterval)
	return call(ctx)
}
