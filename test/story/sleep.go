package story

import (
	"fmt"
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/lab/image"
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

// CronJob makes one that is suspended or not, and next runs about half a year from now.
func (s *Story) CronJob(name string, suspended bool) {
	s.T.Helper()
	s.Given(fmt.Sprintf(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: %s, namespace: NAMESPACE}, spec: {schedule: "0 0 1 %d *", suspend: %t,
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: work, image: %q, command: ["true"]}]}}}}}}`,
		name, opening.AddDate(0, 6, 0).Month(), suspended, image.Name))
}
