package timetable_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/timetable"
)

func spec(days, sleepAt, wakeUpAt, zone string) kubegreen.SleepInfoSpec {
	return kubegreen.SleepInfoSpec{Weekdays: intstr.FromString(days), SleepAt: kubegreen.TimeOfDay(sleepAt), WakeUpAt: kubegreen.TimeOfDay(wakeUpAt), TimeZone: zone}
}

func parse(t *testing.T, s kubegreen.SleepInfoSpec) *timetable.Timetable {
	t.Helper()
	table, err := timetable.Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func at(text string) time.Time {
	when, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return when.UTC()
}

// turns gives the next few, as "Asleep Mon 20:00".
func turns(table *timetable.Timetable, from time.Time, n int) string {
	var all []string
	for range n {
		turn := table.Next(from)
		all, from = append(all, fmt.Sprint(turn.To, " ", turn.At.In(table.Zone).Format("Mon 15:04 -07"))), turn.At
	}
	return strings.Join(all, ", ")
}

func TestATimeThatTheClockSkipsFiresAsTheGapEndsAndOneThatItRepeatsFiresOnce(t *testing.T) {
	for _, c := range []struct{ sleepAt, wakeUpAt, from, want string }{
		{"2:15", "6:00", "2031-03-09T00:00:00-05:00", "Asleep Sun 03:00 -04, Awake Sun 06:00 -04, Asleep Mon 02:15 -04"},
		{"23:00", "2:15", "2031-03-09T00:00:00-05:00", "Awake Sun 03:00 -04, Asleep Sun 23:00 -04, Awake Mon 02:15 -04"},
		{"2:40", "2:10", "2031-03-08T12:00:00-05:00", "Awake Sun 03:00 -04, Asleep Mon 02:40 -04, Awake Tue 02:10 -04"}, // they coincide in the gap
		{"1:10", "1:40", "2031-11-02T00:00:00-04:00", "Asleep Sun 01:10 -04, Awake Sun 01:40 -04, Asleep Mon 01:10 -05"},
		{"1:30", "", "2031-11-02T00:00:00-04:00", "Asleep Sun 01:30 -04, Asleep Mon 01:30 -05, Asleep Tue 01:30 -05"},
	} {
		if got := turns(parse(t, spec("*", c.sleepAt, c.wakeUpAt, "America/New_York")), at(c.from), 3); got != c.want {
			t.Errorf("%s to %s:\n got %s\nwant %s", c.sleepAt, c.wakeUpAt, got, c.want)
		}
	}
}

func TestWeekdaysHaveTheirPlainMeaning(t *testing.T) {
	for days, want := range map[string]string{
		"7": "Sun", "0": "Sun", "6-7": "Sun Sat", "5-1": "Sun Mon Fri Sat", "Mon-Fri": "Mon Tue Wed Thu Fri", "1, 3": "Mon Wed", " sat - SUN ": "Sun Sat",
		"7-2": "Sun Mon Tue", "0-7": "Sun Mon Tue Wed Thu Fri Sat", "*/2": "Sun Tue Thu Sat", "1-5/2": "Mon Wed Fri", "3/2": "Wed Fri", "?": "Sun Mon Tue Wed Thu Fri Sat", "2,": "Tue",
	} {
		table := parse(t, spec(days, "12:00", "13:00", ""))
		var got []string
		for noon := at("2030-01-06T12:00:00Z"); noon.Day() < 13; noon = noon.AddDate(0, 0, 1) {
			if !table.Spell(noon).IsZero() {
				got = append(got, noon.Format("Mon"))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q sleeps on %v, want %s", days, got, want)
		}
	}
}

func TestAWeekendAloneIsPossible(t *testing.T) {
	s := spec("Fri", "20:00", "08:00", "")
	s.WakeUpWeekdays = new(intstr.FromInt32(1))
	if got, want := turns(parse(t, s), at("2030-01-08T00:00:00Z"), 3), "Asleep Fri 20:00 +00, Awake Mon 08:00 +00, Asleep Fri 20:00 +00"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatCannotBeReadIsRefusedByItsField(t *testing.T) {
	for field, specs := range map[string][]kubegreen.SleepInfoSpec{
		"weekdays": {spec("", "1:00", "", ""), spec("8", "1:00", "", ""), spec("1-", "1:00", "", ""), spec("*/0", "1:00", "", ""), spec("1 3", "1:00", "", ""), spec("-1", "1:00", "", "")},
		"sleepAt": {
			spec("*", "", "", ""), spec("*", "24:00", "", ""), spec("*", "1:60", "", ""), spec("*", "1:00:00", "", ""), spec("*", "1900", "", ""),
			spec("*", ":", "", ""), spec("*", ",:,", "", ""), spec("*", "22-2:00", "", ""), spec("*", "1:TZ=UTC", "", ""), spec("*", "1:@daily", "", ""), spec("*", "7:00 pm", "", ""),
		},
		"wakeUpAt": {spec("*", "1:00", "25:00", "")},
		"timeZone": {spec("*", "1:00", "", "Local"), spec("*", "1:00", "", "Mars/Olympus"), spec("*", "1:00", "", "+02:00")},
	} {
		for _, s := range specs {
			if _, err := timetable.Parse(s); err == nil || !strings.HasPrefix(err.Error(), "spec."+field+": ") {
				t.Errorf("%+v: got %v, want a fault in %s", s, err, field)
			}
		}
	}
}

// drawn is a random cron field, with the values that it stands for.
func drawn(r *rand.Rand, size int, likely ...int) (text string, values []int) {
	pick := func() int {
		if len(likely) > 0 && r.IntN(2) == 0 {
			return likely[r.IntN(len(likely))]
		}
		return r.IntN(size)
	}
	a, b, step := pick(), pick(), 1+r.IntN(size-1)
	a, b = min(a, b), max(a, b)
	switch r.IntN(8) {
	case 0:
		text, a, b, step = "*", 0, size-1, 1
	case 1:
		text, a, b = fmt.Sprint("*/", step), 0, size-1
	case 2:
		text, step = fmt.Sprint(a, "-", b), 1
	case 3:
		return fmt.Sprintf("%d, %02d", b, a), []int{a, b}
	default:
		return fmt.Sprint(a), []int{a}
	}
	for v := a; v <= b; v += step {
		values = append(values, v)
	}
	return text, values
}

type sets struct{ days, hours, minutes []int }

func (s sets) has(wall time.Time) bool {
	return slices.Contains(s.days, int(wall.Weekday())) && slices.Contains(s.hours, wall.Hour()) && slices.Contains(s.minutes, wall.Minute())
}

func drawnClock(r *rand.Rand, days []int) (kubegreen.TimeOfDay, sets) {
	hourText, hours := drawn(r, 24, 0, 1, 2, 3, 23)
	minuteText, minutes := drawn(r, 60, 0, 30)
	return kubegreen.TimeOfDay(hourText + ":" + minuteText), sets{days, hours, minutes}
}

// changes are days on which a zone's clock changed or will, by half an hour, an hour, two, or a whole day; and some on which none does.
var changes = map[string][]string{
	"UTC": {"2028-12-31"}, "Asia/Kathmandu": {"2027-06-01"}, "Europe/Dublin": {"2027-03-28", "2027-10-31", "2040-12-31"},
	"America/Havana": {"2027-03-14", "2027-11-07"}, "America/Santiago": {"2027-04-04", "2027-09-05"}, "Australia/Lord_Howe": {"2027-04-04", "2027-10-03"},
	"Antarctica/Troll": {"2027-03-28", "2027-10-31"}, "Pacific/Apia": {"2011-12-30"}, "America/St_Johns": {"2045-03-12", "2045-11-05"}, "Africa/Casablanca": {"2025-02-23"},
}

func TestEachMinuteAgreesWithAPlainWalkOfTheClock(t *testing.T) {
	var places [][2]string
	for zone, days := range changes {
		for _, day := range days {
			places = append(places, [2]string{zone, day})
		}
	}
	slices.SortFunc(places, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	for seed := range 8 * len(places) {
		r, place := rand.New(rand.NewPCG(uint64(seed), 0)), places[seed%len(places)]
		dayText, days := drawn(r, 7, 0, 6)
		s := spec(dayText, "", "", place[0])
		var sleep, wake sets
		s.SleepAt, sleep = drawnClock(r, days)
		if r.IntN(4) == 0 {
			dayText, days = drawn(r, 7)
			s.WakeUpWeekdays = new(intstr.FromString(dayText))
		}
		if s.WakeUpWeekdays != nil || r.IntN(6) > 0 {
			s.WakeUpAt, wake = drawnClock(r, days)
		}
		if err := walk(parse(t, s), sleep, wake, at(place[1]+"T00:00:00Z"), r); err != nil {
			t.Fatalf("seed %d, %+v: %v", seed, s, err)
		}
	}
}

// walk goes minute by minute, and fires each wall time when the clock first reaches it. It compares two days each side of one.
func walk(table *timetable.Timetable, sleep, wake sets, day time.Time, r *rand.Rand) error {
	wallOf := func(now time.Time) time.Time {
		local := now.In(table.Zone)
		return time.Date(local.Year(), local.Month(), local.Day(), local.Hour(), local.Minute(), 0, 0, time.UTC)
	}
	var spell time.Time
	var foretold *timetable.Turn
	now := day.AddDate(0, 0, -10)
	for reached := wallOf(now); now.Before(day.AddDate(0, 0, 2)); now = now.Add(time.Minute) {
		sleeps, wakes, before := false, false, spell
		for reached.Before(wallOf(now)) {
			reached = reached.Add(time.Minute)
			sleeps, wakes = sleeps || sleep.has(reached), wakes || wake.has(reached)
		}
		turn := timetable.Turn{At: now, To: kubegreen.Awake}
		if wakes {
			spell = time.Time{}
		} else if sleeps && (spell.IsZero() || wake.days == nil) {
			spell, turn.To = now, kubegreen.Asleep
		}
		if now.Before(day.AddDate(0, 0, -2)) {
			continue
		}
		within := now.Add(time.Duration(r.Int64N(int64(time.Minute))))
		if got := table.Spell(within); !got.Equal(spell) {
			return fmt.Errorf("at %v the spell is of %v, want %v", within, got, spell)
		}
		turned := !spell.Equal(before)
		if foretold != nil && (turned || foretold.At.Equal(now)) && (!turned || !foretold.At.Equal(now) || foretold.To != turn.To) {
			return fmt.Errorf("the next turn was to be %v; at %v, turned is %v", *foretold, now, turned)
		}
		if foretold == nil || turned || r.IntN(30) == 0 {
			foretold = new(table.Next(within))
		}
	}
	return nil
}
