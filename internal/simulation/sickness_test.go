package simulation

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func TestAWedgedPodIsSickAfter45Seconds(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 3)
		web.pods[0].wedged = true
		w.expectBetween("the eviction", w.untilEviction(web), 45*time.Second, 46*time.Second)
	})
}

func TestABlipIsSuspectAndNoMore(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 3)
		web.pods[0].wedged = true
		w.pass(40 * time.Second)
		w.expect(web, v1alpha1.Suspect, model.ReasonNotSickYet, 0)
		web.pods[0].wedged = false
		w.pass(2 * time.Minute)
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 0)
	})
}

func TestALoopThatShowsOnlyAsTerminatedIsStillALoop(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 2)
		looping := web.pods[0]
		looping.crashing = true
		w.expectBetween("the eviction", w.untilEviction(web), 12*time.Second, 14*time.Second)
		if looping.container().State.Waiting != nil {
			t.Error("the kubelet showed CrashLoopBackOff after all")
		}
	})
}

func TestCrashesWithASteadySpellBetweenAreNoLoop(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 1)
		web.lifetime = 90 * time.Second
		for range 20 { // a cold start must not count the restarts either
			w.pass(97 * time.Second)
			w.killSuture(time.Second)
		}
		if n := len(w.evictions[web.Subject]); n > 0 || web.pods[0].container().RestartCount < 5 {
			t.Errorf("%d evictions after %d restarts", n, web.pods[0].container().RestartCount)
		}
	})
}

func TestARolloutOfPodsThatNeedFourMinutesIsNotSick(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 3)
		web.warmUp = 4 * time.Minute
		w.release(web, false)
		w.pass(10 * time.Minute)
		if len(w.records) > 0 || web.readyPods() != 3 {
			t.Errorf("%d pods are Ready, and Suture wrote %+v", web.readyPods(), w.record(web))
		}
	})
}

func TestAReadinessDelayCountsFromTheLatestStart(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.deploy("shop", "web", 2)
		web.warmUp = 180 * time.Second
		web.template = func(p *corev1.Pod) { p.Spec.Containers[0].ReadinessProbe = &corev1.Probe{InitialDelaySeconds: 180} }
		w.pass(5 * time.Minute)

		web.pods[0].exit(time.Minute)
		w.pass(170 * time.Second)
		w.expect(web, v1alpha1.Suspect, model.ReasonNotSickYet, 0)
		w.pass(3 * time.Minute)
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 0)
	})
}

func TestAStartupProbeThatAllowsAnHourGetsIt(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.deploy("shop", "web", 1)
		web.template = func(p *corev1.Pod) {
			p.Spec.Containers[0].StartupProbe = &corev1.Probe{FailureThreshold: 360, PeriodSeconds: 10}
		}
		w.pass(2 * time.Minute)

		web.warmUp, web.replicas = 55*time.Minute, 2
		web.pods[0].exit(time.Minute)
		w.pass(58 * time.Minute)
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 0)

		// Once it has started, the allowance is spent.
		web.pods[0].wedged = true
		w.expectBetween("the eviction", w.untilEviction(web), 45*time.Second, 46*time.Second)
	})
}

func TestAColdStartTakesItsTimersFromStatus(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.restartAt = time.Now().Add(10 * time.Minute)
		web := w.steady("web", 1)
		web.pods[0].wedged = true
		w.passUntil("Suture's first start", func() bool { return w.suture != nil })
		if attempt := w.record(web).Journal; len(attempt) != 1 || attempt[0].Cause != v1alpha1.CauseUnknown || len(w.evictions[web.Subject]) != 1 {
			t.Errorf("the journal is %+v", attempt)
		}
	})
}

func TestAWorkloadThatLacksPodsIsNeverPassedOverInSilence(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 2)
		web.stuck = true
		w.remove(web.pods[0])
		w.pass(6 * time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonNoCure, 0)
	})
}
