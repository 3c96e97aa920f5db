package notify

import (
	"maps"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
)

// alertLife is how long an alert fires without a reminder. It outlasts an upgrade of Suture, whatever Alertmanager's resolve_timeout.
const alertLife = 15 * time.Minute

// alert is one of Alertmanager's API v2. Its labels are its identity, so none of them changes within a message's life.
type alert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	StartsAt    time.Time         `json:"startsAt"`
	EndsAt      time.Time         `json:"endsAt"`
}

func alerts(_ route, letters []letter) []any {
	var batch []alert
	for _, l := range letters {
		a := alert{
			Labels:      map[string]string{"severity": "warning"},
			Annotations: map[string]string{"summary": l.Title, "description": strings.Join(l.description(), "\n")},
			StartsAt:    l.StartedAt, EndsAt: l.EndedAt,
		}
		for name, value := range l.Labels {
			a.Labels[name] = string(value)
		}
		// Suture's own come last, so that no namespace can speak for another, or as another alert.
		maps.Copy(a.Labels, map[string]string{"alertname": "SutureEscalation", "id": l.ID, "kind": l.Subject.Kind, "name": l.Subject.Name, "reason": l.Reason})
		if l.Subject.Namespace != "" {
			a.Labels["namespace"] = l.Subject.Namespace
		}
		if l.State == firing {
			a.EndsAt = model.Later(time.Now(), l.StartedAt).Add(alertLife).UTC()
		}
		batch = append(batch, a)
	}
	return []any{batch}
}
