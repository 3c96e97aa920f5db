package trace

import (
	"cmp"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"suture.dev/suture/internal/core/model"
)

// Repair is a decision that was carried out, as far as it got.
type Repair struct {
	Decision model.Decision
	Window   model.WindowBrief
	Fence    string
	// Began and Ended are around the calls, from the intent to the outcome.
	Began, Ended time.Time
	Stored       model.Record
	Err          error
}

// Repaired traces a decision that passed every gate, with its window and its repair. One that changed nothing, and came
// to the same as the last, is no news.
func (t *Tracer) Repaired(r Repair) {
	if t == nil {
		return
	}
	d := &r.Decision
	attempt, journalled := r.attempt()
	if !journalled && errors.Is(r.Err, model.ErrStale) { // the next evaluation decides again
		return
	}
	spans := []span{gate(d, cmp.Or(r.Window.Issued, r.Began))}
	if !d.Proposed.Undo {
		spans = append(spans, r.window())
	}
	spans = append(spans, r.repair(attempt))

	t.mu.Lock()
	defer t.mu.Unlock()
	s, key := t.story(d.Patient.Subject), decided(d).with(string(attempt.Outcome), string(attempt.Reason))
	if changed(attempt.Outcome) || (key != s.tried && s.affords(r.Ended, len(spans))) {
		s.tried = key
		t.emit(s, cmp.Or(d.Change.Record.Incident(), r.Stored.Incident()), spans...)
	}
}

// Tell traces a turn in a subject's journal. A deferral is left to its gate's span.
func (t *Tracer) Tell(n model.Notice) {
	if t == nil || n.Incident.IsZero() || n.Outcome == model.Deferred {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s, now := t.story(n.Incident.Subject), time.Now()
	if n.Step == model.StepResolve {
		s.resolution = n
	}
	if changed(n.Outcome) || s.affords(now, 1) {
		t.emit(s, n.Incident, span{
			name: "outcome", start: now, end: now, attributes: turn(n.Step, n.Cause, n.Outcome, n.Reason, n.Message),
			failure: failure(n.Outcome, n.Message),
		})
	}
}

// changed is true of what follows from a change to a user's object. That is always told: the gates bound how often it happens.
func changed(o model.Outcome) bool {
	return o == model.Replacing || o == model.Succeeded || o == model.Failed || o == model.Premature || o == model.Healed || o == model.Latched
}

// attempt gives the repair's entry as it was stored, which may be folded into the one before.
func (r Repair) attempt() (e model.Entry, journalled bool) {
	intended, stored := r.Decision.Change.Journal, r.Stored.Journal
	e = intended[len(intended)-1]
	if n := len(stored); n > 0 && (r.Err == nil || stored[n-1].ID == e.ID) {
		return stored[n-1], true
	}
	e.Outcome, e.Reason = model.NotDone, model.ReasonNotDone
	return e, false
}

// window lasts from when it was asked of the ring until the repair began in it.
func (r Repair) window() span {
	return span{name: "window", start: r.Window.Issued, end: r.Began, attributes: []attribute.KeyValue{
		attribute.String("pulse_ring.window_id", r.Window.ID), attribute.String("pulse_ring.fence", r.Fence),
		moment("pulse_ring.window_expires", r.Window.Expires),
	}}
}

func noWindow(e model.Evaluation) span {
	return span{name: "window", start: e.Began, end: e.Began.Add(e.Took), failure: "The ring committed no window, so nothing was repaired."}
}

func (r Repair) repair(attempt model.Entry) span {
	var targets []string
	for _, a := range r.Decision.Actions {
		targets = append(targets, a.Target.String())
	}
	s := span{name: "repair", start: r.Began, end: r.Ended, failure: failure(attempt.Outcome, attempt.Message)}
	s.attributes = append(turn(attempt.Action, attempt.Cause, attempt.Outcome, attempt.Reason, attempt.Message),
		attribute.StringSlice("suture.targets", targets), attribute.String("suture.op", string(r.Decision.Proposed.Op)),
		attribute.Bool("suture.dry_run", r.Decision.Proposed.DryRun))
	if r.Err != nil {
		s.failure = model.Line(r.Err.Error())
	}
	return s
}
