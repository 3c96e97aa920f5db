//go:build e2e && linux

package ring_test

import (
	"net/http"
	"testing"

	"suture.dev/suture/internal/lab/ring"
	"suture.dev/suture/test/story"
)

func TestTheLeaderIsKilled(t *testing.T) {
	r := alone(t).midRepair(story.Rehearsals)

	r.ring.Kill(r.leader())
	r.resume()

	r.judge()
}

// The frozen leader's eviction is already in the API server, with a window that is still open.
func TestTheLeaderIsFrozenWithAnEvictionOnItsWay(t *testing.T) {
	r := alone(t).midRepair(story.Evictions)
	stale := r.freezeLeader()

	r.successorTo(stale)
	r.resume()
	r.Until("the successor to evict a pod", func() bool { return len(r.Evictions()) > 0 })
	r.Must(stale.Thaw())

	r.judgeSuccessors()
	r.whole()
}

// It wakes with an intent written and its window open, and has every reason to think that it leads.
func TestTheLeaderIsFrozenAndThawedInsideItsWindow(t *testing.T) {
	r := alone(t).midRepair(story.Rehearsals)
	stale := r.freezeLeader()

	r.resume()
	r.successorTo(stale)
	r.Must(stale.Thaw())

	r.judgeSuccessors()
	r.whole()
}

func (p play) freezeLeader() *ring.Member {
	p.T.Helper()
	leader := p.leader()
	p.Must(leader.Freeze())
	p.T.Cleanup(func() { p.Must(leader.Thaw()) })
	return leader
}

func TestAMinorityWithTheLeaderInItIsCutOff(t *testing.T) {
	r := alone(t).midRepair(story.Evictions)
	stale := r.leader()
	minority := []*ring.Member{stale, r.ring.Others(stale)[0]}

	cut := r.cut(r.ring.CutFromPeers(r.Context(), minority...))
	r.successorTo(minority...)
	r.resume()

	r.Must(stale.AwaitLeading(r.Context(), false))
	for _, m := range minority {
		r.Must(m.AwaitReady(r.Context(), false))
		if code, _, err := m.Get(r.Context(), "/healthz"); code != http.StatusOK {
			t.Errorf("a replica that is only cut off is unhealthy: %d, %v", code, err)
		}
	}
	r.judgeSuccessors()
	r.Must(cut.Mend(r.Context()))
	for _, m := range minority {
		r.Must(m.AwaitReady(r.Context(), true))
	}
}

func TestTheLeaderLosesOnlyTheAPIServer(t *testing.T) {
	r := alone(t).midRepair(story.Evictions)
	stale := r.leader()

	cut := r.cut(r.ring.CutFromAPIServer(r.Context(), stale))
	r.successorTo(stale)
	r.resume()

	r.Must(stale.AwaitLeading(r.Context(), false))
	r.judgeSuccessors()
	r.Must(cut.Mend(r.Context()))
	r.whole()
}

// The leader survives, and is left with one follower.
func TestAMajorityIsLost(t *testing.T) {
	r := alone(t).midRepair(story.Rehearsals)
	leader := r.leader()

	r.ring.Kill(r.ring.Others(leader)[:ring.Size/2+1]...)
	r.Must(leader.AwaitLeading(r.Context(), false))
	r.resume()

	r.judgeSuccessors()
	r.Must(r.ring.Restore(r.Context()))
	if epoch := r.whole().Epoch; epoch <= r.fence.Epoch {
		t.Errorf("the survivors went on in epoch %d, which had lost its quorum", epoch)
	}
}
