package report

import (
	"fmt"
	"slices"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/sleep"
)

const (
	previewedTurns = 6
	// maxNamed is the most objects that text lists for one SleepInfo.
	maxNamed = 30
)

// SleepPreview is what some SleepInfos call for at the Header's time, and in the week from then.
type SleepPreview struct {
	Header
	// State is asleep if that of any SleepInfo is.
	State      SleepState        `json:"state"`
	SleepInfos []SchedulePreview `json:"sleepInfos"`
}

// SchedulePreview is one of them.
type SchedulePreview struct {
	Schedule
	// Week is that of its days and times alone, without an override or a pause. It is left out of one that cannot be understood.
	Week []Day `json:"week,omitempty"`
	// Selected is left out if it was not looked up. The Header says why.
	Selected []Object `json:"selected,omitzero"`

	week *week
}

// aboutSelection are the notes of a rehearsal that hold of the SleepInfo itself.
var aboutSelection = []model.Reason{model.ReasonNothingSelected, model.ReasonNameUnmatched, model.ReasonPatchFailed, model.ReasonProtected}

// NewSleepPreview takes what is selected from the decisions on their rehearsals, for the SleepInfos that those have.
func NewSleepPreview(h Header, infos []model.SleepInfo, decisions []model.SleepDecision) SleepPreview {
	standings := map[model.Subject]model.SleepStanding{}
	for _, d := range decisions {
		for _, standing := range d.Standings {
			standings[standing.SleepInfo.Subject] = standing
		}
	}
	preview := SleepPreview{Header: h, State: Awake, SleepInfos: []SchedulePreview{}}
	for i := range infos {
		info := &infos[i]
		s := SchedulePreview{Schedule: scheduleOf(info, h.Time, previewedTurns)}
		if info.Timetable == nil {
			s.Notes = []Note{{Reason: string(model.ReasonInvalidSleepInfo), Message: info.Invalid}}
		} else {
			s.week, s.Notes = weekOf(info.Timetable, h.Time), notesOf(sleep.Warnings(info))
			s.Week = s.week.days()
		}
		if standing, lookedUp := standings[info.Subject]; lookedUp {
			s.take(standing)
		}
		if preview.SleepInfos = append(preview.SleepInfos, s); s.State == Asleep {
			preview.State = Asleep
		}
	}
	return preview
}

func (s *SchedulePreview) take(standing model.SleepStanding) {
	s.Selected = []Object{}
	for _, sleeper := range standing.Selected {
		s.Selected = append(s.Selected, ObjectOf(sleeper.Subject))
	}
	for _, note := range notesOf(standing.Status.Notes) {
		if slices.Contains(aboutSelection, model.Reason(note.Reason)) && !slices.Contains(s.Notes, note) {
			s.Notes = append(s.Notes, note)
		}
	}
}

// Text gives the answer, and then each SleepInfo's week, turns, warnings and selection.
func (v SleepPreview) Text() string {
	p := newPage(v.Header)
	if len(v.SleepInfos) > 1 {
		asleep := 0
		for _, s := range v.SleepInfos {
			if s.State == Asleep {
				asleep++
			}
		}
		p.linef("%d of %d SleepInfos %s asleep.", asleep, len(v.SleepInfos), isOrAre(asleep))
	}
	for _, s := range v.SleepInfos {
		if len(v.SleepInfos) > 1 {
			p.row()
		}
		p.preview(s)
	}
	return p.finish(v.Header)
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

func (p *page) preview(s SchedulePreview) {
	state := string(s.State)
	if s.Paused && s.State == Asleep {
		state = "paused, in its hours of sleep,"
	}
	answer := fmt.Sprintf("%s is %s on %s", s.title(), state, s.local(p.now))
	if len(s.Next) > 0 && s.Next[0].To != s.State {
		answer += fmt.Sprintf(", and %s %s", s.Next[0].verb(), p.ahead(s.Next[0].At))
	}
	p.row(answer + ".")
	if p.row(); s.week != nil {
		p.week(s.week)
		if s.Paused || !s.AwakeUntil.IsZero() {
			p.drawn("", "This is the schedule alone, without its override or pause.", "")
		}
		p.row()
		p.row("", "Zone", s.TimeZone)
	}
	p.exceptions(s.Schedule)
	p.list("Next", each(s.Next, func(t Turn) string { return s.local(t.At) + ": " + t.verb() }))
	if s.week != nil && !s.week.Wakes() {
		p.row("", "Wakes", "Never, as it has no wakeUpAt. Once it is applied, each firing puts to sleep what exists then.")
	}
	p.list("Warning", each(s.Notes, Note.text))
	if s.Selected != nil {
		p.row("", "Selects", model.Counted(len(s.Selected), "object", "objects"))
		p.list("", firstOf(each(s.Selected, func(o Object) string { return o.subject().Short() })))
	}
}

func firstOf(lines []string) []string {
	if more := len(lines) - maxNamed; more > 1 {
		return append(lines[:maxNamed], fmt.Sprintf("and %d more, which -o json lists", more))
	}
	return lines
}
