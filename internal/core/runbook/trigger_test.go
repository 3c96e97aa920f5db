package runbook_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/runbook"
)

const onAlert = "trigger: {alert: {matchLabels: {alertname: Full}}}\n"

func TestAnAlertIsGoodForOneRunWhichEndsWhenItClears(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", onAlert+doubling)
	b.pass(5 * time.Second)
	b.expect(book, "", "", "") // it has no record yet
	b.expectQuiet()

	b.alert(book)
	b.pass(time.Minute)
	b.expect(book, "Running", "2", model.ReasonRunning)
	b.resolve(book)
	b.pass(5 * time.Second)
	b.expect(book, "Succeeded", "2", model.ReasonHealthy)

	b.alert(book)
	b.pass(9 * time.Minute)
	b.expect(book, "Succeeded", "2", model.ReasonCoolingDown)
	b.pass(time.Hour)
	b.expect(book, "Succeeded Failed", "2 4 2", model.ReasonRunFailed)
	b.expectQuiet()
	b.resolve(book)
	b.pass(5 * time.Second)
	b.expect(book, "Succeeded Failed", "2 4 2", model.ReasonHealthy)
}

func TestAnAlertThatEndsWhileHeldStartsNothing(t *testing.T) {
	for name, end := range map[string]func(*rig, *model.Runbook){
		"resolved":     (*rig).resolve,
		"not heard of": func(b *rig, _ *model.Runbook) { b.skip(policy.AlertLasts) },
		"no longer asked for": func(b *rig, _ *model.Runbook) {
			b.apply("shop", "fix", strings.Replace(onAlert, "Full", "Empty", 1)+doubling)
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newRig(t)
			book := b.apply("shop", "fix", onAlert+doubling)
			b.pause(true)
			b.alert(book)
			b.pass(time.Minute)
			b.expect(book, "", "", model.ReasonPaused)
			end(b, book)
			b.pause(false)
			b.pass(time.Minute)
			b.expect(book, "", "", model.ReasonHealthy)
		})
	}
}

func TestWhatWasOnlyObservedRunsOnceTheModeIsEnforce(t *testing.T) {
	for _, trigger := range []string{onAlert, "trigger: {promql: {query: q, when: value == 0.0, for: 5s}}\n"} {
		b := newRig(t)
		book := b.apply("shop", "fix", trigger+strings.Replace(doubling, "Enforce", "Observe", 1))
		if trigger == onAlert {
			b.alert(book)
		}
		b.pass(time.Hour)
		b.expect(book, "Observed", "", model.ReasonHealthy)
		b.apply("shop", "fix", trigger+doubling)
		b.pass(time.Minute)
		b.expect(book, "Observed Running", "2", model.ReasonRunning)
	}
}

func TestAQueryMustHoldForItsTimeAndNoDataIsNeitherTroubleNorACure(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", "trigger: {promql: {query: q, when: value > 1}}"+doubling)
	b.value = 2
	for range 3 {
		b.pass(55 * time.Second)
		b.noData = true
		b.pass(3 * time.Second)
		b.noData = false
	}
	b.expect(book, "", "", "")
	b.pass(75 * time.Second)
	b.noData = true
	b.pass(time.Minute)
	b.expect(book, "Running", "2", model.ReasonRunning)
	if ready := book.Status.Conditions[0]; !strings.Contains(ready.Message, "no one number") {
		t.Errorf("the Runbook says: %s", ready.Message)
	}
	b.noData, b.value = false, 0
	b.pass(5 * time.Second)
	b.expect(book, "Succeeded", "2", model.ReasonHealthy)
}

func TestAScheduleKeepsToItsZoneAndMakesUpOnlyItsLatestTime(t *testing.T) {
	b := newRig(t) // at noon on the day before Rome's clocks go forward
	book := b.apply("shop", "fix", "trigger: {schedule: {cron: '0,30 13 * * *', timeZone: Europe/Rome}}"+doubling)
	b.pass(5 * time.Second)
	var times []string
	for _, away := range []time.Duration{40 * time.Minute, 23 * time.Hour, 26 * time.Hour} {
		b.skip(away)
		b.pass(10 * time.Second)
	}
	for _, run := range book.Runs {
		times = append(times, run.Spec.Trigger.Labels["time"])
	}
	if got := strings.Join(times, " "); got != "2027-03-27T12:30:00Z 2027-03-28T11:30:00Z" {
		t.Errorf("it ran for %s", got)
	}
	b.expect(book, "Succeeded Succeeded", "2 4", model.ReasonHealthy)
	b.expectQuiet()
}

func TestAnAlertThatWasOnlyEverRefusedEndsWhenAlertmanagerFallsSilent(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", onAlert+doubling)
	b.pause(true)
	var alerts []runbook.Alert
	for i := range v1alpha1.MaxFirings + 1 {
		a := runbook.NewAlert(map[string]string{"alertname": "Full", "pod": strconv.Itoa(i)}, b.Time, time.Time{})
		a.Post = uint64(min(i, 1)) // the first is a group of its own, which is acknowledged
		alerts = append(alerts, a)
	}
	live := func() (n int) {
		b.pass(2 * time.Second)
		for _, f := range book.Status.Firings {
			if f.EndedAt.IsZero() {
				n++
			}
		}
		return n
	}
	for range 30 {
		book.Status.Firings = runbook.Hear(book, alerts, b.Snapshot.Time).Firings
		if b.skip(time.Minute); live() != v1alpha1.MaxFirings {
			t.Fatalf("%d fire, while Alertmanager still sends them", live())
		}
	}
	if b.skip(policy.RefusedAlertLasts); live() != 1 {
		t.Errorf("%d fire", live())
	}
}

func TestNoLaterRunHidesAFailureWhoseAlertStillFires(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", onAlert+doubling+"cooldown: 0s\nverify: {timeout: 30s}")
	b.alert(book)
	b.alert(book)
	b.pass(50 * time.Second)
	b.expect(book, "Failed Running", "2 1 2", model.ReasonRunFailed)
	book.Status.Firings[1].EndedAt = model.Second(b.Time)
	b.pass(10 * time.Second)
	b.expect(book, "Failed Succeeded", "2 1 2", model.ReasonRunFailed)
	b.resolve(book)
	b.pass(10 * time.Second)
	b.expect(book, "Failed Succeeded", "2 1 2", model.ReasonHealthy)
}

func TestToChangeTheTriggerIsNoCure(t *testing.T) {
	for _, trigger := range []string{"", "trigger: {promql: {query: q, when: value > 1}}", "trigger: {finding: {cause: Pod}}", "trigger: {schedule: {cron: '@yearly'}}"} {
		b := newRig(t)
		book := b.apply("shop", "fix", onAlert+doubling+"verify: {timeout: 30s}")
		b.alert(book)
		b.pass(15 * time.Second)
		b.apply("shop", "fix", trigger+doubling)
		b.pass(time.Minute)
		if run := book.Runs[0].Status; run.Reason != string(model.ReasonTroubleRemains) {
			t.Errorf("with %q, the run ended so: %s", trigger, run.Message)
		}
	}
}

func TestAScheduledRunThatIsHeldPastItsTimeIsSkipped(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", "trigger: {schedule: {cron: '1 12 * * *', startWithin: 5m}}"+doubling+"verify: {query: q, until: value < 1}")
	b.noData = true
	b.pass(7 * time.Minute)
	b.expect(book, "Skipped", "", model.ReasonHealthy)
}
