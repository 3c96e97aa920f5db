package notify

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
)

const routingKeyLength = 32

// event is one of PagerDuty's Events API v2.
type event struct {
	RoutingKey string   `json:"routing_key"`
	Action     string   `json:"event_action"`
	DedupKey   string   `json:"dedup_key"`
	Payload    *payload `json:"payload,omitempty"`
}

type payload struct {
	// Summary may have 1024 characters, as a model.Line may.
	Summary   string    `json:"summary"`
	Source    string    `json:"source"`
	Severity  string    `json:"severity"`
	Timestamp time.Time `json:"timestamp"`
	Group     string    `json:"group,omitempty"`
	Class     string    `json:"class"`
	Details   letter    `json:"custom_details"`
}

func events(r route, letters []letter) []any {
	l := letters[0]
	trigger := event{RoutingKey: r.routingKey, Action: "trigger", DedupKey: l.ID, Payload: &payload{
		Summary: l.Title, Source: model.SubjectOf(l.Subject).String(), Severity: "error", Timestamp: l.StartedAt, Group: l.Subject.Namespace, Class: l.Reason, Details: l,
	}}
	if severity := string(l.Labels["severity"]); slices.Contains([]string{"critical", "error", "warning", "info"}, severity) {
		trigger.Payload.Severity = severity
	}
	resolve := event{RoutingKey: r.routingKey, Action: "resolve", DedupKey: l.ID}
	switch {
	case l.late: // PagerDuty drops a resolve of what it has not heard of
		trigger.Payload.Severity = "info"
		return []any{trigger, resolve}
	case l.State == resolved:
		return []any{resolve}
	default:
		return []any{trigger}
	}
}
