package simulation

import (
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

const holdScaleUp = "workloads: {mode: Enforce, namespaceSelector: {}, scaleUp: Hold}\n"

// autoscaler is an app's HorizontalPodAutoscaler.
type autoscaler struct {
	autoscalingv2.HorizontalPodAutoscaler
	// wants is what its metrics call for.
	wants int
}

func autoscaled(a *app) {
	a.replicas, a.autoscaler = 2, &autoscaler{wants: 2}
	a.autoscaler.Namespace, a.autoscaler.Name = a.Namespace, a.Name
	a.autoscaler.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: a.Name}
}

// autoscale looks every 15 s, as the real controller does, and like it leaves a size that is refused out of its status.
func (w *world) autoscale(a *app, now time.Time) {
	h := a.autoscaler
	if h == nil || a.replicas == 0 || now.Second()%15 != 0 {
		return
	}
	before := h.Status
	h.Status.CurrentReplicas, h.Status.Conditions = int32(a.replicas), nil
	switch {
	case h.wants > a.replicas && w.held(a, model.HoldScaleUp):
		h.Status.Conditions = []autoscalingv2.HorizontalPodAutoscalerCondition{{Type: autoscalingv2.AbleToScale, Status: corev1.ConditionFalse, Reason: "FailedUpdateScale"}}
		w.send(topology.RescaleRefused{Autoscaler: translate.Autoscaler(&h.HorizontalPodAutoscaler).Autoscaler.Subject, Size: h.wants, At: now})
	case h.wants != a.replicas:
		w.scale(a, h.wants)
		h.Status.LastScaleTime = new(w.stamp())
		fallthrough
	default:
		h.Status.DesiredReplicas = int32(h.wants)
	}
	if !equality.Semantic.DeepEqual(before, h.Status) {
		a.sent = appState{}
	}
}

func TestH16AScaleUpIsReportedWhileADependencyIsDown(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		db := w.database("db")
		web := w.clients(1, db, declaring("db"), autoscaled)[0]
		db.replicas = 0
		w.pass(20 * time.Second)
		web.autoscaler.wants = 6
		w.pass(time.Minute)
		w.killSuture(0)
		w.pass(time.Minute)
		w.expect(web, v1alpha1.Deferred, model.ReasonDependencyDown, 0)
		w.expectEvidence(web.Subject, "horizontalpodautoscaler/client1 has scaled it up from 2 to 6, and more replicas will not help while service/db is at fault; to hold that")
		w.expectHolds(web, model.HoldScaleUp, 0)

		db.replicas = 1
		w.untilServing(db, web)
		w.expectHealed(web)
	})
}

func TestH16AScaleUpIsHeldByOptInOnceForEachTrouble(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.policy(holdScaleUp)
		db := w.database("db")
		web := w.clients(1, db, declaring("db"), autoscaled)[0]
		db.replicas = 0
		w.pass(5 * time.Second)
		web.autoscaler.wants = 6
		w.pass(40 * time.Second)
		w.killSuture(0)
		w.pass(30 * time.Second)
		w.expectEvidence(web.Subject, "wants to scale it up from 2 to 6")
		w.expectEvidence(web.Subject, "it is held until")
		w.expectBetween("the rest of the hold", w.untilFree(web, model.HoldScaleUp), 45*time.Second, 50*time.Second)
		w.pass(6 * time.Minute)
		w.expectEvidence(web.Subject, "has scaled it up from 2 to 6")
		w.expectEvidence(web.Subject, "it was held until")
		w.expectHolds(web, model.HoldScaleUp, 1)

		db.replicas = 1
		w.untilServing(db, web)
		w.expectHealed(web)
		db.replicas = 0
		w.pass(10 * time.Second)
		w.expectHolds(web, model.HoldScaleUp, 2)

		// A backlog is a good reason to scale up.
		db.replicas = 1
		w.untilServing(db, web)
		w.pass(20 * time.Second)
		if w.held(web, model.HoldScaleUp) {
			t.Error("it is still held, though all its pods serve")
		}
	})
}

func TestAScaleUpIsHeldForANodeAndNotForAPodsOwnFault(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 1, 2, autoscaled)
		web := apps[0]
		w.policy(holdScaleUp + "nodes: {mode: Enforce}")
		web.pods[0].wedged = true
		w.untilEviction(web)
		w.expectHealed(web)
		w.expectHolds(web, model.HoldScaleUp, 0)

		web.recreate = true // so that its pod stays
		web.pods[0].node.unplugged = true
		w.pass(40 * time.Second)
		w.expectHolds(web, model.HoldScaleUp, 1)
	})
}

func TestAddedPodsThatFindNoRoomLeaveTheCauseAsItIs(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(1, 0, 0)
		w.nodes[0].Status.Allocatable[corev1.ResourcePods] = resource.MustParse("4")
		db := w.database("db")
		web := w.clients(1, db, declaring("db"), autoscaled)[0]
		db.replicas = 0
		w.pass(20 * time.Second)
		web.autoscaler.wants = 8
		w.pass(7 * time.Minute)
		w.expectCause(web, v1alpha1.CauseDependency, "db")
		w.expectEvidence(web.Subject, "from 2 to 8")
	})
}
