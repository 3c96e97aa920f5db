package repair

import (
	"context"
	"fmt"
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/obstacle"
	"suture.dev/suture/internal/pulse/window"
)

// Mover carries out the moves of one namespace's turn.
type Mover struct {
	Paused func(ctx context.Context, namespace string) (bool, error)
	Amend  func(context.Context, model.Action) (version string, err error)
	// Sink hears of each try, so that no later decision misses it.
	Sink func(topology.Event)
	// Moved hears of each write that was made.
	Moved func(model.Move)
}

// lastCall is how much of a window must be left for another move.
const lastCall = policy.WindowLength / 4

// Move goes on past one that fails. Those that there is no time for, or no leave, are left to the next decision.
func (m Mover) Move(ctx context.Context, moves []model.Move, w window.Window) (err error) {
	began := time.Now()
	unpaused := sync.OnceValue(func() error { return m.unpaused(ctx, moves[0].Target.Namespace, w) })
	for _, move := range moves {
		switch {
		case time.Since(began) > policy.WindowLength-lastCall || ctx.Err() != nil:
			return err
		case move.Undo:
			m.try(ctx, move, time.Now().Add(policy.WindowLength))
		case !w.Permits(move.Action, time.Now().Add(lastCall)):
			err = model.ErrStale // the next decision brings a new window
		case move.Way == model.ToSleep && unpaused() != nil:
			err = unpaused()
		default:
			m.try(ctx, move, w.Expires)
		}
	}
	return err
}

func (m Mover) unpaused(ctx context.Context, namespace string, w window.Window) error {
	ctx, cancel := context.WithDeadline(ctx, w.Expires)
	defer cancel()
	paused, err := m.Paused(ctx, namespace)
	if paused {
		return model.ErrStale
	}
	return err
}

func (m Mover) try(ctx context.Context, move model.Move, deadline time.Time) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	version, err := m.Amend(ctx, move.Action)
	try := model.Try{Way: move.Way, Of: move.Of, Version: version}
	if err == nil {
		m.Moved(move)
	} else {
		try.Failure = failureOf(move, err)
	}
	m.Sink(topology.SleepTried{Target: move.Target.Subject, Try: try})
}

func failureOf(move model.Move, err error) model.Verdict {
	deed := map[model.Way]string{model.ToSleep: "put to sleep", model.ToWake: "woken", model.ToForget: "rid of its saved state", model.ToAdopt: "given its saved state"}[move.Way]
	return model.Verdict{Reason: reasonOf(err), Message: fmt.Sprintf("It was not %s: %s", deed, obstacle.Quote("", err.Error()))}
}
