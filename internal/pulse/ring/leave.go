package ring

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/kube/ctxwait"
)

// Leave hands over if this replica leads, gives up its place, and wipes its disk. The last to leave frees the Lease, so
// that the next replica need not wait for it to run out. Run must have returned.
func (r *Ring) Leave(ctx context.Context) error {
	m := r.member.Load()
	if m == nil { // it may have been stopped just as it took the Lease to found a ring
		_, err := r.Lease.Resign(ctx)
		return err
	}
	m.leaving.Store(true)
	m.depart(ctx)
	last := m.raft.State() == raft.Leader
	r.member.Store(nil)
	switch wiping := m.close(); {
	case m.dismissed.Load():
		return wiping
	case last: // it may have been handed the ring too late to put its own name on the Lease
		return errors.Join(wiping, r.Lease.Vacate(ctx, m.ring))
	default:
		_, err := r.Lease.Resign(ctx)
		return errors.Join(wiping, err)
	}
}

// depart waits for the leader to remove the member, for as long as there is hope of that.
func (m *member) depart(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	for hoped := time.Now(); !m.dismissed.Load() && time.Since(hoped) < heartbeat && m.life.Err() == nil; {
		servers := m.servers()
		switch reign := m.reign.Load(); {
		case len(servers) == 0, len(servers) == 1 && string(servers[0].ID) == m.id():
			return
		case reign == nil && m.leader() != "", reign != nil && reign.handOver(ctx, "it is leaving"):
			hoped = time.Now()
		}
		if ctxwait.For(ctx, callEvery) != nil {
			return
		}
	}
}
