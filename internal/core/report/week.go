package report

import (
	"fmt"
	"strings"
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/timetable"
)

const (
	day       = 24 * time.Hour
	halfHour  = 30 * time.Minute
	weekDays  = 7
	dayLayout = "Mon 02 Jan"
)

// Day is one local day of a schedule.
type Day struct {
	Date          string `json:"date"`
	AsleepMinutes int    `json:"asleepMinutes"`
	// HalfHours has a character for each on the local clock: # asleep, . awake, ~ some of each, and a space if the clock skips it.
	HalfHours string `json:"halfHours"`
}

// cell is the states that a stretch of the local clock has. One that the clock repeats has those of both passes.
type cell uint8

const (
	cellAwake cell = 1 << iota
	cellAsleep
)

func (c cell) mark() byte { return " .#~"[c] }

func cellAt(t *timetable.Timetable, at time.Time) cell {
	if t.Spell(at).IsZero() {
		return cellAwake
	}
	return cellAsleep
}

// week is a timetable's seven local days, from that of an instant.
type week struct {
	*timetable.Timetable
	// first is the first day's midnight, as a wall time.
	first  time.Time
	cells  [weekDays][day / halfHour]cell
	asleep [weekDays]time.Duration
	// changes are the instants at which the clock changes.
	changes []time.Time
	// crowded is the start of the first hour to come with turns too close for the cells to show, if there is one.
	crowded time.Time
}

// into is how far an instant is into its hour, or half hour, on the local clock.
func (w *week) into(at time.Time, unit time.Duration) time.Duration {
	return w.Wall(at).Sub(w.Wall(at).Truncate(unit))
}

// weekOf walks real time, so that a day may have 23 hours or 25, and no midnight.
func weekOf(t *timetable.Timetable, from time.Time) *week {
	w := &week{Timetable: t, first: t.Wall(from).Truncate(day)}
	at := from.Add(-w.into(from, day) - 3*time.Hour) // further than a clock goes back
	for next := t.Next(at); w.Wall(at).Sub(w.first) < weekDays*day; {
		end := at.Add(halfHour - w.into(at, halfHour))
		if _, change := at.In(t.Zone).ZoneBounds(); change.After(at) && change.Before(end) {
			end = change
		}
		switch {
		case !next.At.IsZero() && !next.At.After(end):
			w.fill(at, end, t.Slept(at, end))
			next = t.Next(end)
		case next.To == kubegreen.Awake || !t.Wakes():
			w.fill(at, end, end.Sub(at))
		default:
			w.fill(at, end, 0)
		}
		at = end
	}
	w.crowded = w.firstCrowded(from)
	return w
}

// fill is for a stretch with one offset and one cell.
func (w *week) fill(from, to time.Time, slept time.Duration) {
	since := w.Wall(from).Sub(w.first)
	if since < 0 {
		return
	}
	c := &w.cells[since/day][since%day/halfHour]
	if slept > 0 {
		*c |= cellAsleep
	}
	if slept < to.Sub(from) {
		*c |= cellAwake
	}
	w.asleep[since/day] += slept
	if w.Wall(to).Sub(w.Wall(from)) != to.Sub(from) {
		w.changes = append(w.changes, to)
	}
}

func (w *week) firstCrowded(from time.Time) time.Time {
	if !w.Wakes() || !w.Sleeps() {
		return time.Time{}
	}
	for turn := w.Next(from.Add(-w.into(from, time.Hour) - time.Second)).At; w.Wall(turn).Sub(w.first) < weekDays*day; {
		next := w.Next(turn).At
		if next.Sub(turn) < halfHour {
			return turn.Add(-w.into(turn, time.Hour))
		}
		turn = next
	}
	return time.Time{}
}

func (w *week) days() []Day {
	days := make([]Day, weekDays)
	for i, cells := range w.cells {
		var marks []byte
		for _, c := range cells {
			marks = append(marks, c.mark())
		}
		days[i] = Day{Date: w.first.AddDate(0, 0, i).Format(time.DateOnly), AsleepMinutes: int(w.asleep[i] / time.Minute), HalfHours: string(marks)}
	}
	return days
}

// drawn adds a line of Suture's own, whose spaces count.
func (p *page) drawn(label, marks, tail string) {
	_, _ = fmt.Fprintln(p.table, strings.TrimRight(fmt.Sprintf("  %-10s  %s  %s", label, marks, tail), " ")) // a strings.Builder cannot fail
}

func ruler(end, step, width int) (text string) {
	for n := 0; n < end; n += step {
		text += fmt.Sprintf("%-*s", width, fmt.Sprintf("%02d", n))
	}
	return text
}

func (p *page) week(w *week) {
	p.drawn("", ruler(24, 3, 6), "asleep")
	for i, d := range w.days() {
		total := "-"
		if d.AsleepMinutes > 0 {
			total = model.Span(time.Duration(d.AsleepMinutes) * time.Minute)
		}
		p.drawn(w.first.AddDate(0, 0, i).Format(dayLayout), d.HalfHours, total)
	}
	p.drawn("", "# asleep  . awake  ~ some of each, by the half hour", "")
	for _, at := range w.changes {
		p.drawn("", w.changeText(at), "")
	}
	if w.crowded.IsZero() {
		return
	}
	var marks []byte
	for minute := range time.Duration(60) {
		marks = append(marks, cellAt(w.Timetable, w.crowded.Add(minute*time.Minute)).mark())
	}
	p.row()
	p.drawn("By minute", ruler(60, 10, 10), "")
	p.drawn(w.Wall(w.crowded).Format("Mon 15:04"), string(marks), "")
}

func (w *week) changeText(at time.Time) string {
	before, after := w.Wall(at.Add(-time.Second)).Add(time.Second), w.Wall(at)
	if after.After(before) {
		return fmt.Sprintf("On %s the clock skips from %s to %s.", before.Format(dayLayout), before.Format("15:04"), after.Format("15:04"))
	}
	return fmt.Sprintf("On %s the clock shows %s to %s twice.", after.Format(dayLayout), after.Format("15:04"), before.Format("15:04"))
}
