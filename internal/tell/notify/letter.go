package notify

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/escalate"
	"suture.dev/suture/internal/core/model"
)

const letterVersion = 1

type state string

const (
	firing   state = "firing"
	resolved state = "resolved"
)

// letter is a message as people get it. Its JSON is what a webhook is sent, and so a promise.
type letter struct {
	Version   int              `json:"version"`
	ID        string           `json:"id"`
	State     state            `json:"state"`
	Title     string           `json:"title"`
	Subject   v1alpha1.Culprit `json:"subject"`
	Reason    string           `json:"reason"`
	StartedAt time.Time        `json:"startedAt"`
	EndedAt   time.Time        `json:"endedAt,omitzero"`
	v1alpha1.MessageDetails
	Explain string                           `json:"explain"`
	Labels  map[string]v1alpha1.MessageLabel `json:"labels,omitempty"`

	// late is true of the end of what the destination has not heard of.
	late bool
}

func stateOf(m v1alpha1.Message) state {
	if m.EndedAt.IsZero() {
		return firing
	}
	return resolved
}

// write takes a reminder's details from the record, as the status keeps none of what has been delivered.
func write(d *model.Destination, m v1alpha1.Message, troubles *model.Troubles) letter {
	subject := model.SubjectOf(m.Subject)
	l := letter{
		Version: letterVersion, ID: m.ID, State: stateOf(m), Subject: m.Subject, Reason: m.Reason, StartedAt: m.StartedAt.UTC(), EndedAt: m.EndedAt.UTC(),
		Title: fmt.Sprintf("%s needs a person: %s", subject, m.Reason), Explain: "suture explain " + subject.Args(), Labels: d.Spec.Labels,
	}
	if subject.Kind == model.KindOutage {
		l.Explain = "suture explain " + subject.RecordName()
	}
	if m.Details != nil {
		l.MessageDetails, l.late = *m.Details, l.State == resolved
	} else if r := troubles.Records[subject]; r != nil && l.State == firing {
		l.MessageDetails = *escalate.Details(r)
	}
	switch {
	case l.late:
		l.Title = fmt.Sprintf("%s needed a person, and no longer does: %s", subject, m.Reason)
	case l.State == resolved && model.Reason(m.Reason) == model.ReasonAwaitingApproval:
		l.Title = fmt.Sprintf("%s no longer awaits that approval", subject)
	case l.State == resolved:
		l.Title = fmt.Sprintf("%s no longer needs a person: %s is over", subject, m.Reason)
	}
	l.Title = model.Line(l.Title)
	return l
}

// description is all but the title and the labels, as lines for people.
func (l *letter) description() []string {
	var lines []string
	if l.Cause != "" {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("Cause: %s. %s", l.Cause, l.Summary)))
	} else if l.Summary != "" {
		lines = append(lines, l.Summary)
	}
	if l.Culprit.Name != "" && l.Culprit != l.Subject {
		lines = append(lines, "At fault: "+model.Line(model.SubjectOf(l.Culprit).String()))
	}
	for _, attempt := range l.Tried {
		lines = append(lines, "Tried: "+attempt)
	}
	if l.State == resolved {
		return append(lines, fmt.Sprintf("From %s to %s.", l.StartedAt.Format(time.RFC3339), l.EndedAt.Format(time.RFC3339)))
	}
	return append(lines, "Next: "+l.Advice, "More: "+l.Explain)
}

// labelLine is empty if there are none.
func (l *letter) labelLine() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(l.Labels)) {
		pairs = append(pairs, name+"="+model.Line(string(l.Labels[name])))
	}
	return strings.Join(pairs, " ")
}
