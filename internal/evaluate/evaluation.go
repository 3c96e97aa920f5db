package evaluate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/window"
)

// Evaluate decides once, and starts to carry the Plan out. It waits for no write, so a slow one
// holds up only its own subject. It gives the time at which a wait next ends.
func (l *Loop) Evaluate(term context.Context) time.Time {
	began := time.Now()
	// The errands are read first: one that has ended by then has all its writes in the Snapshot.
	running := l.errands.now()
	snapshot := l.View.Snapshot(slices.DeleteFunc(slices.Collect(maps.Keys(running)), func(s model.Subject) bool { return running[s].Pods == 0 })...)
	for i := range snapshot.Patients {
		snapshot.Patients[i].Errand = running[snapshot.Patients[i].Subject]
	}
	for i := range snapshot.Runbooks {
		snapshot.Runbooks[i].Errand = running[snapshot.Runbooks[i].Subject]
	}
	for i := range snapshot.Sleep.Dormitories {
		snapshot.Sleep.Dormitories[i].Errand = running[snapshot.Sleep.Dormitories[i].Subject]
	}
	plan := decide.Decide(snapshot)
	l.View.askOfHandOffs(plan.HandOffs)

	w, result := l.grant(term, plan)
	for i := range plan.Decisions {
		d := &plan.Decisions[i]
		if n := len(d.Actions); n > 0 && (d.Actions[0].Undo || w.Permits(d.Actions[n-1], time.Now())) {
			l.repair(term, *d, w)
		}
	}
	for i := range plan.Runbooks {
		if d := &plan.Runbooks[i]; !d.Empty() {
			l.run(term, *d, w)
		}
	}
	for _, d := range plan.Sleep {
		l.tend(term, d, w)
	}
	l.ask(term, plan.Inquiries)
	if len(plan.Holds) > 0 { // a hold lasts only as long as the window that lists it
		plan.Next = model.Sooner(began, plan.Next, began.Add(policy.Interval))
	}
	if until := l.yield(began); began.Before(until) {
		plan.Next = model.Sooner(began, plan.Next, until)
	} else {
		l.record(term, plan, running)
	}
	done := model.Evaluation{Result: result, Began: began, Took: time.Since(began), Snapshot: snapshot, Plan: plan}
	done.Running, done.Waiting = l.errands.takeLoad()
	l.Teller.Evaluated(done)
	return plan.Next
}

// yield gives the time until which records wait for a taint. A node's blame changes the record of each workload on it,
// and the API server would serve all those writes alongside the taint's few calls. A taint that hangs, or fails again
// and again, holds them up only once.
func (l *Loop) yield(now time.Time) time.Time {
	const atMost = 500 * time.Millisecond
	if !l.errands.tainting() {
		l.yielded = time.Time{}
		return now
	}
	l.yielded = cmp.Or(l.yielded, now)
	return l.yielded.Add(atMost)
}

// record starts the writes that go with no repair.
func (l *Loop) record(term context.Context, plan model.Plan, running map[model.Subject]model.Errand) {
	for i := range plan.Decisions {
		if d := &plan.Decisions[i]; len(d.Actions) == 0 && !d.Change.Empty() {
			l.write(term, d.Patient.Subject, func(ctx context.Context) error {
				stored, err := l.Recorder.Write(ctx, d.Change)
				l.tell(*d, stored, err)
				return err
			})
		}
	}
	for _, d := range plan.Directives {
		if !running[d.Subject].Running {
			l.write(term, d.Subject, func(ctx context.Context) error { return l.Recorder.Acknowledge(ctx, d) })
		}
	}
}

// grant gives a window that permits nothing, if none is to be had.
func (l *Loop) grant(term context.Context, plan model.Plan) (window.Window, model.Result) {
	var actions []model.Action
	for i := range plan.Decisions {
		actions = append(actions, plan.Decisions[i].Actions...)
	}
	for i := range plan.Runbooks {
		actions = append(actions, plan.Runbooks[i].Actions...)
	}
	for _, d := range plan.Sleep {
		for _, move := range d.Moves {
			actions = append(actions, move.Action)
		}
	}
	actions = slices.DeleteFunc(actions, func(a model.Action) bool { return a.Undo })
	ctx, cancel := context.WithTimeout(term, policy.WindowLength)
	defer cancel()
	w, err := l.Authority.Grant(ctx, actions, plan.Holds)
	if l.fail(model.Subject{}, err); err != nil {
		return w, model.Ungranted
	}
	return w, model.Decided
}

func (l *Loop) repair(term context.Context, d model.Decision, w window.Window) {
	pods := len(d.Actions)
	if d.Actions[0].DryRun || d.Actions[0].Undo {
		pods = 0
	}
	l.errands.start(l.Repairs, d.Patient.Subject, model.Errand{Pods: pods}, func() {
		stored, err := l.Repairer.Repair(term, d, w)
		l.tell(d, stored, err)
		l.settle(d.Patient.Subject, err)
	})
}

func (l *Loop) write(term context.Context, subject model.Subject, work func(context.Context) error) {
	l.errands.start(l.Writes, subject, model.Errand{}, func() {
		ctx, cancel := context.WithTimeout(term, policy.WindowLength)
		defer cancel()
		l.settle(subject, work(ctx))
	})
}

// tell tells of as much of a decision as was stored.
func (l *Loop) tell(d model.Decision, stored model.Record, err error) {
	for _, notice := range l.news.of(d, stored, err) {
		l.Teller.Tell(notice)
	}
}

// settle ends an errand. One that went well has freed its subject and a hand, which is worth a look at once.
func (l *Loop) settle(subject model.Subject, err error) {
	if l.fail(subject, err); err == nil {
		l.View.nudge()
	}
}

func (l *Loop) fail(subject model.Subject, err error) {
	if err != nil && !errors.Is(err, model.ErrStale) && !errors.Is(err, context.Canceled) {
		l.Teller.Failed(subject, err)
	}
}
