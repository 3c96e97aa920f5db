package simulation

import (
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
)

func TestEachDimensionOfANodeCanDeferARestart(t *testing.T) {
	t.Parallel()
	for d, value := range map[model.Dimension]float64{
		model.CPUThrottling: 0.8, model.MemoryStall: 0.3, model.InodeExhaustion: 0.92, model.TransmitDrops: 0.1, model.TCPRetransmits: 0.2,
	} {
		t.Run(string(d), func(t *testing.T) {
			t.Parallel()
			simulate(t, func(w *world) {
				web := w.fleet(3, 1, 3)[0]
				sick := web.pods[0]
				sick.wedged = true
				w.pass(30 * time.Second)
				if sick.node.readings[d] = value; d == model.CPUThrottling {
					sick.node.throttling["shop/"+sick.Name] = value
				}
				w.pass(30 * time.Second)
				w.expect(web, v1alpha1.Deferred, model.ReasonUnlikelyToHelp, 0)
				if e := w.lastEntry(web.Subject, model.StepRestartPod); e.Vector[d] == nil || e.Vector[d].Value != value || e.Vector[model.EtcdP99] != nil {
					w.t.Errorf("the journal has the vector %v", e.Vector)
				}

				// Throttling never blames a node, so in the end a canary goes. The others do, and the pod moves.
				if took := w.untilEviction(web); d == model.CPUThrottling {
					w.expectBetween("the canary", took+time.Minute, policy.DeferFor, policy.DeferFor+5*time.Second)
					w.expectNoBlame()
				} else {
					w.expectTainted(sick.node)
				}
			})
		})
	}
}

func TestH12AHealthyPodThatIsThrottledIsLeftAloneAndHoldsNoOther(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 2, 3)
		busy := apps[0].pods[0]
		busy.node.throttling["shop/"+busy.Name] = 0.8
		w.pass(5 * time.Minute)
		if len(w.records) > 0 {
			w.t.Fatalf("there are %d records", len(w.records))
		}
		apps[1].pods[0].wedged = true
		w.expectBetween("its neighbour's repair", w.untilEviction(apps[1]), 45*time.Second, 48*time.Second)
	})
}

func TestAWideBlastRadiusDefersRestartsOnANodeThatIsNotBlamed(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 2, 6)
		for _, p := range append(w.podsOn(w.nodes[0]), w.podsOn(w.nodes[1])[0]) {
			p.wedged = true
		}
		w.pass(3 * time.Minute)
		w.expectNoBlame()
		w.expect(apps[0], v1alpha1.Deferred, model.ReasonBlastRadius, 1)
		w.expect(apps[1], v1alpha1.Deferred, model.ReasonBlastRadius, 0)
	})
}

func TestRestartsThatHaveFailedOnANodeDeferTheNext(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		w.fleet(3, 20, 3)
		bad := w.nodes[0]
		apps := w.fill(3, 1, on(bad))
		for _, a := range apps[:2] {
			a.lifetime = 5 * time.Second
			w.pass(2 * time.Minute)
			a.replicas = 0
		}
		apps[2].pods[0].wedged = true
		w.pass(time.Minute)
		w.expect(apps[2], v1alpha1.Deferred, model.ReasonUnlikelyToHelp, 0)
	})
}

func TestASlowEtcdHoldsEveryRepairUntilItIsQuickAndDryRunsPass(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		web := w.fleet(3, 1, 3)[0]
		web.pods[0].wedged = true
		w.pass(30 * time.Second)
		w.send(topology.EtcdMeasured{P99: model.Known(1.5, time.Now(), "apiserver")})
		last := w.lastWrite
		for range 60 {
			w.send(topology.DryRunPassed{})
			w.pass(time.Second)
		}
		if w.lastWrite != last {
			w.t.Fatal("Suture wrote while etcd was slow")
		}
		w.send(topology.EtcdMeasured{P99: model.Known(0.02, time.Now(), "apiserver")}, topology.DryRunPassed{})
		w.expectBetween("the repair", w.untilEviction(web), 0, 4*time.Second)
	})
}

func TestWhileEtcdIsStoppedNothingIsTriedAndNothingIsRepeatedAfter(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		apps := w.fleet(3, 2, 3)
		apps[0].pods[0].wedged = true
		w.pass(42 * time.Second)
		w.stopEtcd(30 * time.Second)
		if w.unanswered > 0 || w.evicted(apps...) > 0 {
			w.t.Fatalf("Suture tried %d writes", w.unanswered)
		}
		w.pass(3 * time.Minute)
		w.expect(apps[0], v1alpha1.Healthy, model.ReasonHealthy, 1)
		w.expectNoBlame()
	})
}

func TestASickControlPlaneHoldsNoUndo(t *testing.T) {
	t.Parallel()
	simulate(t, func(w *world) {
		bad := w.flag()
		bad.deadlock(false)
		w.pass(time.Minute)
		w.send(topology.APIStrained{Words: "it throttles Suture's calls"})
		w.expectBetween("the lift", w.untilTainted(bad, false), 3*time.Minute, 5*time.Minute)
	})
}
