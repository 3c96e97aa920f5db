package story

import (
	"time"

	"suture.dev/suture/api/kubegreen"
)

// opening is fixed, so that a SleepInfo which is applied twice has the same times.
var opening = time.Now()

// TimeOfDay gives the minute of an instant, as a SleepInfo in UTC names it.
func TimeOfDay(at time.Time) string { return at.UTC().Format("15:04") }

// TimesFor gives the times of a daily schedule in UTC that is in a state for hours on either side of now.
func TimesFor(state kubegreen.State) (sleepAt, wakeUpAt string) {
	past, future := TimeOfDay(opening.Add(-6*time.Hour)), TimeOfDay(opening.Add(6*time.Hour))
	if state == kubegreen.Asleep {
		return past, future
	}
	return future, past
}
