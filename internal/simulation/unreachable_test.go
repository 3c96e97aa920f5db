package simulation

import (
	"slices"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/obstacle"
)

func TestAnUnpluggedNodeIsTaintedAtOnceAndItsStatelessPodsMoveTogether(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 4, 3)
		bad := w.nodes[0]
		apps = append(apps, w.fill(1, 4, on(bad))...)
		held := slices.Concat(w.fill(1, 1, on(bad), withClaim), w.fill(1, 1, on(bad), func(a *app) { a.recreate = true }))
		bad.unplugged = true
		w.expectBetween("the taint", w.untilTainted(bad, true), time.Second, 3*time.Second)
		w.expectBetween("the move", w.untilServing(apps...), 12*time.Second, 28*time.Second)
		if waves := w.cohortWaves(apps); !slices.Equal(waves, []int{8}) {
			w.t.Errorf("the pods moved in waves of %v", waves)
		}
		for _, a := range apps {
			w.expectCause(a, v1alpha1.CauseNode, bad.Name)
		}
		w.killSuture(time.Minute)
		w.pass(10 * time.Minute)
		w.expectTainted(bad)
		for _, a := range held {
			w.expect(a, v1alpha1.Deferred, model.ReasonCannotMove, 0)
			w.expectCause(a, v1alpha1.CauseNode, bad.Name)
		}
		w.expectQuiet()

		bad.unplugged = false
		w.expectBetween("the lift", w.untilTainted(bad, false), 5*time.Minute-time.Second, 5*time.Minute+10*time.Second)
		w.expectHealed(w.apps...)
	})
}

func TestANodeThatRenewsItsLeaseIsFreedAndItsSilenceMeansNothing(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 4, 3)
		hidden := w.nodes[0]
		for range 5 {
			hidden.firewalled = true
			w.pass(40 * time.Second)
			w.expectTainted()
			hidden.firewalled = false
			w.pass(10 * time.Second)
		}
		w.expectEvicted(apps, 0, 0)
		if resolved := w.lastEntry(hidden.subject(), model.StepResolve); len(w.taints[hidden.Name]) != 1 || resolved.Reason != model.ReasonPathAtFault {
			w.t.Errorf("it was tainted at %v, and freed for %q", w.taints[hidden.Name], resolved.Reason)
		}
	})
}

func TestN11AFirewallBeforeEveryKubeletTaintsNone(t *testing.T) {
	t.Parallel()
	for name, fromTheStart := range map[string]bool{"from the start": true, "from some moment on": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			simulate(t, func(w *world) {
				web := w.fleet(6, 1, 3)[0]
				for _, n := range w.nodes {
					n.firewalled = true
				}
				if fromTheStart {
					w.killSuture(time.Second)
				}
				web.pods[0].wedged = true
				w.pass(30 * time.Second)
				w.expectNoBlame()
				for _, s := range slices.Concat(w.record(web).Status.Vector.Dimensions[:5], w.record(web).Status.Vector.Scores[:2]) {
					if s.Value != nil || s.Unknown == "" {
						w.t.Errorf("%s is %+v, and should be unknown with a reason", s.Name, s)
					}
				}
				w.untilEviction(web)

				// The API alone still tells of a dead node, once Kubernetes agrees.
				dead := web.pods[0].node
				dead.unplugged = true
				w.expectBetween("the taint", w.untilTainted(dead, true), 40*time.Second, 52*time.Second)
			})
		})
	}
}

func TestN12AZoneThatGoesDarkIsTaintedWholeBeforeAnyPodMoves(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(18, 12, 3)
		dark := w.nodes[:6]
		for _, n := range dark {
			n.unplugged = true
		}
		w.passUntil("an eviction", func() bool { return w.evicted(apps...) > 0 })
		w.expectTainted(dark...)
		w.expectBetween("the move", w.untilServing(apps...), time.Second, 10*time.Second)
		w.expectEvicted(apps, 12, 12)
	})
}

func TestH8APodThatIsStuckTerminatingOnADeadNodeIsThatNodes(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		dead := w.nodes[0]
		db := w.agent(model.KindStatefulSet, "db")
		w.pass(70 * time.Second)
		dead.unplugged = true
		w.pass(time.Minute)
		w.expect(db, v1alpha1.Deferred, model.ReasonCannotMove, 0)

		stuck := db.pods[0]
		stuck.DeletionTimestamp, db.stuck = new(metav1.Now()), true
		ended, _ := obstacle.OfEnded(&stuck.Pod)
		w.remove(stuck)
		w.send(ended)
		w.pass(90 * time.Second)
		w.expect(db, v1alpha1.Deferred, model.ReasonNoCure, 0)
		w.expectCause(db, v1alpha1.CauseNode, dead.Name)
	})
}

func TestAPodThatItsPDBStillCountsIsNotDeletedFromALostNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.fleet(5, 1, 5, func(a *app) { a.budget = &disruptionBudget{policyv1.IfHealthyBudget} })[0]
		w.policy("workloads: {mode: Enforce, namespaceSelector: {}, blockedByPDB: DeleteUnready}\nnodes: {mode: Enforce}")
		for _, p := range web.pods[1:3] {
			p.wedged, p.Annotations = true, map[string]string{v1alpha1.ExcludeMark: "true"}
		}
		dead := web.pods[0].node
		dead.unplugged = true
		w.untilEviction(web)
		w.expectBetween("the deletion", dead.silentFor(), 50*time.Second, 55*time.Second)
		if j := w.record(web).Journal; j[len(j)-1].Reason != model.ReasonDeleted {
			t.Errorf("its journal is %+v", j)
		}
	})
}

func TestALeaseByAClockThatIsBehindIsNotOverdueAsSutureStarts(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web, n := w.fleet(3, 1, 3)[0], w.nodes[0]
		n.skew = -time.Hour
		w.passUntil("a renewal", func() bool { return n.renewal.Before(n.heartbeat) })
		n.firewalled = true
		w.untilTainted(n, true)
		w.pass(2 * time.Second)
		w.killSuture(16 * time.Second)
		w.pass(time.Minute)
		w.expectEvicted([]*app{web}, 0, 0)
	})
}

func TestASickPodWithAClaimStaysOnANodeThatIsOutOfReachAndNotYetLost(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		dead := w.nodes[0]
		db := w.fill(1, 1, on(dead), withClaim)[0]
		db.wedgeAll()
		w.pass(15 * time.Second)
		dead.unplugged = true
		w.pass(time.Minute)
		w.expect(db, v1alpha1.Deferred, model.ReasonCannotMove, 0)
	})
}
