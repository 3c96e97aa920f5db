package runbook

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/zone"
)

func openSchedule(trigger *v1alpha1.ScheduleTrigger) (next func(time.Time) time.Time, err error) {
	location, err := zone.Named(trigger.TimeZone)
	if err != nil {
		return nil, fmt.Errorf("timeZone: %q is no IANA name, such as Europe/Rome", trigger.TimeZone)
	}
	if strings.Contains(trigger.Cron, "TZ=") {
		return nil, errors.New("cron: give the zone in timeZone")
	}
	schedule, err := cron.ParseStandard(strings.TrimSpace(trigger.Cron))
	if err != nil {
		return nil, at("cron", err)
	}
	if schedule.Next(time.Unix(0, 0).UTC()).IsZero() {
		return nil, errors.New("cron: no such day ever comes")
	}
	return func(after time.Time) time.Time { return schedule.Next(after.In(location)) }, nil
}

// startWithin leaves a run the moments that it takes to make and check.
func startWithin(trigger *v1alpha1.ScheduleTrigger) time.Duration {
	return max(trigger.StartWithin.Or(policy.ScheduleSlack), 10*time.Second)
}

// followSchedule keeps one firing at most, which is of the latest time that has come.
func (t *turn) followSchedule(trigger *v1alpha1.ScheduleTrigger) {
	earliest := t.now.Add(-startWithin(trigger))
	t.status.Firings = slices.DeleteFunc(t.status.Firings, func(f v1alpha1.Firing) bool { return live(v1alpha1.BySchedule)(f) && f.Since.Time.Before(earliest) })
	due := t.status.NextAt.Time
	if !due.IsZero() && !t.reached(due) {
		return
	}
	next, _ := openSchedule(trigger) // it has been checked
	if due.IsZero() {
		due = next(t.now)
	} else if due.Before(earliest) {
		due = next(earliest)
	}
	var latest time.Time
	for ; !due.After(t.now) && !due.IsZero(); due = next(due) {
		latest = due
	}
	if t.status.NextAt = model.Second(due); !latest.IsZero() {
		t.status.Firings = slices.DeleteFunc(t.status.Firings, live(v1alpha1.BySchedule))
		t.fire(v1alpha1.BySchedule, latest, map[string]string{"time": latest.UTC().Format(time.RFC3339)})
	}
}
