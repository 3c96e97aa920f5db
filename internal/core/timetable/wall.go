package timetable

import "time"

// A wall time is what a local clock shows, held as if it were UTC. A firing happens when the clock first reaches it.
// So one that a change of the clock skips fires as the gap ends, and one that it repeats fires once.

func (t *Timetable) offset(at time.Time) time.Duration {
	_, seconds := at.In(t.Zone).Zone()
	return time.Duration(seconds) * time.Second
}

// Wall gives the wall time of an instant.
func (t *Timetable) Wall(at time.Time) time.Time { return at.UTC().Add(t.offset(at)) }

// reached gives the latest wall time that the clock has shown.
func (t *Timetable) reached(at time.Time) time.Time {
	wall := t.Wall(at)
	if changed, _ := at.In(t.Zone).ZoneBounds(); !changed.IsZero() {
		if before := t.Wall(changed.Add(-time.Second)); before.After(wall) {
			return before
		}
	}
	return wall
}

// instant gives when the clock first reaches a wall time.
func (t *Timetable) instant(wall time.Time) time.Time {
	const day = 24 * time.Hour // more than any offset, and less than the time between two changes
	before, after := t.offset(wall.Add(-day)), t.offset(wall.Add(day))
	for _, offset := range []time.Duration{before, after} {
		if at := wall.Add(-offset); t.offset(at) == offset {
			return at
		}
	}
	gapEnd, _ := wall.Add(-before).In(t.Zone).ZoneBounds()
	return gapEnd.UTC()
}
