// Package telemetry tells people what Suture does: logs keyed by object, Events and metrics.
package telemetry

import (
	"context"
	"log/slog"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

const eventTimeout = 5 * time.Second

// Teller is the evaluator's voice.
type Teller struct {
	*Metrics
	Log     *slog.Logger
	Cluster *kube.Cluster
	// Replica names this replica in Events.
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

// Granted reports a repair window.
func (t *Teller) Granted(fence int64, expires time.Time, actions []model.ActionID) {
	t.Log.Debug("window granted", "fence", fence, "expires", expires, "actions", actions)
}

// Failed reports an error that the next evaluation will try to get past.
func (t *Teller) Failed(s model.Subject, err error) {
	t.errors.Inc()
	t.about(s).Error("will try again", "error", model.Line(err.Error()))
}

// Tell reports a turn in a subject's story as a log line, a count and an Event on the subject.
func (t *Teller) Tell(ctx context.Context, n model.Notice) {
	level, eventType := slog.LevelInfo, corev1.EventTypeNormal
	if n.Reason.NeedsPerson() || n.Outcome == model.Failed {
		level, eventType = slog.LevelWarn, corev1.EventTypeWarning
	}
	t.about(n.About.Subject).Log(ctx, level, n.Message, "cause", n.Cause, "action", n.Step, "outcome", n.Outcome, "reason", n.Reason)
	t.count(n)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), eventTimeout)
	defer cancel()
	if err := t.Cluster.Create(ctx, t.event(n, eventType)); err != nil {
		t.about(n.About.Subject).Warn("the Event is lost; the journal has the entry", "error", model.Line(err.Error()))
	}
}

func (t *Teller) about(s model.Subject) *slog.Logger {
	if s == (model.Subject{}) {
		return t.Log
	}
	return t.Log.With("kind", s.Kind, "namespace", s.Namespace, "name", s.Name)
}

func (t *Teller) event(n model.Notice, eventType string) *eventsv1.Event {
	return &eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: n.About.Namespace, GenerateName: "suture-"},
		EventTime:  metav1.NowMicro(),
		Regarding: corev1.ObjectReference{
			APIVersion: n.About.APIVersion, Kind: n.About.Kind.Bare(), Namespace: n.About.Namespace, Name: n.About.Name, UID: types.UID(n.About.UID),
		},
		ReportingController: "suture.dev/suture", ReportingInstance: t.Replica,
		Type: eventType, Action: string(n.Step), Reason: string(n.Reason), Note: n.Message,
	}
}
