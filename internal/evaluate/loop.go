// Package evaluate is the loop: Snapshot, decide, grant, act, tell. It is level-triggered, so
// whatever one evaluation leaves undone, the next decides afresh. Nothing is ever queued.
package evaluate

import (
	"context"
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

// Authority says which replica may act, and gives it leave for each action.
type Authority interface {
	// Lead waits until this replica leads. The context that it gives ends when the replica is deposed.
	Lead(context.Context) (context.Context, error)
	Grant(context.Context, []model.Action, []model.Hold) (window.Window, error)
}

// Watcher keeps the View level with the cluster.
type Watcher interface {
	// ReadRecords brings the records up to date at once.
	ReadRecords(context.Context) error
	// Lagging says why the View may be behind the cluster, if it may.
	Lagging() error
}

// Repairer carries out a decision's actions, and gives the record as it was last stored.
type Repairer interface {
	Repair(context.Context, model.Decision, window.Window) (model.Record, error)
}

// Recorder writes Suture's own objects.
type Recorder interface {
	Write(context.Context, model.RecordChange) (model.Record, error)
	Acknowledge(context.Context, model.Directive) error
}

// Teller lets people know. It is called from several goroutines at once, and never waits.
type Teller interface {
	Leading(bool)
	Evaluated(model.Evaluation)
	Tell(model.Notice)
	// Failed reports an error about a subject, or about none.
	Failed(model.Subject, error)
}

// Loop evaluates for as long as this replica leads, and waits while it does not.
type Loop struct {
	View      *View
	Watcher   Watcher
	Authority Authority
	Repairer  Repairer
	Recorder  Recorder
	Teller    Teller
	// Repairs and Writes are apart, so that no flood of status writes keeps a repair waiting.
	Repairs, Writes Crew
	Runbooks        Runbooks
	Sleep           Sleep
	// Interval is the longest time between evaluations.
	Interval time.Duration

	// Escalate, if it is set, runs beside the evaluations for each term, once the records have been read.
	Escalate func(term context.Context)

	errands errands
	news    news
	// yielded is since when each evaluation has found a taint under way.
	yielded time.Time
}

const (
	// debounce lets a burst of events settle into one evaluation.
	debounce = 20 * time.Millisecond
	// rest is the least time between two evaluations.
	rest = 100 * time.Millisecond
)

// Run goes on until the context ends. To be deposed is not an error.
func (l *Loop) Run(ctx context.Context) error {
	for {
		term, err := l.Authority.Lead(ctx)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // Lead fails when it is told to stop, which is no fault
		}
		if err != nil {
			return err
		}
		l.serve(term)
	}
}

func (l *Loop) serve(term context.Context) {
	// The watch may not yet have brought the last leader's last writes.
	for err := l.Watcher.ReadRecords(term); err != nil; err = l.Watcher.ReadRecords(term) {
		if l.fail(model.Subject{}, err); !sleep(term, l.Interval, nil) {
			return
		}
	}
	if l.Escalate != nil {
		var escalating sync.WaitGroup
		escalating.Go(func() { l.Escalate(term) })
		defer escalating.Wait()
	}
	l.Teller.Leading(true)
	defer l.news.forget()
	defer l.View.dropQuestions()
	defer l.ask(term, nil)
	defer l.errands.wait()
	defer l.Teller.Leading(false)
	for {
		now := time.Now()
		next := now.Add(l.Interval)
		// Timers run on while the watch is down, so a decision then would take silence for evidence.
		if err := l.Watcher.Lagging(); err != nil {
			l.fail(model.Subject{}, err)
			l.Teller.Evaluated(model.Evaluation{Result: model.Skipped, Began: now})
		} else {
			next = model.Sooner(now, next, l.Evaluate(term))
		}
		rested := time.Now().Add(rest)
		if !sleep(term, time.Until(next)-debounce, l.View.urgent) || !sleep(term, max(debounce, time.Until(rested)), nil) {
			return
		}
	}
}

// sleep waits for a time or a signal. It is false if the context has ended.
func sleep(ctx context.Context, d time.Duration, signal <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-signal:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
