//go:build e2e

package sleep_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/test/story"
)

// slow marks a story that -short leaves out: one of real minutes, of hundreds of objects, or of many processes.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it is slow")
	}
}

// comingMinute is the first whole minute that leaves a story time to get ready for it.
func comingMinute() time.Time { return time.Now().Add(80 * time.Second).Truncate(time.Minute) }

func daily(sleepAt, wakeUpAt time.Time) string {
	return fmt.Sprintf(`weekdays: "*", sleepAt: %q, wakeUpAt: %q`, story.TimeOfDay(sleepAt), story.TimeOfDay(wakeUpAt))
}

func TestANamespaceSleepsAndWakesAsItWasAndSutureThenGoesQuiet(t *testing.T) {
	s := begin(t)
	deployments(s, 3, "web")
	deployments(s, 0, "idle")
	statefulSet(s, "db", 2)
	s.CronJob("report", false)
	s.CronJob("retired", true)
	before := portrait(s)

	schedule(s, nights, kubegreen.Asleep, "suspendCronJobs: true")
	status := await(s, nights, model.ReasonAsleep)
	story.Same(s, "the status", fmt.Sprint(status.State, " ", status.Operation, " ", status.Asleep), "Asleep SLEEP 3")
	story.Same(s, "Ready", meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady), true)
	stays(s, "db=0z idle=0 report=truez retired=true web=0z")

	turn(s, nights, kubegreen.Awake)
	status = await(s, nights, model.ReasonAwake)
	story.Same(s, "the status", fmt.Sprint(status.State, " ", status.Operation, " ", status.Asleep), "Awake WAKE_UP 0")
	s.GoesQuiet()
	story.Same(s, "the objects", portrait(s), before)
	for _, name := range []string{"web", "db", "report"} {
		if changes := awaitChanges(s, name, 2); changes[0].Window == "" || changes[1].Window != "" {
			t.Errorf("going to sleep needs a window, and waking none:\n%s", changes)
		}
	}
	story.Same(s, "the writes to what was at rest", len(changesTo(s, "idle"))+len(changesTo(s, "retired")), 0)
}

func TestByTheRealClockItSleepsAtItsMinuteAndWakesAtTheNext(t *testing.T) {
	slow(t)
	s := begin(t)
	deployments(s, 2, "web")
	sleepAt := comingMinute()
	wakeUpAt := sleepAt.Add(time.Minute)
	sleepInfo(s, nights, daily(sleepAt, wakeUpAt))
	story.Same(s, "the next turn", await(s, nights, model.ReasonAwake).NextAt.UTC(), sleepAt.UTC())

	becomes(s, "web=0z")
	becomes(s, "web=2")
	changes := awaitChanges(s, "web", 2)
	if changes[0].Time.Before(sleepAt) || changes[1].Time.Before(wakeUpAt) {
		t.Errorf("a turn came early:\n%s", changes)
	}
	t.Logf("measured: asleep %.2f s and awake %.2f s after its minute", changes[0].Finished.Sub(sleepAt).Seconds(), changes[1].Finished.Sub(wakeUpAt).Seconds())
}

func TestCreatedFourMinutesAfterSleepTimeItSleepsNow(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	sleepInfo(s, nights, daily(time.Now().Add(-4*time.Minute), time.Now().Add(8*time.Hour)))
	becomes(s, "web=0z")
}

func TestCreatedFourMinutesAfterSleepTimeWithNoWakeUpAtItWaitsForTheNextFiring(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	fired := time.Now().Add(-4 * time.Minute).Truncate(time.Minute).UTC()
	sleepInfo(s, nights, fmt.Sprintf(`weekdays: "*", sleepAt: %q`, story.TimeOfDay(fired)))
	story.Same(s, "the next turn", await(s, nights, model.ReasonAwake).NextAt.UTC(), fired.AddDate(0, 0, 1))
	stays(s, "web=2")
}

func TestWithNoWakeUpAtItSleepsOnceForEachFiring(t *testing.T) {
	slow(t)
	s := begin(t)
	deployments(s, 2, "web")
	first := comingMinute().UTC()
	second := first.Add(time.Minute)
	sleepInfo(s, nights, fmt.Sprintf(`weekdays: "*", sleepAt: "*:%d,%d"`, first.Minute(), second.Minute()))
	becomes(s, "web=0z")

	amend(s, "web", "{spec: {replicas: 1}}")
	deployments(s, 1, "newcomer")
	becomes(s, "newcomer=1 web=1")
	becomes(s, "newcomer=0z web=0z")
	web, newcomer := awaitChanges(s, "web", 3), awaitChanges(s, "newcomer", 1)
	if web[0].Time.Before(first) || web[2].Time.Before(second) || newcomer[0].Time.Before(second) {
		t.Errorf("the firings were at %v and %v, and the writes:\n%s\n%s", first, second, web, newcomer)
	}
}

func TestWhenSleepAndWakeCoincideItIsAwakeWithAWarning(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	schedule(s, nights, kubegreen.Asleep, "")
	becomes(s, "web=0z")

	lately := time.Now().Add(-time.Hour)
	sleepInfo(s, nights, daily(lately, lately))
	awaitNote(s, nights, "", model.ReasonTimesCoincide)
	awaitWarning(s, model.ReasonTimesCoincide)
	becomes(s, "web=2")
}

// weekdayForms are as they stand in a manifest, with the days that they mean.
var weekdayForms = map[string][]time.Weekday{
	`"7"`: {0}, `7`: {0}, `0`: {0}, `"6-7"`: {6, 0}, `"5-1"`: {5, 6, 0, 1}, `Mon-Fri`: {1, 2, 3, 4, 5}, `"1, 3"`: {1, 3},
}

func TestOddFormsOfWeekdaysAreAcceptedWithTheirPlainMeaning(t *testing.T) {
	s := begin(t)
	later, n := time.Now().UTC().Add(6*time.Hour).Truncate(time.Hour), 0
	for form, days := range weekdayForms {
		n++
		sleepInfo(s, fmt.Sprint("form-", n), "weekdays: "+form+fmt.Sprintf(`, sleepAt: "%d:00", wakeUpAt: "%[1]d:30"`, later.Hour()))
		next := later
		for !slices.Contains(days, next.Weekday()) {
			next = next.AddDate(0, 0, 1)
		}
		status := awaitStatus(s, fmt.Sprint("form-", n), "be awake", func(status kubegreen.SleepInfoStatus) bool { return status.State == kubegreen.Awake })
		story.Same(s, "the next turn of "+form, status.NextAt.UTC(), next)
	}
}

// The weekend here is the three days around today, so that the story can be told on any day.
func TestAsleepFromFridayEveningToMondayMorningOnlyIsPossible(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	today := time.Now().UTC().Truncate(24 * time.Hour)
	weekend := func(friday time.Time) string {
		return fmt.Sprintf(`weekdays: %.3s, sleepAt: "20:00", wakeUpWeekdays: %.3s, wakeUpAt: "08:00"`, friday.Weekday(), friday.AddDate(0, 0, 3).Weekday())
	}
	sleepInfo(s, nights, weekend(today.AddDate(0, 0, -1)))
	story.Same(s, "the next turn", await(s, nights, model.ReasonAsleep).NextAt.UTC(), today.AddDate(0, 0, 2).Add(8*time.Hour))
	becomes(s, "web=0z")

	sleepInfo(s, nights, weekend(today.AddDate(0, 0, 2)))
	story.Same(s, "the next turn", await(s, nights, model.ReasonAwake).NextAt.UTC(), today.AddDate(0, 0, 2).Add(20*time.Hour))
	becomes(s, "web=2")
}

func annotate(s *story.Story, annotation string) {
	s.T.Helper()
	s.Kubectl("annotate", "--overwrite", "sleepinfo/"+nights, annotation)
}

func TestNeededForTwoHoursOnSaturdayAnOverrideExpires(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	schedule(s, nights, kubegreen.Asleep, "")
	schedule(s, "weekends", kubegreen.Asleep, "")
	becomes(s, "web=0z")

	annotate(s, v1alpha1.AwakeUntilAnnotation+"="+time.Now().Add(2*time.Hour).Format(time.RFC3339))
	await(s, nights, model.ReasonKeptAwake)
	becomes(s, "web=2")

	until := time.Now().Add(4 * time.Second).Truncate(time.Second)
	annotate(s, v1alpha1.AwakeUntilAnnotation+"="+until.Format(time.RFC3339))
	becomes(s, "web=0z")
	if changes := awaitChanges(s, "web", 3); changes[2].Time.Before(until) {
		t.Errorf("it slept before %v:\n%s", until, changes)
	}
	s.Kubectl("delete", "sleepinfos", "--all")
	becomes(s, "web=2")
}

func TestPausedForAReleaseWeekItKeepsTheRecords(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	schedule(s, nights, kubegreen.Asleep, "")
	await(s, nights, model.ReasonAsleep)
	saved := savedOn(sleepers(s)["web"])

	annotate(s, v1alpha1.SleepPausedAnnotation+"="+time.Now().AddDate(0, 0, 7).Format(time.RFC3339))
	await(s, nights, model.ReasonPaused)
	deployments(s, 1, "release")
	stays(s, "release=1 web=0z")
	story.Same(s, "the saved value", savedOn(sleepers(s)["web"]), saved)

	turn(s, nights, kubegreen.Awake)
	becomes(s, "release=1 web=2")
	turn(s, nights, kubegreen.Asleep)
	await(s, nights, model.ReasonPaused)
	stays(s, "release=1 web=2")

	annotate(s, v1alpha1.SleepPausedAnnotation+"-")
	becomes(s, "release=0z web=0z")
}
