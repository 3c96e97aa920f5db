package timetable

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// firings are the wall times of one of a timetable's two turns, as sets of bits. The zero value has none.
type firings struct{ days, hours, minutes uint64 }

var clockParser = cron.NewParser(cron.Minute | cron.Hour)

// parseClock reads hours, a colon and minutes.
func parseClock(text string) (f firings, err error) {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		items = append(items, strings.TrimSpace(item))
	}
	fields := strings.Split(strings.Join(items, ","), ":")
	if len(fields) != 2 || strings.ContainsAny(text, "@=") { // with those, the parser would read a descriptor or a zone
		return f, errors.New("must be hours, a colon and minutes, such as 19:00, with no seconds")
	}
	parsed, err := clockParser.Parse(fields[1] + " " + fields[0])
	if err == nil {
		spec := parsed.(*cron.SpecSchedule)
		f.hours, f.minutes = spec.Hour&(1<<24-1), spec.Minute&(1<<60-1)
	}
	if f.hours == 0 || f.minutes == 0 {
		return f, errors.New("must have hours from 0 to 23 and minutes from 0 to 59, or cron fields such as 12,18:*/5")
	}
	return f, nil
}

var dayNames = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// parseDays is not cron's parser, which knows no 7 and no range across a Sunday.
func parseDays(text string) (days uint64, err error) {
	for _, item := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		first, last, step, ok := parseSpan(item)
		if !ok {
			return 0, fmt.Errorf("%q is no day or range of days, such as 1-5 or Mon-Fri; Sunday is 0 or 7", item)
		}
		for day := first; day <= last; day += step {
			days |= 1 << (day % 7)
		}
	}
	if days == 0 {
		return 0, errors.New("must name a day, such as 1-5, Mon-Fri or *")
	}
	return days, nil
}

func parseSpan(item string) (first, last, step int, ok bool) {
	span, stride, stepped := strings.Cut(item, "/")
	from, to, ranged := strings.Cut(span, "-")
	first, last, step = dayNumber(from), dayNumber(to), 1
	switch span = strings.TrimSpace(span); {
	case span == "*" || span == "?":
		first, last = 0, 6
	case !ranged && stepped:
		last = max(first, 6)
	case !ranged:
		last = first
	case last >= 0 && last < first:
		last += 7
	}
	if stepped {
		step, _ = strconv.Atoi(strings.TrimSpace(stride))
	}
	return first, last, min(step, 8), first >= 0 && last >= 0 && step > 0
}

// dayNumber gives -1 for what is no day.
func dayNumber(text string) int {
	text = strings.ToLower(strings.TrimSpace(text))
	if n, err := strconv.ParseUint(text, 10, 3); err == nil {
		return int(n)
	}
	return slices.Index(dayNames, text)
}

func (f firings) none() bool { return f.days == 0 || f.hours == 0 || f.minutes == 0 }

func (f firings) shared(other firings) firings {
	return firings{f.days & other.days, f.hours & other.hours, f.minutes & other.minutes}
}

func (f firings) inHour(wall time.Time) bool {
	return f.days&(1<<wall.Weekday()) != 0 && f.hours&(1<<wall.Hour()) != 0
}

func (f firings) minutesOf(hour time.Time) uint64 {
	if f.inHour(hour) {
		return f.minutes
	}
	return 0
}

// latest gives the last at or before a wall time. There must be some.
func (f firings) latest(wall time.Time) time.Time {
	hour, upTo := wall.Truncate(time.Hour), uint64(1)<<(wall.Minute()+1)-1
	for ; !f.inHour(hour) || f.minutes&upTo == 0; hour = hour.Add(-time.Hour) {
		upTo = 1<<60 - 1
	}
	return hour.Add(time.Duration(bits.Len64(f.minutes&upTo)-1) * time.Minute)
}

// next gives the first after a wall time. There must be some.
func (f firings) next(wall time.Time) time.Time {
	hour, past := wall.Truncate(time.Hour), uint64(1)<<(wall.Minute()+1)-1
	for ; !f.inHour(hour) || f.minutes&^past == 0; hour = hour.Add(time.Hour) {
		past = 0
	}
	return hour.Add(time.Duration(bits.TrailingZeros64(f.minutes&^past)) * time.Minute)
}
