package simulation

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func TestAReleaseThatWasBrieflyReadyStaysBadAcrossRestarts(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.steady("web", 1)
		w.release(web, false)
		web.lifetime = 5 * time.Second // long enough for Kubernetes to call the rollout complete
		w.pass(2 * time.Minute)
		w.killSuture(time.Second)
		w.pass(20 * time.Minute)
		w.passUntil("it to be down", func() bool { return !web.pods[0].ready() && web.pods[0].container().State.Running == nil })
		w.pass(10 * time.Second)
		w.expect(web, v1alpha1.Deferred, model.ReasonBadRelease, 0)
	})
}

func TestOneBadPodOfANewReleaseCallsNoPerson(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.deploy("shop", "web", 3)
		web.warmUp = 30 * time.Second
		w.pass(time.Second)
		web.pods[0].crashing = true
		for _, siblings := range []int{0, 2} {
			if w.pass(20 * time.Second); web.readyPods() != siblings {
				t.Fatalf("%d pods are Ready", web.readyPods())
			}
			w.expect(web, v1alpha1.Deferred, model.ReasonAwaitingSibling, 0)
		}
		w.pass(3 * time.Minute)
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 1)
	})
}

func TestAReleaseIsBadOnceEachPodHasFailedAndStaysSoAsPodsAreAdded(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.deploy("shop", "web", 2)
		web.warmUp = 30 * time.Second
		w.pass(time.Second)
		web.pods[0].crashing = true
		w.pass(40 * time.Second)
		w.expect(web, v1alpha1.Deferred, model.ReasonAwaitingSibling, 0)

		web.pods[1].wedged = true
		w.pass(2 * time.Second)
		w.expect(web, v1alpha1.Deferred, model.ReasonBadRelease, 0)

		web.replicas = 3
		w.pass(10 * time.Second)
		w.expect(web, v1alpha1.Deferred, model.ReasonBadRelease, 0)
	})
}

func TestASiblingDelaysTheCallForSixMinutesAtMost(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.deploy("shop", "web", 2)
		web.warmUp = 100 * time.Hour
		web.template = func(p *corev1.Pod) {
			p.Spec.Containers[0].StartupProbe = &corev1.Probe{FailureThreshold: 360, PeriodSeconds: 10}
		}
		w.pass(time.Second)
		web.pods[0].crashing = true
		w.pass(5 * time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonAwaitingSibling, 0)

		w.killSuture(time.Second)
		w.pass(70 * time.Second)
		w.expect(web, v1alpha1.Deferred, model.ReasonBadRelease, 0)
	})
}
