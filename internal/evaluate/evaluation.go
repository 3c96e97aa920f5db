package evaluate

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/window"
)

// evaluation carries out one Plan.
type evaluation struct {
	*Loop
	workers  errgroup.Group
	failures atomic.Int64
}

// Evaluate decides once and carries the Plan out, repairs first. It gives the time at which a wait next ends.
func (l *Loop) Evaluate(term context.Context) time.Time {
	began := time.Now()
	plan := decide.Decide(l.View.Snapshot())

	// A plan goes stale. What cannot be begun within one window is left to the next evaluation.
	ctx, cancel := context.WithTimeout(term, policy.WindowLength)
	defer cancel()
	e := &evaluation{Loop: l}
	e.workers.SetLimit(l.Workers)
	e.repair(ctx, plan.Decisions)
	for _, d := range plan.Decisions {
		if len(d.Actions) == 0 && !d.Change.Empty() {
			e.change(ctx, d, func() (model.Record, error) { return l.Recorder.Write(ctx, d.Change) })
		}
	}
	for _, d := range plan.Directives {
		e.start(ctx, d.Subject, func() error { return l.Recorder.Acknowledge(ctx, d) })
	}
	_ = e.workers.Wait() // each worker reports its own error

	l.Teller.Evaluated(plan, time.Since(began), int(e.failures.Load()))
	return plan.Next
}

func (e *evaluation) repair(ctx context.Context, decisions []model.Decision) {
	w, granted := e.grant(ctx, decisions)
	for _, d := range decisions {
		if granted && len(d.Actions) > 0 {
			e.change(ctx, d, func() (model.Record, error) { return e.Repairer.Repair(ctx, d, w) })
		}
	}
}

func (e *evaluation) grant(ctx context.Context, decisions []model.Decision) (window.Window, bool) {
	var actions []model.Action
	for _, d := range decisions {
		actions = append(actions, d.Actions...)
	}
	if len(actions) == 0 {
		return window.Window{}, false
	}
	w, err := e.Authority.Grant(ctx, actions)
	if err != nil {
		e.fail(model.Subject{}, err)
		return w, false
	}
	e.Teller.Granted(w.Fence, w.Expires, w.Actions)
	return w, true
}

// change writes to a record, and tells of as much as was stored.
func (e *evaluation) change(ctx context.Context, d model.Decision, write func() (model.Record, error)) {
	e.start(ctx, d.Patient.Subject, func() error {
		stored, err := write()
		for _, notice := range journal.News(d.Patient, d.Change.Record, stored) {
			e.Teller.Tell(ctx, notice)
		}
		return err
	})
}

// start runs one subject's work. Its failure stops no other's.
func (e *evaluation) start(ctx context.Context, subject model.Subject, work func() error) {
	e.workers.Go(func() error {
		if ctx.Err() == nil {
			e.fail(subject, work())
		}
		return nil
	})
}

func (e *evaluation) fail(subject model.Subject, err error) {
	if err != nil && !errors.Is(err, model.ErrStale) && !errors.Is(err, context.Canceled) {
		e.failures.Add(1)
		e.Teller.Failed(subject, err)
	}
}
