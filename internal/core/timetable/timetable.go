// Package timetable gives the state that a SleepInfo's days and times call for at any instant. It is asleep if the latest
// sleep firing is later than the latest wake firing.
package timetable

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/zone"
)

// Timetable is a SleepInfo's days, times and zone.
type Timetable struct {
	Zone        *time.Location
	sleep, wake firings
}

// Parse names the field that it cannot read.
func Parse(spec kubegreen.SleepInfoSpec) (t *Timetable, err error) {
	t = &Timetable{}
	if t.sleep, err = parseClock(string(spec.SleepAt)); err != nil {
		return nil, fmt.Errorf("spec.sleepAt: %w", err)
	}
	if t.sleep.days, err = parseDays(spec.Weekdays.String()); err != nil {
		return nil, fmt.Errorf("spec.weekdays: %w", err)
	}
	if t.Zone, err = zone.Named(spec.TimeZone); err != nil {
		return nil, fmt.Errorf("spec.timeZone: %q is no IANA time zone, such as Europe/Rome", spec.TimeZone)
	}
	switch {
	case spec.WakeUpAt == "" && spec.WakeUpWeekdays != nil:
		return nil, errors.New("spec.wakeUpWeekdays: needs a wakeUpAt")
	case spec.WakeUpAt == "":
		return t, nil
	}
	if t.wake, err = parseClock(string(spec.WakeUpAt)); err != nil {
		return nil, fmt.Errorf("spec.wakeUpAt: %w", err)
	}
	if t.wake.days, err = parseDays(cmp.Or(spec.WakeUpWeekdays, &spec.Weekdays).String()); err != nil {
		return nil, fmt.Errorf("spec.wakeUpWeekdays: %w", err)
	}
	return t, nil
}

// String is the same for two timetables that fire alike.
func (t *Timetable) String() string { return fmt.Sprint(t.Zone, t.sleep, t.wake) }

// Wakes is false of one with no wakeUpAt.
func (t *Timetable) Wakes() bool { return !t.wake.none() }

// Coincides is true if it would sometimes sleep and wake at once. It is then awake.
func (t *Timetable) Coincides() bool { return !t.sleep.shared(t.wake).none() }

// Sleeps is false if a wake firing coincides with every sleep firing.
func (t *Timetable) Sleeps() bool { return t.sleep.shared(t.wake) != t.sleep }

// Spell gives when the spell of sleep began that an instant is in, or zero if it is awake then. Where there is no
// wakeUpAt, each firing begins a spell.
func (t *Timetable) Spell(at time.Time) time.Time {
	wall := t.reached(at)
	slept := t.instant(t.sleep.latest(wall))
	if !t.Wakes() {
		return slept
	}
	if woke := t.instant(t.wake.latest(wall)); slept.After(woke) {
		return t.following(t.sleep, woke)
	}
	return time.Time{}
}

func (t *Timetable) following(f firings, at time.Time) time.Time {
	return t.instant(f.next(t.reached(at)))
}

// Turn is the beginning of a spell, or its end.
type Turn struct {
	At time.Time
	To kubegreen.State
}

// Next gives the first turn after an instant. It is zero for a timetable that never sleeps.
func (t *Timetable) Next(at time.Time) Turn {
	switch {
	case !t.Sleeps():
		return Turn{}
	case t.Wakes() && !t.Spell(at).IsZero():
		return Turn{t.following(t.wake, at), kubegreen.Awake}
	}
	for at = t.nextSleep(at); t.Spell(at).IsZero(); { // a gap in the clock can make two firings coincide
		at = t.nextSleep(at)
	}
	return Turn{at, kubegreen.Asleep}
}

// nextSleep passes over the sleep firings that are wake firings too. Each of the others differs in its day, its hour or its minute.
func (t *Timetable) nextSleep(at time.Time) (first time.Time) {
	s, w := t.sleep, t.wake
	for _, f := range []firings{{s.days &^ w.days, s.hours, s.minutes}, {s.days, s.hours &^ w.hours, s.minutes}, {s.days, s.hours, s.minutes &^ w.minutes}} {
		if f.none() {
			continue
		}
		if next := t.following(f, at); first.IsZero() || next.Before(first) {
			first = next
		}
	}
	return first
}

// Slept gives how long it is asleep in a stretch that lies within one hour of the local clock, with no change of that clock.
// It costs the same however many turns there are.
func (t *Timetable) Slept(from, to time.Time) (slept time.Duration) {
	wall := t.Wall(from)
	hour := wall.Truncate(time.Hour)
	sleeps, wakes, reached := t.sleep.minutesOf(hour), t.wake.minutesOf(hour), t.reached(from).Sub(hour)
	asleep, end := !t.Spell(from).IsZero(), wall.Sub(hour)+to.Sub(from)
	for at := wall.Sub(hour); at < end; {
		next := min(at.Truncate(time.Minute)+time.Minute, end)
		if asleep {
			slept += next - at
		}
		if at = next; at > reached {
			minute := uint64(1) << (at / time.Minute)
			asleep = (asleep || sleeps&minute != 0) && wakes&minute == 0
		}
	}
	return slept
}
