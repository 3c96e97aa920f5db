package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func TestANodeThatBreaksItsPodsIsTaintedFirstAndFreedOnceMended(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 6, 3)
		bad := w.nodes[1]
		bad.offline = true
		w.expectBetween("the taint", w.untilTainted(bad, true), 10*time.Second, 13*time.Second)
		w.expectEvicted(apps, 0, 0)
		w.expectBetween("the move", w.untilServing(apps...), time.Second, 15*time.Second)
		if waves := w.cohortWaves(apps); !slices.Equal(waves, []int{1, 2, 3}) {
			w.t.Errorf("the pods moved in waves of %v", waves)
		}
		w.expectStanding(bad.subject(), v1alpha1.Healing, model.ReasonTainted)
		w.expectHealed(apps...)

		bad.offline = false
		w.expectBetween("the lift", w.untilTainted(bad, false), 3*time.Minute, policy.DefaultNodes().ClearAfter)
		w.expectQuiet()
		w.expectStanding(bad.subject(), v1alpha1.Healthy, model.ReasonHealthy)
		if len(w.taints) != 1 {
			w.t.Errorf("these were tainted: %v", w.taints)
		}
		for subject := range w.records {
			for _, e := range w.recordOf(subject).Journal {
				if _, listed := e.Vector[model.InodeExhaustion]; !listed {
					w.t.Errorf("entry %d of %s has no vector", e.ID, subject)
				}
			}
		}
	})
}

func TestALonePodMayBeTheThirdWitness(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		replicated, lone int
		apart            time.Duration
		blamed           bool
	}{{2, 1, 0, true}, {1, 2, 0, false}, {2, 0, 0, false}, {2, 1, 6 * time.Minute, false}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			simulate(t, func(w *world) {
				protect := func(a *app) { a.template = excluded }
				w.fleet(3, c.replicated, 3, protect)
				n := w.nodes[0]
				w.fill(c.lone, 1, on(n), protect)
				for _, p := range n.pods {
					w.pass(c.apart)
					p.wedged = true
				}
				if w.pass(20 * time.Second); n.tainted() != c.blamed {
					t.Errorf("that it is tainted is %t", n.tainted())
				}
			})
		})
	}
}

func TestPodsThatHaveLongBeenSickElsewhereHideNoBadNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 3, 3)
		w.fill(1, 4, on(w.nodes[1]), func(a *app) { a.template = excluded })[0].wedgeAll()
		w.pass(15 * time.Minute)
		w.nodes[0].offline = true
		w.pass(15 * time.Second)
		w.expectTainted(w.nodes[0])
	})
}

func TestWorkloadsThatFailEverywhereHideNoBadNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 3, 3)
		for _, a := range w.fill(2, 3) {
			a.lifetime = 12 * time.Second
		}
		w.pass(time.Minute)
		w.nodes[0].offline = true
		w.expectBetween("the taint", w.untilTainted(w.nodes[0], true), policy.FrontPasses, policy.FrontPasses+3*time.Second)
		w.pass(2 * time.Minute)
		w.expectTainted(w.nodes[0])
	})
}

func TestWhenMostOfANodesPodsCrashAtOnceThereIsNoWait(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(6, 32, 3)
		bad := w.nodes[0]
		for i, p := range w.podsOn(bad)[:13] {
			if w.expectTainted(); i == 12 {
				w.pass(time.Second)
				w.expectTainted()
			}
			p.crashing = true
		}
		w.pass(time.Second)
		w.expectTainted(bad)
	})
}

func TestTheFrontOfASharedOutageIsNotHeldAgainstItsNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 30, 1)
		for _, p := range w.podsOn(w.nodes[0]) {
			p.app.needs = []server{w.outside}
		}
		w.outside.down = true
		w.pass(2 * time.Second)
		w.expectTainted(w.nodes[0])
		for _, a := range apps {
			a.needs = []server{w.outside}
		}
		w.pass(5 * time.Second)
		w.expectTainted()
		w.pass(time.Minute)
		w.expectTainted()
		w.expectEvicted(apps, 0, 3)
	})
}

func TestA4PullsThatFailOnOneNodeAloneAreThatNodes(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(6, 6, 3)
		bad := w.nodes[0]
		lone := w.fill(5, 1, on(bad))
		bad.noPulls = true
		for _, p := range w.podsOn(bad) {
			w.remove(p)
			p.app.prefers = []*node{bad}
		}
		w.untilTainted(bad, true)
		w.expectEvicted(w.apps, 0, 0)
		w.expectBetween("the move", w.untilServing(w.apps...), time.Second, 20*time.Second)
		w.expectHealed(lone...)
	})
}

func TestA4APullThatFailsEverywhereIsOnlyReported(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(6, 6, 3)
		w.nodes[0].noPulls = true
		for _, a := range w.fill(5, 1, on(w.nodes[0]), func(a *app) { a.template = func(p *corev1.Pod) { p.Spec.Containers[0].Image = "none" } }) {
			w.expectCause(a, v1alpha1.CauseConfig, "")
		}
		w.expectNoBlame()
	})
}

func TestA7AConditionWhoseTimeIsRewrittenStillLasts(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		bad := w.nodes[0]
		for range 2 {
			w.expectTainted()
			bad.deadlock(true)
			w.pass(35 * time.Second)
		}
		w.expectTainted(bad)
	})
}

func TestAConditionThatIsNewsIsNoFaultUnlessThePolicySaysSo(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		w.nodes[0].condition("EtcdIsVoter", corev1.ConditionTrue)
		w.nodes[1].condition("KernelReady", corev1.ConditionFalse)
		w.policy("nodes: {mode: Enforce, ignoredConditions: [KernelReady]}")
		w.pass(2 * time.Minute)
		w.expectNoBlame()
		w.policy("{nodes: {mode: Enforce, faultConditions: [EtcdIsVoter]}, budgets: {nodePercent: 100}}")
		w.pass(5 * time.Second)
		w.expectTainted(w.nodes[:2]...)
	})
}

func TestA13VolumesThatTimeOutNowAndThenNameTheirNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		bad := w.nodes[0]
		db := w.fill(1, 2, withClaim)[0]
		db.prefers = []*node{bad}
		for range 9 {
			bad.noMounts = true
			w.remove(db.pods[0])
			w.pass(7 * time.Minute)
			bad.noMounts = false
			w.pass(13 * time.Minute)
			if n := w.evictedSince(db.Subject, time.Now().Add(-time.Hour)); n > policy.MaxFruitless {
				w.t.Fatalf("there were %d evictions in an hour", n)
			}
		}
		w.expectStanding(bad.subject(), v1alpha1.DegradedStabilized, model.ReasonLatched)
		if status := w.recordOf(bad.subject()).Status; !slices.Contains(status.Blame.Grounds, string(model.GroundVolumes)) {
			w.t.Errorf("it is blamed on %v", status.Blame.Grounds)
		}
	})
}

func TestANetworkPluginThatKeepsRestartingIsItsNodesFault(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		cni := w.agent(model.KindDaemonSet, "calico-node")
		w.pass(3 * time.Minute)
		cni.pods[0].crashing = true
		w.expectBetween("the taint", w.untilTainted(cni.pods[0].node, true), time.Minute, 65*time.Second)
	})
}

func TestH2H3H4OnlySickPodsOfDeploymentsLeaveABlamedNode(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		bad := w.nodes[0]
		agent, job := w.agent(model.KindDaemonSet, "agent"), w.agent(model.KindJob, "batch")
		ready := w.fill(1, 3, on(bad))[0]
		bad.condition(corev1.NodeDiskPressure, corev1.ConditionTrue)
		agent.pods[0].crashing, job.pods[0].crashing = true, true
		w.pass(12 * time.Minute)
		w.expectTainted(bad)
		for _, a := range []*app{agent, job} {
			w.expect(a, v1alpha1.Deferred, model.ReasonProtected, 0)
			w.expectCause(a, v1alpha1.CauseNode, bad.Name)
		}
		w.expectEvicted([]*app{ready}, 0, 0)
		if evidence := strings.Join(w.recordOf(bad.subject()).Status.Evidence, "\n"); !strings.Contains(evidence, agent.pods[0].Name) {
			w.t.Errorf("the node's evidence lacks the DaemonSet's pod: %s", evidence)
		}
	})
}

func TestH10ASharedDatabaseIsNoNodesFault(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(12, 4, 3)
		w.fill(30, 2, func(a *app) { a.needs = []server{w.outside} })
		w.outside.down = true
		w.pass(3 * time.Minute)
		w.expectNoBlame()
	})
}

func TestH11ABadReleaseInOneRackIsTheRelease(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(18, 6, 3)
		apps := w.fill(3, 6, func(a *app) {
			a.template = func(p *corev1.Pod) { p.Spec.NodeSelector = map[string]string{rackLabel: "rack-1"} }
		})
		for _, a := range apps {
			w.release(a, true)
		}
		w.pass(3 * time.Minute)
		w.expectNoBlame()
		w.expectCause(apps[0], v1alpha1.CauseRelease, "")
	})
}

func TestN13ThreeLonePodsOfAnOutageOnOneNodeAreNoEvidence(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		needing := func(a *app) { a.needs = []server{w.outside} }
		w.fill(3, 1, needing, on(w.nodes[0]))
		w.fill(2, 1, needing)
		w.outside.down = true
		w.pass(3 * time.Minute)
		w.expectNoBlame()
		if len(w.outages()) != 1 {
			w.t.Errorf("there are %d shared outages", len(w.outages()))
		}
	})
}

func TestAWorkloadAndItsClientsAreOneWitness(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 0, 0)
		db := w.database("db")
		db.replicas = 3
		w.fill(2, 3, declaring("db"))
		w.nodes[0].offline = true
		w.pass(40 * time.Second)
		w.expectNoBlame()
	})
}

func TestN5APodThatExhaustsEachNodeInTurnIsBlamedItself(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(30, 0, 0)
		hog := w.fill(1, 1, on(w.nodes...))[0]
		for range 3 {
			n := hog.pods[0].node
			w.remove(hog.pods[0]) // the kubelet evicts it, and only then reports the pressure
			hog.prefers = hog.prefers[1:]
			w.pass(5 * time.Second)
			n.condition(corev1.NodeMemoryPressure, corev1.ConditionTrue)
			w.pass(90 * time.Second)
		}
		w.expectTainted(w.nodes[0])
		for _, n := range w.nodes[1:3] {
			w.expectStanding(n.subject(), v1alpha1.Deferred, model.ReasonFollowsWorkload)
			if culprit := w.recordOf(n.subject()).Status.Culprit; model.SubjectOf(culprit) != hog.Subject {
				w.t.Errorf("the culprit on %s is %v", n.Name, culprit)
			}
		}
	})
}

func TestN9AnUpgradeIsNoFault(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 6, 3)
		cni := w.agent(model.KindDaemonSet, "cilium")
		w.pass(3 * time.Minute)
		for _, n := range w.nodes {
			n.restarting = true
			w.pass(70 * time.Second)
			n.restarting = false
			w.pass(10 * time.Second)
		}
		w.pass(3 * time.Minute)
		for _, p := range slices.Clone(cni.pods) {
			w.remove(p)
			p.node.offline = true
			w.pass(70 * time.Second)
			p.node.offline = false
		}
		w.pass(3 * time.Minute)
		w.expectNoBlame()
		w.expectEvicted(apps, 0, 0)
	})
}

func TestAPersonWhoMayNotListNodesStillLearnsOfOneThatIsBlamed(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 6, 3, func(a *app) { a.template = excluded })
		w.nodes[0].offline = true
		w.pass(time.Minute)
		w.nodes, w.sight.NoNodes = nil, true
		w.startSuture()
		decisions := decide.Decide(w.suture.view.Snapshot()).Decisions
		for _, d := range decisions {
			if d.Status.Culprit.Name != "node-1" || (d.Patient.Kind == model.KindNode && d.Status.Reason != string(model.ReasonTainted)) {
				w.t.Errorf("%s has the culprit %v, and is %s", d.Patient.Subject, d.Status.Culprit, d.Status.Reason)
			}
		}
		if len(decisions) != len(apps)+1 {
			w.t.Errorf("there are %d decisions", len(decisions))
		}
	})
}
