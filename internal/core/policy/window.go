package policy

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/zone"
)

// Window is a weekly span of time in which nothing is repaired.
type Window struct {
	days         []string
	hour, minute int
	length       time.Duration
	zone         *time.Location
}

func newWindow(spec v1alpha1.MaintenanceWindow) (Window, error) {
	start, err := time.Parse("15:04", spec.Start)
	if err != nil {
		return Window{}, fmt.Errorf("start: %w", err)
	}
	location, err := zone.Named(spec.TimeZone)
	if err != nil {
		return Window{}, fmt.Errorf("timeZone: %w", err)
	}
	return Window{days: spec.Days, hour: start.Hour(), minute: start.Minute(), length: spec.Duration.Duration, zone: location}, nil
}

// OpenUntil gives the time at which the window closes, if it is open now.
func (w Window) OpenUntil(now time.Time) (time.Time, bool) {
	year, month, today := now.In(w.zone).Date()
	for day := today; day >= today-7; day-- {
		weekday := time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format("Mon")
		if len(w.days) > 0 && !slices.Contains(w.days, weekday) {
			continue
		}
		opens := time.Date(year, month, day, w.hour, w.minute, 0, 0, w.zone)
		if closes := opens.Add(w.length); !now.Before(opens) && now.Before(closes) {
			return closes.UTC(), true
		}
	}
	return time.Time{}, false
}
