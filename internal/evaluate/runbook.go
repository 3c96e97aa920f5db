package evaluate

import (
	"context"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

// Runbooks is what carries out their part of a Plan. It shares nothing with healing, so that it can keep no repair waiting.
type Runbooks struct {
	Crew     Crew
	Recorder RunRecorder
	// Act carries out the action whose intent a change ends in, and gives the run as it was last stored.
	Act func(context.Context, model.RunChange, model.Action, window.Window) (model.Run, error)
	// Ask replaces the inquiries that are being answered. It never waits.
	Ask  func(context.Context, []model.Inquiry)
	Tell func(model.RunTurn)
}

// RunRecorder writes Runbooks' statuses, records and runs.
type RunRecorder interface {
	Recorder
	WriteRunbook(context.Context, model.Runbook) error
	MakeRun(context.Context, model.Run) error
	WriteRun(context.Context, model.RunChange) (model.Run, error)
}

func (l *Loop) ask(term context.Context, inquiries []model.Inquiry) {
	if l.Runbooks.Ask != nil {
		l.Runbooks.Ask(term, inquiries)
	}
}

// run starts one errand for all that is to be done for a Runbook.
func (l *Loop) run(term context.Context, d model.RunbookDecision, w window.Window) {
	errand := model.Errand{Starts: d.Starts}
	if len(d.Actions) > 0 && !w.Permits(d.Actions[0], time.Now()) {
		d.Actions, d.Runs = nil, d.Runs[1:]
	}
	if len(d.Actions) > 0 && d.Actions[0].Op == model.Evict && !d.Actions[0].DryRun {
		errand.Pods = 1
	}
	if !d.Empty() {
		l.errands.start(l.Runbooks.Crew, d.Runbook.Subject, errand, func() { l.settle(d.Runbook.Subject, l.carryOut(term, d, w)) })
	}
}

func (l *Loop) carryOut(term context.Context, d model.RunbookDecision, w window.Window) error {
	var all writes
	r := l.Runbooks
	record := d.Runbook.Record
	if !d.Health.Change.Empty() && len(d.Actions) == 0 {
		all.try(term, func(ctx context.Context) (err error) {
			record, err = r.Recorder.Write(ctx, d.Health.Change)
			l.tell(d.Health, record, err)
			return err
		})
	}
	for i, change := range d.Runs {
		all.try(term, func(ctx context.Context) (err error) {
			var stored model.Run
			if i < len(d.Actions) {
				stored, err = r.Act(term, change, d.Actions[i], w)
			} else {
				stored, err = r.Recorder.WriteRun(ctx, change)
			}
			if stored.Version != change.Run.Version {
				r.Tell(model.RunTurn{Before: change.Run, After: stored, Incident: record.Incident()})
			}
			return err
		})
	}
	if d.Start != nil {
		all.try(term, func(ctx context.Context) error { return r.Recorder.MakeRun(ctx, *d.Start) })
	}
	if d.Status != nil {
		b := *d.Runbook
		b.Status = *d.Status
		all.try(term, func(ctx context.Context) error { return r.Recorder.WriteRunbook(ctx, b) })
	}
	return all.failure
}
