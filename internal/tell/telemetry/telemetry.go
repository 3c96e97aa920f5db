// Package telemetry tells people what Suture does: logs keyed by object, Events and metrics.
package telemetry

import (
	"context"
	"log/slog"

	"suture.dev/suture/internal/core/model"
)

// Teller is the evaluator's voice.
type Teller struct {
	*Metrics
	Log    *slog.Logger
	Events *Events
	// Replica names this replica.
	Replica string
}

// Leading reports the start or the end of this replica's term.
func (t *Teller) Leading(leads bool) {
	t.lead(leads)
	if leads {
		t.Log.Info("leading", "replica", t.Replica)
	} else {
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
	about(t.Log, s).Error("will try again", "error", model.Line(err.Error()))
}

// Tell reports a turn in a subject's story as a log line, a count and an Event on the subject.
func (t *Teller) Tell(n model.Notice) {
	level := slog.LevelInfo
	if alarming(n) {
		level = slog.LevelWarn
	}
	about(t.Log, n.About.Subject).Log(context.Background(), level, n.Message, "cause", n.Cause, "action", n.Step, "outcome", n.Outcome, "reason", n.Reason)
	t.count(n)
	t.Events.Add(n, t.Replica)
}

func alarming(n model.Notice) bool { return n.Reason.NeedsPerson() || n.Outcome == model.Failed }

func about(log *slog.Logger, s model.Subject) *slog.Logger {
	if s == (model.Subject{}) {
		return log
	}
	return log.With("kind", s.Kind, "namespace", s.Namespace, "name", s.Name)
}
