package ring

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/pulse/window"
)

// reign is one term of Raft's in which this member leads.
type reign struct {
	*member
	ctx    context.Context
	signer *window.Signer
	roster *roster
	tenure atomic.Pointer[tenure]
	// told are the holds of the last window that was logged. Only Grant touches them.
	told []model.Hold
}

// rule has a reign whenever Raft elects the member. Raft may skip a turn, so each word from it ends the last reign.
func (m *member) rule() {
	abdicate := func() {}
	for {
		select {
		case leads := <-m.raft.LeaderCh():
			if abdicate(); leads {
				abdicate = m.ascend()
			}
		case <-m.life.Done():
			abdicate()
			return
		}
	}
}

func (m *member) ascend() (abdicate func()) {
	ctx, cancel := context.WithCancel(m.life)
	var duties sync.WaitGroup
	duties.Go(func() {
		// A term is the member's own only if it has committed in it.
		term := m.raft.CurrentTerm()
		if await(ctx, func() raft.Future { return m.raft.Barrier(0) }) != nil || m.raft.CurrentTerm() != term {
			return
		}
		r := &reign{member: m, ctx: ctx, signer: window.NewSigner(m.Lease.Replica, window.Fence{Epoch: m.ring.Epoch, Term: term})}
		r.roster = newRoster(m.id(), m.servers, m.Witness.Apply)
		m.Log.Info("elected", "fence", r.signer.Fence.String(), "voters", countVoters(m.servers()))
		m.reign.Store(r)
		duties.Go(r.tendMembers)
		r.keepTenure()
	})
	return sync.OnceFunc(func() {
		cancel()
		duties.Wait()
		if r := m.reign.Swap(nil); r != nil {
			r.roster.close()
			m.Witness.Apply(topology.Witnessed{})
		}
	})
}

// handOver is false if no voter is fit to lead.
func (r *reign) handOver(ctx context.Context, why string) bool {
	heir, found := r.roster.heir()
	if found {
		r.Log.Info("handing over", "to", heir.report.GetReplica(), "why", why)
		err := await(ctx, func() raft.Future {
			return r.raft.LeadershipTransferToServer(raft.ServerID(heir.address.Member), raft.ServerAddress(heir.address.String()))
		})
		r.Log.Debug("the hand-over has ended", "error", err)
	}
	return found
}
