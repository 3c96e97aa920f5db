package policy

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// What a Runbook has where it says nothing.
const (
	StepTimeout     = 10 * time.Minute
	ApprovalTimeout = time.Hour
	// QueryFor is how long a trigger's condition must hold.
	QueryFor = time.Minute
	// ScheduleSlack is how late a scheduled run may start.
	ScheduleSlack = time.Hour
)

// Figures that no Runbook changes.
const (
	// AlertLasts is how long an alert is taken to fire without word of it. Alertmanager repeats itself every 4 hours by default.
	AlertLasts = 24 * time.Hour
	// RefusedAlertLasts is the same for one that came with others for which there was no room.
	RefusedAlertLasts = 15 * time.Minute
	// KeptRuns is how many of a Runbook's ended runs are kept.
	KeptRuns = 10
	// StepPoll is the time between two looks at what a step waits for.
	StepPoll = time.Second
	// StepRetry is the wait after a call that was not made.
	StepRetry = 3 * time.Second
	// JobGrace is how long a Job's pods have to go, once its time is up.
	JobGrace = 2 * time.Minute
)

// Cooldown is the least time from the end of one run until a trigger starts another. A schedule sets its own pace.
func Cooldown(spec *v1alpha1.RunbookSpec) time.Duration {
	if spec.Trigger != nil && spec.Trigger.Schedule != nil {
		return spec.Cooldown.Or(0)
	}
	return spec.Cooldown.Or(10 * time.Minute)
}
