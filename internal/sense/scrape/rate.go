package scrape

import (
	"math"
	"slices"
	"time"
	"unique"
)

// longestWindow is how far back a share looks for enough events. It spans two scrapes of a healthy node.
const longestWindow = 150 * time.Second

// A floor is the least of the whole that makes a share mean something.
type floor struct {
	least float64
	short error
}

var (
	periodFloor  = floor{20, fault("has counted too few CPU periods to tell")}
	packetFloor  = floor{100, fault("has counted too few packets to tell")}
	segmentFloor = floor{200, fault("has counted too few TCP segments to tell")}
	secondFloor  = floor{1, fault("gave samples that are too close in time to tell")}
)

// counts are two counters at one moment, of which the first is a part of the second.
type counts struct {
	part, whole float64
	// stamp is the sample's own time in milliseconds, or 0 for one that is read at each scrape.
	stamp int64
}

// unset is not sound until both of its counters have been seen.
var unset = counts{part: math.NaN(), whole: math.NaN()}

func (c counts) repeats(last counts) bool { return c.stamp != 0 && c.stamp == last.stamp }

func (c counts) behind(last counts) bool {
	return c.part < last.part || c.whole < last.whole || c.stamp < last.stamp
}

// A meter turns successive counts into a share.
type meter struct {
	// marks are the recent samples, oldest first. The rest is of the last of them.
	marks []mark
	stamp int64
	share float64
	err   error
}

type mark struct {
	part, whole float64
	// at is shared by the marks of one scrape.
	at unique.Handle[time.Time]
}

func (m *meter) take(c counts, enough floor, now time.Time) figure {
	var last counts
	begun := len(m.marks) > 0
	if begun {
		last = counts{m.latest().part, m.latest().whole, m.stamp}
	}
	switch {
	case !sound(c.part, c.whole):
		*m = meter{}
		return figure{err: errNumber}
	case begun && c.behind(last):
		return m.restart(c, now)
	case begun && c.repeats(last):
		return m.figure()
	}
	m.marks = slices.DeleteFunc(m.marks, func(old mark) bool { return now.Sub(old.at.Value()) > longestWindow })
	m.share, m.err = m.measure(c, enough)
	return m.mark(c, now)
}

func (m *meter) restart(c counts, now time.Time) figure {
	*m = meter{err: errBackwards}
	return m.mark(c, now)
}

func (m *meter) mark(c counts, now time.Time) figure {
	m.marks, m.stamp = append(m.marks, mark{c.part, c.whole, unique.Make(now)}), c.stamp
	return m.figure()
}

func (m *meter) latest() mark { return m.marks[len(m.marks)-1] }

func (m *meter) figure() figure {
	if m.err != nil {
		return figure{err: m.err}
	}
	return figure{value: m.share, at: m.latest().at.Value()}
}

// measure takes the shortest window that has enough events.
func (m *meter) measure(c counts, enough floor) (share float64, err error) {
	if len(m.marks) == 0 {
		return 0, errFirst
	}
	// A longer window may lower the latest share but not raise it, or one burst on an idle node would seem to last.
	latest := (c.part - m.latest().part) / (c.whole - m.latest().whole)
	for i, from := range slices.Backward(m.marks) {
		if part, whole := c.part-from.part, c.whole-from.whole; max(part, whole) >= enough.least && !math.IsNaN(latest) {
			m.marks = slices.Delete(m.marks, 0, i)
			return min(part/whole, latest, 1), nil
		}
	}
	return 0, enough.short
}

// A tally is the counts in one reply, by cgroup or by interface.
type tally map[string]counts

func (t tally) add(key string, s *sample, isPart bool) error {
	c, seen := t[key]
	if !seen {
		c = unset
	}
	if isPart {
		c.part = s.value
	} else {
		c.whole = s.value
	}
	c.stamp = s.stamp
	if t[key] = c; len(t) > maxSeries || len(key) > maxKey {
		return errEnormous
	}
	return nil
}

// links meters the drops on all of a node's interfaces, which come and go.
type links struct {
	last  tally
	total counts
	meter meter
}

// take is given the dropped packets as the part, and the sent as the whole, which leaves out the dropped.
func (l *links) take(seen tally, now time.Time) figure {
	if len(seen) == 0 {
		return figure{err: fault("reports none of the node's network interfaces")}
	}
	var backwards bool
	l.total.stamp = 0
	for device, c := range seen {
		if !sound(c.part, c.whole) {
			*l = links{}
			return figure{err: errNumber}
		}
		if last, had := l.last[device]; had && c.behind(last) {
			backwards = true
		} else if had {
			l.total.part += c.part - last.part
			l.total.whole += c.part - last.part + c.whole - last.whole
		}
		l.total.stamp = max(l.total.stamp, c.stamp)
	}
	if l.last = seen; backwards {
		return l.meter.restart(l.total, now)
	}
	return l.meter.take(l.total, packetFloor, now)
}
