package operator

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/model"
)

// stalled lands each call after five seconds, unless it is called off.
type stalled struct{ repair.Cluster }

func (s stalled) Remove(ctx context.Context, a model.Action, _ repair.Leave) error {
	return s.Taint(ctx, a)
}

func (stalled) Taint(ctx context.Context, _ model.Action) error {
	select {
	case <-time.After(5 * time.Second):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func TestOnlyAnUndoLandsOnceTheControlPlaneIsSick(t *testing.T) {
	for name, c := range map[string]struct {
		sickAfter             time.Duration
		undo, refused, landed bool
	}{
		"it stays well":          {sickAfter: time.Hour, landed: true},
		"sick before the call":   {refused: true},
		"sick during the call":   {sickAfter: 3 * time.Second},
		"an undo, sick all over": {undo: true, landed: true},
	} {
		for _, op := range []model.Op{model.SetTaint, model.Evict} {
			synctest.Test(t, func(t *testing.T) {
				turns := time.Now().Add(c.sickAfter)
				w := wary{stalled{}, func() model.ControlPlane {
					if time.Now().Before(turns) {
						return model.ControlPlane{}
					}
					return model.ControlPlane{Sick: "why"}
				}}
				var err error
				if op == model.Evict && !c.undo {
					err = w.Remove(t.Context(), model.Action{Op: op}, repair.Leave{})
				} else {
					err = w.Taint(t.Context(), model.Action{Op: model.SetTaint, Undo: c.undo})
				}
				if _, refused := errors.AsType[*repair.Refusal](err); refused != c.refused || (err == nil) != c.landed {
					t.Errorf("%s: %s gives %v", name, op, err)
				}
			})
		}
	}
}
