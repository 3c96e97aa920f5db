package sleep_test

import (
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

const (
	// sweep never wakes.
	sweep        = `weekdays: "*", sleepAt: "23:00"`
	sweepsQueues = `, patches: [{target: {group: example.test, kind: Queue}, patch: '[{op: replace, path: /spec/size, value: 0}]'}]`
)

func override(b *rig, d time.Duration) {
	for name := range b.infos {
		b.annotate(name, v1alpha1.AwakeUntilAnnotation, b.now.Add(d).Format(time.RFC3339))
	}
	b.settle()
}

func TestWithNoWakeEachFiringAfterItsCreationCountsOnce(t *testing.T) {
	b := newRig(t)
	b.deploy("api", 3)
	b.schedule("sweep", `weekdays: "*", sleepAt: "11:56"`)
	b.at("23:00")
	b.expect("api=3")
	b.at("12:10")
	b.expect("api=0*")

	b.set("api", "/spec/replicas", "2")
	b.deploy("new", 1)
	b.at("13:00")
	b.expect("api=2 new=1")
	b.schedule("sweep", `weekdays: "*", sleepAt: "12:30"`) // which has just passed
	b.at("14:00")
	b.expect("api=2 new=1")

	b.annotate("sweep", v1alpha1.SleepPausedAnnotation, "true")
	b.at("12:40")
	b.annotate("sweep", v1alpha1.SleepPausedAnnotation, "false")
	b.at("12:29")
	b.expect("api=2 new=1")
	b.at("12:30")
	b.expect("api=0* new=0*")

	b.schedule("sweep", `weekdays: "*", sleepAt: "18:00"`)
	b.settle()
	b.expect("api=0* new=0*")
	b.unschedule("sweep")
	b.settle()
	b.expect("api=2 new=1")
}

func TestAScheduleThatNeverWakesDoesNotFireAgainByDay(t *testing.T) {
	for name, night := range map[string]func(*rig){
		"an override's end": func(b *rig) { b.schedule("nights", nights); b.at("20:00"); b.at("07:00"); override(b, 2*time.Hour) },
		"an override of it": func(b *rig) { b.at("22:00"); override(b, 12*time.Hour); b.at("23:00") },
		"a Pause's end": func(b *rig) {
			until := model.Second(b.now.Add(22 * time.Hour))
			b.stand(topology.DirectiveSeen{Directive: model.Directive{Subject: model.Subject{Kind: model.KindPause, Name: "cluster"}, Generation: 1, Pause: &v1alpha1.PauseSpec{Until: &until}}})
			b.at("23:00")
		},
		"an exclusion's end": func(b *rig) {
			b.schedule("sweep", sweep+", suspendDeployments: false")
			b.at("23:00")
			b.schedule("sweep", sweep)
		},
		"another's wake": func(b *rig) { b.schedule("nights", nights); b.at("20:00"); b.at("23:00") },
	} {
		t.Run(name, func(t *testing.T) {
			b := newRig(t)
			b.deploy("api", 3)
			b.schedule("sweep", sweep)
			b.settle()
			night(b)
			b.restart()
			b.at("11:00")
			b.at("11:30")
			b.expect("api=3")
			b.says("sweep", "Ready Awake")
		})
	}
}

func TestAKindThatCannotBeListedKeepsNoFiringOpenThroughAPause(t *testing.T) {
	b := newRig(t)
	b.deploy("api", 3)
	b.unfit = "it may not list"
	b.schedule("sweep", sweep+sweepsQueues)
	b.annotate("sweep", v1alpha1.SleepPausedAnnotation, "true")
	b.at("23:00")
	b.annotate("sweep", v1alpha1.SleepPausedAnnotation, "false")
	b.at("23:10")
	b.expect("api=3")
}

func TestAFailureKeepsAFiringOpenForAnHour(t *testing.T) {
	for mended, want := range map[string]string{"23:30": "api=0*", "11:00": "api=3"} {
		b := newRig(t)
		b.deploy("api", 3)
		b.put(queues, "mail", "spec: {size: 2}")
		b.unfit, b.refuses = "it may not list", func(model.Move) string { return "a webhook says no" }
		b.schedule("sweep", sweep+sweepsQueues)
		for b.at("23:00"); b.now.Format("15:04") != mended; {
			b.after(10 * time.Minute)
		}
		b.unfit, b.refuses = "", func(model.Move) string { return "" }
		b.after(10 * time.Minute)
		if b.expect(want); b.count("sleep mail") != strings.Count(want, "*") {
			t.Errorf("mended at %s: %v", mended, b.writes)
		}
	}
}

func TestAnOverridesEndPutsBackOnlyWhatItWoke(t *testing.T) {
	for _, spec := range []string{sweep, sweep + sweepsQueues} {
		b := newRig(t)
		b.deploy("api", 3)
		b.deploy("web", 2)
		b.schedule("sweep", spec)
		b.at("23:00")
		b.set("web", "/spec/replicas", "1")
		b.at("09:00")
		override(b, time.Hour)
		b.expect("api=3 web=1")
		b.restart()
		b.at("10:01")
		b.expect("api=0* web=1")
		b.set("api", "/spec/replicas", "2")
		b.at("10:30")
		b.expect("api=2 web=1")
	}
}
