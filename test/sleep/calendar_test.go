//go:build e2e

package sleep_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/test/story"
)

// previewer gives the state of a spec, in YAML's flow style, at instants that no story can wait for.
func previewer(s *story.Story, spec string) func(at string) string {
	s.T.Helper()
	file := filepath.Join(s.T.TempDir(), "nights.yaml")
	s.Must(os.WriteFile(file, []byte("apiVersion: kube-green.com/v1alpha1\nkind: SleepInfo\nmetadata: {name: nights}\nspec: {"+spec+"}"), 0o600))
	return func(at string) string {
		s.T.Helper()
		out, err := s.Suture(s.Context(), "sleep", "preview", "-f", file, "--at", at, "-o", "json")
		s.Must(err)
		var preview struct{ State string }
		s.Must(json.Unmarshal([]byte(out), &preview))
		return preview.State
	}
}

func previews(s *story.Story, spec string, states map[string]string) {
	s.T.Helper()
	stateAt := previewer(s, spec)
	for at, want := range states {
		story.Same(s, "the state at "+at, stateAt(at), want)
	}
}

// On that night Rome's clocks go from 02:00 to 03:00.
func TestATimeThatTheClockChangeSkipsFiresWhenTheGapEnds(t *testing.T) {
	previews(begin(t), `weekdays: "*", sleepAt: "22:00", wakeUpAt: "02:30", timeZone: Europe/Rome`, map[string]string{
		"2027-03-28T01:59:59+01:00": "asleep", "2027-03-28T03:00:00+02:00": "awake",
	})
}

// On that night they go from 03:00 back to 02:00. A second firing would put it to sleep again.
func TestATimeThatTheClockChangeRepeatsFiresOnce(t *testing.T) {
	previews(begin(t), `weekdays: "*", sleepAt: "02:15", wakeUpAt: "02:45", timeZone: Europe/Rome`, map[string]string{
		"2027-10-31T02:14:00+02:00": "awake", "2027-10-31T02:30:00+02:00": "asleep", "2027-10-31T02:45:00+02:00": "awake",
		"2027-10-31T02:30:00+01:00": "awake",
	})
}

func TestAsleepFromFridayEveningToMondayMorningOnlyByTheCalendar(t *testing.T) {
	previews(begin(t), `weekdays: Fri, sleepAt: "20:00", wakeUpWeekdays: Mon, wakeUpAt: "08:00"`, map[string]string{
		"2027-01-07T23:00:00Z": "awake", "2027-01-08T19:59:00Z": "awake", "2027-01-08T20:00:00Z": "asleep", "2027-01-09T12:00:00Z": "asleep",
		"2027-01-11T07:59:00Z": "asleep", "2027-01-11T08:00:00Z": "awake", "2027-01-11T23:00:00Z": "awake",
	})
}

func TestOddFormsOfWeekdaysHaveTheirPlainMeaningOnEveryDay(t *testing.T) {
	slow(t)
	s := begin(t)
	for form, days := range weekdayForms {
		stateAt := previewer(s, `weekdays: `+form+`, sleepAt: "12:00", wakeUpAt: "13:00"`)
		for day := range time.Weekday(7) {
			asleep := stateAt(fmt.Sprintf("2027-01-%02dT12:30:00Z", 3+day)) == "asleep" // the third is a Sunday
			story.Same(s, fmt.Sprint(form, " asleep on ", day), asleep, slices.Contains(days, day))
		}
	}
}
