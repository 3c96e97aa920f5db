package alerts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"suture.dev/suture/internal/core/runbook"
)

// flaw is what is wrong with an alert. Unlike the decoder's errors, it quotes nothing.
type flaw string

func (f flaw) Error() string { return string(f) }

// posted is an alert that is checked as it is decoded, so that the first bad one ends the work.
type posted runbook.Alert

func (p *posted) UnmarshalJSON(text []byte) error {
	var a struct {
		Status   string            `json:"status"`
		Labels   map[string]string `json:"labels"`
		StartsAt time.Time         `json:"startsAt"`
		EndsAt   time.Time         `json:"endsAt"`
	}
	switch err := json.Unmarshal(text, &a); {
	case err != nil:
		return flaw("must be an object, with strings for labels and times as in RFC 3339")
	case a.Status != "firing" && a.Status != "resolved":
		return flaw("must have the status firing or resolved")
	case len(a.Labels) == 0:
		return flaw("must have labels")
	case a.StartsAt.Unix() < 0 || a.StartsAt.UTC().Year() > 9999:
		return flaw("must have a startsAt, in the years 1970 to 9999")
	}
	var until time.Time
	if a.Status == "resolved" {
		until = cmp.Or(a.EndsAt.UTC(), a.StartsAt)
	}
	*p = posted(runbook.NewAlert(a.Labels, a.StartsAt, until))
	return nil
}

// parse reads only the alerts: Alertmanager adds fields without changing its version, and a group's status says nothing of theirs.
func parse(body []byte) ([]runbook.Alert, error) {
	var message struct {
		Alerts []posted `json:"alerts"`
	}
	err := json.Unmarshal(body, &message)
	if f, flawed := errors.AsType[flaw](err); flawed {
		return nil, fmt.Errorf("each alert %w; nothing was recorded", f)
	}
	if err != nil || message.Alerts == nil {
		return nil, errors.New("the body must be a JSON object with a list of alerts, as Alertmanager's webhook sends")
	}
	alerts := make([]runbook.Alert, len(message.Alerts))
	for i, p := range message.Alerts {
		alerts[i] = runbook.Alert(p)
	}
	return alerts, nil
}
