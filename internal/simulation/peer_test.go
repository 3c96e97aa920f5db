package simulation

import (
	"slices"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube/translate"
)

// ringOfFive gives a node that has just renewed its Lease, so that no renewal ends a story early.
func (w *world) ringOfFive() (*node, []*app) {
	w.startFollowers(4)
	apps, n := w.fleet(3, 2, 3), w.nodes[0]
	w.passUntil("a renewal", func() bool { return time.Since(n.heartbeat) <= time.Second })
	return n, apps
}

func (w *world) expectEvidence(subject model.Subject, words string) {
	w.t.Helper()
	if evidence := w.recordOf(subject).Status.Evidence; !slices.ContainsFunc(evidence, func(line string) bool { return strings.Contains(line, words) }) {
		w.t.Errorf("the evidence on %s lacks %q: %q", subject, words, evidence)
	}
}

func TestAMajorityEarnsTheTaintWithOrWithoutTheLeaderUntilTheLeaseIsRenewed(t *testing.T) {
	t.Parallel()
	for leader, peers := range map[bool]int{true: 2, false: 3} {
		simulate(t, func(w *world) {
			hidden, apps := w.ringOfFive()
			hidden.firewalled, hidden.hiddenFromPeers = leader, peers
			w.expectBetween("the taint", w.untilTainted(hidden, true), time.Second, 4*time.Second)
			w.pass(2 * time.Second)
			w.expectEvidence(hidden.subject(), "3 of 5 replicas cannot reach its kubelet")
			w.expectBetween("the lift", w.untilTainted(hidden, false), time.Second, 10*time.Second)
			if resolved := w.lastEntry(hidden.subject(), model.StepResolve); resolved.Reason != model.ReasonPathAtFault {
				t.Errorf("it was freed for %q", resolved.Reason)
			}
			w.pass(40 * time.Second)
			w.expectTainted()
			w.expectEvicted(apps, 0, 0)
		})
	}
}

func TestAMinorityIsCutOffItselfAndBlamesNoNode(t *testing.T) {
	t.Parallel()
	for words, c := range map[string]struct {
		leader bool
		peers  int
	}{"1 of 5 replicas cannot reach": {true, 0}, "2 of 5 replicas cannot reach": {false, 2}} {
		simulate(t, func(w *world) {
			hidden, _ := w.ringOfFive()
			hidden.firewalled, hidden.hiddenFromPeers = c.leader, c.peers
			w.pass(4 * time.Second)

			// The CLI has nothing but the leader's signals to go by.
			cli := evaluate.NewView()
			signals, _ := w.suture.view.Signals(hidden.Name)
			cli.Apply(topology.Several{topology.NodeSeen{Node: translate.Node(&hidden.Node)}, topology.Synced{}, topology.NodeMeasured{Node: hidden.Name, Signals: signals}})
			for _, view := range []*evaluate.View{w.suture.view, cli} {
				status := decide.Decide(view.Snapshot(hidden.subject())).Decisions[0].Status
				if status.Phase != v1alpha1.Healthy || !strings.Contains(status.Message, words) {
					t.Errorf("it is %s: %s", status.Phase, status.Message)
				}
				for _, s := range status.Vector.Scores {
					if s.Name == string(model.PartitionLikelihood) && s.Value != nil && *s.Value > 0 {
						t.Errorf("its partition score is %v", *s.Value)
					}
				}
			}
			w.pass(40 * time.Second)
			w.expectNoBlame()
		})
	}
}

func TestADeadNodeKeepsItsTaintAndItsGroundsThroughAChangeOfLeader(t *testing.T) {
	t.Parallel()
	// Replicas that have all just started must watch its Lease for themselves.
	for allNew, within := range map[bool]time.Duration{false: 29 * time.Second, true: 35 * time.Second} {
		simulate(t, func(w *world) {
			dead, apps := w.ringOfFive()
			dead.unplugged = true
			w.untilTainted(dead, true)
			w.pass(2 * time.Second)
			w.expectEvidence(dead.subject(), "5 of 5 replicas")
			w.succession = !allNew
			if w.killSuture(0); allNew {
				w.startFollowers(4)
			}
			for second := 0; w.evicted(apps...) == 0; second++ {
				w.mute = second < 2
				w.pass(time.Second)
				w.expectTainted(dead)
				if b := w.recordOf(dead.subject()).Status.Blame; !b.GoodSince.IsZero() || !slices.Contains(b.Grounds, string(model.GroundUnreachable)) {
					t.Fatalf("its blame is %+v", b)
				}
			}
			w.expectBetween("the move", time.Since(dead.heartbeat), 25*time.Second, within)
		})
	}
}
