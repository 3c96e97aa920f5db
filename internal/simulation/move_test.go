package simulation

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func TestN10InAFullPoolOnePodGoesAheadAndTheRecordOutlivesItsNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 6, 3)
		for _, n := range w.nodes {
			n.Status.Allocatable[corev1.ResourcePods], n.changed = resource.MustParse("6"), true
		}
		bad := w.nodes[0]
		bad.offline = true
		w.pass(8 * time.Minute)
		w.expectEvicted(apps, 1, 1)
		w.expect(apps[5], v1alpha1.Deferred, model.ReasonNoRoom, 0)

		w.addNode(nil)
		w.expectBetween("the move", w.untilServing(apps...), time.Second, 20*time.Second)
		w.deleteNode(bad)
		next := w.nodes[0]
		next.deadlock(true)
		w.pass(2 * time.Minute)
		w.expectStanding(next.subject(), v1alpha1.Deferred, model.ReasonNodeBudget)
		w.untilTainted(next, true)
		w.pass(10 * time.Second)
		w.expectStanding(bad.subject(), v1alpha1.Healthy, model.ReasonNodeGone)
	})
}

func TestAPodWithNowhereToGoStaysAndOneThatComesBackIsNotMovedAgain(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 6, 3)
		bad := w.nodes[0]
		pinned := w.fill(1, 1, func(a *app) {
			a.template = func(p *corev1.Pod) { p.Spec.NodeSelector = map[string]string{corev1.LabelHostname: bad.Name} }
		})[0]
		tolerant := w.fill(1, 1, on(bad), func(a *app) {
			a.template = func(p *corev1.Pod) { p.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}} }
		})[0]
		bad.crashing = true
		w.pass(12 * time.Minute)
		w.expect(pinned, v1alpha1.Deferred, model.ReasonNoRoom, 0)
		w.expect(tolerant, v1alpha1.Deferred, model.ReasonMoveReturned, 1)
		w.expectTainted(bad)
	})
}

func TestALatchedWorkloadStillLeavesABlamedNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		bad := w.nodes[0]
		web := w.fill(1, 1, on(bad))[0]
		bad.crashing = true
		w.pass(6 * time.Minute)
		w.expect(web, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)
		bad.deadlock(true)
		w.expectBetween("the move", w.untilEviction(web), time.Minute, 65*time.Second)
	})
}

func TestWhereNodesAreOnlyObservedOneCanaryGoesAfterTenMinutes(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 6, 3)
		w.policy(healWorkloads)
		bad := w.nodes[0]
		bad.offline = true
		w.pass(9 * time.Minute)
		w.expectStanding(bad.subject(), v1alpha1.Deferred, model.ReasonObserveMode)
		w.expect(apps[0], v1alpha1.Deferred, model.ReasonAwaitingTaint, 0)
		w.pass(5 * time.Minute)
		w.expectEvicted(apps, 1, 1)
		w.expectTainted()
	})
}

func TestPodsThatTheirNodeCannotStartAgainLeaveIt(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 6, 3)
		for _, p := range w.podsOn(w.nodes[0]) {
			p.exit(time.Hour)
			p.retryAt = time.Now().Add(time.Hour)
		}
		w.expectBetween("the move", w.untilServing(apps...), policy.StalledWait, time.Minute)
	})
}

func TestAReplacementThatNoNodeTakesHoldsNoOtherWorkload(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 6, 3)
		bad := w.nodes[0]
		for _, a := range apps[:3] { // as with anti-affinity, Suture sees room and the scheduler none
			a.template = func(p *corev1.Pod) { p.Spec.NodeSelector = map[string]string{corev1.LabelHostname: bad.Name} }
		}
		bad.offline = true
		w.pass(time.Second)
		w.expectBetween("the move", w.untilServing(apps[3:]...), 10*time.Second, 30*time.Second)
	})
}

func TestALoneNodeThatIsAlwaysBlamedStillHasItsPodsHealed(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.build(1, 6)
		web := w.fill(1, 2)[0]
		w.nodes[0].readings[model.InodeExhaustion] = 0.89
		for range 2 {
			w.pass(2 * time.Minute)
			web.pods[0].wedged = true
			w.expectBetween("the canary", w.untilEviction(web), policy.DeferFor, policy.DeferFor+5*time.Second)
		}
	})
}
