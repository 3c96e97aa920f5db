package report

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/timetable"
)

// The zones have changes of half an hour, at midnight and at a quarter to; offsets of 45 minutes; and a day that never was.
func TestAWeekAgreesWithItsEveryMinute(t *testing.T) {
	for zone, days := range map[string][]string{
		"Europe/Rome": {"2030-03-29", "2030-10-27", "2040-12-28"}, "Australia/Lord_Howe": {"2030-04-05", "2030-10-04"}, "Asia/Kathmandu": {"2030-01-01"},
		"America/Havana": {"2030-03-10", "2030-11-03"}, "America/Santiago": {"2030-04-01", "2030-04-06"}, "Pacific/Chatham": {"2030-04-05", "2030-09-27"},
		"Pacific/Apia": {"2011-12-27"},
	} {
		for _, times := range [][2]kubegreen.TimeOfDay{{"20:00", "07:45"}, {"2:30", "0:10"}, {"*:*/20", "*:*/25"}, {"*:*/2", "*:1-59/2"}, {"23:00", ""}, {"8:00", "8:00"}} {
			table, err := timetable.Parse(kubegreen.SleepInfoSpec{Weekdays: intstr.FromString("*"), SleepAt: times[0], WakeUpAt: times[1], TimeZone: zone})
			if err != nil {
				t.Fatal(err)
			}
			for _, first := range days {
				noon, _ := time.ParseInLocation(time.DateTime, first+" 12:00:00", table.Zone)
				want := byMinute(table, noon)
				for i, got := range weekOf(table, noon).days() {
					if date := noon.UTC().Add(offsetAt(noon)).AddDate(0, 0, i).Format(time.DateOnly); got != want(date) {
						t.Errorf("%s %v:\n got %+v\nwant %+v", zone, times, got, want(date))
					}
				}
			}
		}
	}
}

func offsetAt(at time.Time) time.Duration {
	_, seconds := at.Zone()
	return time.Duration(seconds) * time.Second
}

func byMinute(table *timetable.Timetable, noon time.Time) func(date string) Day {
	marks, asleep := map[string][]byte{}, map[string]int{}
	for at := noon.Add(-14 * time.Hour); at.Before(noon.Add(158 * time.Hour)); at = at.Add(time.Minute) {
		date, mark := at.Format(time.DateOnly), byte('.')
		if !table.Spell(at).IsZero() {
			asleep[date], mark = asleep[date]+1, '#'
		}
		if marks[date] == nil {
			marks[date] = []byte(strings.Repeat(" ", 48))
		}
		cell := &marks[date][at.Hour()*2+at.Minute()/30]
		if *cell != ' ' && *cell != mark {
			mark = '~'
		}
		*cell = mark
	}
	return func(date string) Day {
		return Day{Date: date, AsleepMinutes: asleep[date], HalfHours: string(marks[date]) + strings.Repeat(" ", 48-len(marks[date]))}
	}
}

func BenchmarkAWeekThatTurnsEachMinute(b *testing.B) {
	table, err := timetable.Parse(kubegreen.SleepInfoSpec{Weekdays: intstr.FromString("*"), SleepAt: "*:*/2", WakeUpAt: "*:1-59/2", TimeZone: "Europe/Rome"})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		weekOf(table, time.Date(2030, time.March, 29, 12, 0, 0, 0, time.UTC))
	}
}
