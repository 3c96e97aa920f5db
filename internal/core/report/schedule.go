package report

import (
	"fmt"
	"strings"
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/sleep"
)

// SleepState is what a schedule calls for.
type SleepState string

// The states.
const (
	Awake  SleepState = "awake"
	Asleep SleepState = "asleep"
)

func stateOf(s kubegreen.State) SleepState {
	if s == kubegreen.Asleep {
		return Asleep
	}
	return Awake
}

// Schedule is a SleepInfo at the time of its document.
type Schedule struct {
	Object
	// State is the one that is due, with any override.
	State SleepState `json:"state"`
	// TimeZone is left out of one that cannot be understood.
	TimeZone string `json:"timeZone,omitempty"`
	// AwakeUntil and Paused are present while they are in force. A pause with no PausedUntil has no end.
	AwakeUntil  time.Time `json:"awakeUntil,omitzero"`
	Paused      bool      `json:"paused,omitempty"`
	PausedUntil time.Time `json:"pausedUntil,omitzero"`
	// Next are the turns to come, in order.
	Next  []Turn `json:"next"`
	Notes []Note `json:"notes,omitempty"`

	zone *time.Location
}

// Turn is when a schedule goes to sleep or wakes.
type Turn struct {
	At time.Time  `json:"at"`
	To SleepState `json:"to"`
}

// Note is one thing that a person may want to know.
type Note struct {
	// Object is as in deployment/web. It is left out for the SleepInfo itself.
	Object  string `json:"object,omitempty"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func notesOf(notes []kubegreen.Note) (all []Note) {
	for _, n := range notes {
		all = append(all, Note{Object: n.Object, Reason: n.Reason, Message: n.Message})
	}
	return all
}

func (n Note) text() string {
	return strings.TrimPrefix(fmt.Sprintf("%s: %s (%s)", n.Object, n.Message, n.Reason), ": ")
}

func scheduleOf(info *model.SleepInfo, at time.Time, turns int) Schedule {
	due := sleep.DueAt(info, at)
	s := Schedule{Object: ObjectOf(info.Subject), State: stateOf(due.State), Paused: due.Paused, Next: []Turn{}, zone: time.UTC}
	if info.Timetable != nil {
		s.zone, s.TimeZone = info.Timetable.Zone, info.Timetable.Zone.String()
	}
	if due.Overridden {
		s.AwakeUntil = info.AwakeUntil.UTC()
	}
	if due.Paused {
		s.PausedUntil = info.PausedUntil.UTC()
	}
	for next := due.Next; len(s.Next) < turns && next.At.After(at); next = sleep.DueAt(info, at).Next {
		s.Next, at = append(s.Next, Turn{At: next.At.UTC(), To: stateOf(next.To)}), next.At
	}
	return s
}

// SleepInfoTitle names one in a sentence.
func SleepInfoTitle(namespace, name string) string {
	return "SleepInfo " + strings.TrimPrefix(namespace+"/"+name, "/")
}

func (s Schedule) title() string { return SleepInfoTitle(s.Namespace, s.Name) }

// local gives a time on the schedule's own clock. The zone's letters tell the two passes of a repeated hour apart.
func (s Schedule) local(t time.Time) string { return t.In(s.zone).Format("Mon 02 Jan 2006 15:04 MST") }

func (t Turn) verb() string {
	if t.To == Asleep {
		return "sleeps"
	}
	return "wakes"
}

// ahead gives how far off a time is, rounded up to the minute.
func (p *page) ahead(t time.Time) string {
	left := (t.Sub(p.now) - 1).Truncate(time.Minute) + time.Minute
	if left <= 0 || left >= 3*day { // it overflows for an annotation that is centuries off
		return fmt.Sprintf("in %d days", (t.Unix()-p.now.Unix())/int64(day/time.Second))
	}
	return "in " + model.Span(left)
}

// exceptions adds the override and the pause.
func (p *page) exceptions(s Schedule) {
	if !s.AwakeUntil.IsZero() {
		p.row("", "Override", fmt.Sprintf("Kept awake until %s, %s", s.local(s.AwakeUntil), p.ahead(s.AwakeUntil)))
	}
	switch {
	case !s.PausedUntil.IsZero():
		p.row("", "Paused", fmt.Sprintf("Nothing more goes to sleep until %s, %s", s.local(s.PausedUntil), p.ahead(s.PausedUntil)))
	case s.Paused:
		p.row("", "Paused", "Nothing more goes to sleep until: suture sleep resume "+s.args())
	}
}

func (s Schedule) args() string {
	if s.Namespace == "" {
		return s.Name
	}
	return "-n " + s.Namespace + " " + s.Name
}
