// Package telemetry tells people what Suture does: logs keyed by object, Events and metrics. It passes the same on to the traces.
package telemetry

import (
	"context"
	"log/slog"
	"sync/atomic"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/tell/trace"
)

// Teller is the evaluator's voice.
type Teller struct {
	*Metrics
	Log    *slog.Logger
	Events *Events
	// Traces is nil unless they are exported. The log has their IDs either way, as they also name incidents.
	Traces *trace.Tracer
	// Replica names this replica.
	Replica string

	// incidents are those that the latest evaluation found in the records.
	incidents atomic.Pointer[map[model.Subject]model.Incident]
}

// Evaluated reports a turn of the loop.
func (t *Teller) Evaluated(e model.Evaluation) {
	t.Metrics.Evaluated(e)
	t.Traces.Evaluated(e)
	if e.Result == model.Skipped {
		return
	}
	incidents := make(map[model.Subject]model.Incident, len(e.Plan.Decisions))
	for d := range e.Plan.Records {
		incidents[d.Patient.Subject] = d.Change.Record.Incident()
	}
	t.incidents.Store(&incidents)
}

// Leading reports the start or the end of this replica's term.
func (t *Teller) Leading(leads bool) {
	t.lead(leads)
	if leads {
		t.Log.Info("leading", "replica", t.Replica)
	} else {
		t.Traces.Deposed()
		t.Log.Info("no longer leading", "replica", t.Replica)
	}
}

// ControlPlaneTurned reports that the control plane has turned sick, or well.
func (t *Teller) ControlPlaneTurned(state model.ControlPlane) {
	if state.Sick != "" {
		t.sick.Set(1)
		t.Log.Warn("the control plane is sick, so Suture is read-only", "why", state.Sick)
	} else {
		t.sick.Set(0)
		t.Log.Info("the control plane is well again")
	}
}

// Failed reports an error that the next evaluation will try to get past.
func (t *Teller) Failed(s model.Subject, err error) {
	t.errors.Inc()
	var incident model.Incident
	if incidents := t.incidents.Load(); incidents != nil {
		incident = (*incidents)[s]
	}
	about(t.Log, s, incident).Error("will try again", "error", model.Line(err.Error()))
}

// Tell reports a turn in a subject's story as a log line, a count, a span and an Event on the subject.
func (t *Teller) Tell(n model.Notice) {
	t.announce(n)
	t.count(n)
	t.Traces.Tell(n)
}

func (t *Teller) announce(n model.Notice) {
	level := slog.LevelInfo
	if alarming(n) {
		level = slog.LevelWarn
	}
	about(t.Log, n.About.Subject, n.Incident).Log(context.Background(), level, n.Message, "cause", n.Cause, "action", n.Step, "outcome", n.Outcome, "reason", n.Reason)
	t.Events.Add(n, t.Replica)
}

func alarming(n model.Notice) bool { return n.Reason.NeedsPerson() || n.Outcome == model.Failed }

func about(log *slog.Logger, s model.Subject, incident model.Incident) *slog.Logger {
	if !incident.IsZero() {
		log = log.With("trace_id", incident.Trace())
	}
	if s == (model.Subject{}) {
		return log
	}
	return log.With("kind", s.Kind, "namespace", s.Namespace, "name", s.Name)
}
