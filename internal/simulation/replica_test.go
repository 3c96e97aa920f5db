package simulation

import (
	"context"
	"errors"
	"time"

	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/pulse/window"
	"suture.dev/suture/internal/tell/trace"
)

// replica is one term of a leader: the real loop, Repairer and Mover, with the world as their API server and Authority.
type replica struct {
	*world
	*watcher
	loop *evaluate.Loop
	// errands have been started, and have yet to get their turn.
	errands []func()
	// replied has the version of each record that it was last told of, in reply to a write.
	replied   map[model.Subject]string
	inquiries []model.Inquiry
	// probed is the last answer about the outside database.
	probed   topology.AddressProbed
	probedAt time.Time
	plan     model.Plan
	told     []model.Reason
	// traces is nil but in stories about them.
	traces *trace.Tracer
}

// startSuture gives the cluster a leader: a follower, if followers are to succeed, or else a process that starts cold.
func (w *world) startSuture() {
	r, how := &replica{world: w, watcher: w.startWatcher(), replied: map[model.Subject]string{}}, "Suture starts"
	if w.succession {
		r.watcher, w.followers, how = w.followers[0], append(w.followers[1:], r.watcher), "a follower takes over"
		r.checks = 0
		r.view.Apply(w.recordEvents())
		r.view.Apply(w.sleepRecordEvents())
	}
	mover := repair.Mover{Paused: r.Paused, Amend: r.amend, Sink: r.hear, Moved: func(m model.Move) { r.note("%s: %s", m.Target.Subject, m.Way) }}
	r.loop = &evaluate.Loop{
		View: r.view, Authority: r, Recorder: r, Teller: r, Repairs: r.hire, Writes: r.hire,
		Repairer: &repair.Repairer{Cluster: r, Records: r, Editor: handOffEditor{r}},
		Runbooks: evaluate.Runbooks{Ask: func(_ context.Context, asked []model.Inquiry) { r.inquiries = asked }},
		Sleep:    evaluate.Sleep{Moves: r.hire, Writes: r.hire, Recorder: r, Move: mover.Move, Tell: func(model.SleepNews) {}},
	}
	w.suture, w.due = r, time.Time{}
	r.startTracing()
	w.note("%s", how)
}

func (w *world) killSuture(downtime time.Duration) {
	w.suture, w.restartAt = nil, w.now().Add(downtime)
	w.note("Suture dies")
}

func (r *replica) alive() bool { return r.suture == r }

// hire is a Crew of no goroutines, so that a history depends on its seed alone.
func (r *replica) hire(errand func()) bool {
	r.errands = append(r.errands, errand)
	return true
}

// work is the leader's part of a second. While one errand is in a slow call, the rest go on, and so do evaluations.
func (r *replica) work() {
	if now := r.now(); !now.Before(r.due) && !r.lagging() {
		r.due = now.Add(r.interval)
		if next := r.loop.Evaluate(context.Background()); !next.IsZero() {
			r.due = model.Sooner(now, r.due, next.Add(-r.skew))
		}
	}
	for len(r.errands) > 0 {
		errand := r.errands[0]
		r.errands = r.errands[1:]
		errand()
	}
}

// hear takes in the reply to a write, which asks for a look at once.
func (r *replica) hear(e topology.Event) {
	if r.view.Apply(e); r.alive() {
		r.due = time.Time{}
	}
}

func (r *replica) Lead(ctx context.Context) (context.Context, error) { return ctx, nil }

func (r *replica) Grant(_ context.Context, actions []model.Action, holds []model.Hold) (window.Window, error) {
	granted := window.For(actions, holds, time.Now(), policy.WindowLength)
	r.checkHolds(holds)
	r.admit(granted, actions)
	return granted, nil
}

func (r *replica) Tell(n model.Notice) {
	r.told = append(r.told, n.Reason)
	r.traces.Tell(n)
	r.note("%s: %s: %s", n.About.Subject, n.Reason, n.Message)
}

func (r *replica) Failed(s model.Subject, err error) {
	r.hold(s, promise{"a write fails only if the API server fails it", errors.Is(err, errDead) || errors.Is(err, errNoReply)})
}

func (*replica) Leading(bool) {}

func (r *replica) Evaluated(e model.Evaluation) {
	r.plan, r.evaluations = e.Plan, r.evaluations+1
	r.traces.Evaluated(e)
}
