package decide_test

import (
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
)

func stop(p *model.Pod, o *model.Obstacle, since time.Duration) {
	p.Ready, p.Obstacle, p.Containers = false, o, []model.Container{{Name: "app"}}
	p.Timers = model.PodTimers{Scheduled: now.Add(-since), Since: now.Add(-since)}
}

func killAtLimit(p *model.Pod, times int) {
	stop(p, &model.Obstacle{Cause: v1alpha1.CauseConfig, Killed: "app"}, time.Minute)
	p.Containers[0].LastExit = &model.Exit{Code: 137, Reason: "OOMKilled"}
	for range times {
		p.Containers[0].Timers.Crashes = append(p.Containers[0].Timers.Crashes, model.Crash{At: now.Add(-time.Minute)})
	}
}

func TestWhenAnObstacleIsTheCause(t *testing.T) {
	missing, pull := &model.Obstacle{Cause: v1alpha1.CauseConfig}, &model.Obstacle{Cause: v1alpha1.CauseConfig, Local: true}
	own := func(cause v1alpha1.Cause, awaits model.Awaited, since time.Duration) *model.Obstacle {
		return &model.Obstacle{Cause: cause, Passing: true, Awaits: awaits, Since: now.Add(-since)}
	}
	for name, c := range map[string]struct {
		// change gets a wedged pod and a steady one.
		change func(w *model.Patient, a, b *model.Pod)
		cause  v1alpha1.Cause
		reason model.Reason
	}{
		"just met":                {func(_ *model.Patient, a, _ *model.Pod) { stop(a, missing, time.Second) }, v1alpha1.CauseConfig, model.ReasonNotSickYet},
		"beside a steady sibling": {func(_ *model.Patient, a, _ *model.Pod) { stop(a, missing, time.Minute) }, v1alpha1.CauseConfig, model.ReasonNoCure},
		"on a pod just unready": {func(_ *model.Patient, a, _ *model.Pod) {
			a.Obstacle, a.Timers.Since = missing, now.Add(-20*time.Second)
		}, v1alpha1.CauseConfig, model.ReasonNotSickYet},
		"that names no cause": {func(_ *model.Patient, a, _ *model.Pod) { stop(a, &model.Obstacle{}, time.Hour) }, v1alpha1.CausePod, model.ReasonRepairDue},

		"pulled by a sibling": {func(_ *model.Patient, a, _ *model.Pod) { stop(a, pull, time.Hour) }, v1alpha1.CausePod, model.ReasonRepairDue},
		"on one node of a DaemonSet": {func(w *model.Patient, a, _ *model.Pod) {
			stop(a, pull, time.Hour)
			w.Kind = model.KindDaemonSet
		}, v1alpha1.CauseConfig, model.ReasonNoCure},
		"pulled nowhere": {func(_ *model.Patient, a, b *model.Pod) {
			stop(a, pull, time.Minute)
			stop(b, pull, time.Minute)
		}, v1alpha1.CauseConfig, model.ReasonNoCure},
		"while a sibling still pulls": {func(_ *model.Patient, a, b *model.Pod) {
			stop(a, pull, time.Minute)
			stop(b, nil, time.Minute)
		}, v1alpha1.CauseConfig, model.ReasonNotSickYet},

		"every replica killed": {func(_ *model.Patient, a, b *model.Pod) {
			killAtLimit(a, 2)
			killAtLimit(b, 1)
		}, v1alpha1.CauseConfig, model.ReasonNoCure},
		"one replica of two killed": {func(_ *model.Patient, a, _ *model.Pod) { killAtLimit(a, 2) }, v1alpha1.CausePod, model.ReasonRepairDue},
		"a sibling killed long ago": {func(_ *model.Patient, a, b *model.Pod) {
			killAtLimit(a, 2)
			b.Obstacle = a.Obstacle
		}, v1alpha1.CausePod, model.ReasonRepairDue},
		"a lone replica killed once": {func(w *model.Patient, a, _ *model.Pod) {
			killAtLimit(a, 1)
			w.Pods = w.Pods[:1]
		}, v1alpha1.CauseUnknown, model.ReasonNotSickYet},

		"gated for a minute": {func(w *model.Patient, _, _ *model.Pod) {
			w.Pods, w.Obstacle = nil, own(v1alpha1.CauseUnschedulable, model.AwaitsScheduler, time.Minute)
		}, "", model.ReasonStarting},
		"gated for an hour": {func(w *model.Patient, _, _ *model.Pod) {
			w.Pods, w.Obstacle = nil, own(v1alpha1.CauseUnschedulable, model.AwaitsScheduler, time.Hour)
		}, v1alpha1.CauseUnschedulable, model.ReasonNoCure},
		"a passing refusal beside a sick pod": {func(w *model.Patient, a, _ *model.Pod) {
			a.Obstacle, w.Obstacle = missing, own(v1alpha1.CauseAdmission, "", time.Minute)
		}, v1alpha1.CauseConfig, model.ReasonNoCure},
	} {
		s := wedged()
		w := &s.Patients[0]
		c.change(w, &w.Pods[0], &w.Pods[1])
		d := decide.Decide(s).Decisions[0]
		if d.Status.Cause != c.cause || d.Status.Reason != string(c.reason) || (len(d.Actions) > 0) != (c.reason == model.ReasonRepairDue) {
			t.Errorf("%s: %s, %s, with %d actions", name, d.Status.Cause, d.Status.Reason, len(d.Actions))
		}
	}
}

func TestEachFaultThatNoRestartCuresIsToldWithItsAdvice(t *testing.T) {
	s := wedged()
	w := &s.Patients[0]
	for i, cause := range []v1alpha1.Cause{v1alpha1.CauseUnschedulable, v1alpha1.CauseConfig} {
		stop(&w.Pods[0], &model.Obstacle{Cause: cause, Summary: "It is broken.", Advice: "Mend it."}, time.Hour)
		w.Record.Journal = decide.Decide(s).Decisions[0].Change.Journal
		if j := w.Record.Journal; len(j) != i+1 || j[i].Cause != cause || j[i].Message != "It is broken. Mend it." {
			t.Fatalf("the journal is %+v", j)
		}
	}
}
