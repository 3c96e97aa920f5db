// Package ring is the Authority. Replicas elect a leader by Raft, which commits each repair window, signs it and
// streams it to the others. The API server has the last word: its Lease says which ring is the cluster's, and its fence
// whose signature counts. So a ring can always be thrown away, and formed anew.
//
// A replica is one member after another, each with its own ID and disk. A member that Raft elects has a reign, and within
// that a tenure for as long as it also holds the Lease and the fence. Only a tenure may act.
package ring

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/pulse/certs"
	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/pulse/ring/disk"
	"suture.dev/suture/internal/pulse/ring/wire"
	"suture.dev/suture/internal/pulse/window"
)

// Witness is a replica's view of the nodes. Followers tell theirs, and the leader's takes in what they tell.
type Witness interface {
	Unreached() []string
	Apply(topology.Event)
}

// Meter counts what the ring does. It never waits.
type Meter interface {
	Granted(model.WindowBrief)
	// Delivered is the time from a window's issue until one follower's word that it has verified it.
	Delivered(time.Duration)
	// Wiped is a member whose state was thrown away.
	Wiped()
}

// Options are the parts that a Ring works with.
type Options struct {
	Port    *wire.Port
	Dir     *disk.Dir
	Certs   *certs.Keeper
	Lease   lease.Lease
	Fence   fence.Secret
	Board   *window.Board
	Witness Witness
	Meter   Meter
	// Guarded says whether the webhooks are registered.
	Guarded func() bool
	Log     *slog.Logger
}

// Ring is one replica's part in the ring.
type Ring struct {
	Options
	member  atomic.Pointer[member]
	tenures chan context.Context
	// looked is when the Lease was last read.
	looked atomic.Pointer[time.Time]
}

// New gives a replica that is in no ring until it is run.
func New(o Options) *Ring { return &Ring{Options: o, tenures: make(chan context.Context)} }

// Lead waits until this replica may act. The context that it gives ends when it no longer may.
func (r *Ring) Lead(ctx context.Context) (context.Context, error) {
	select {
	case tenure := <-r.tenures:
		term, end := context.WithCancel(tenure)
		forget := context.AfterFunc(ctx, end)
		context.AfterFunc(term, func() { forget() })
		return term, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Standing gives this replica's place in the ring. It is ready when it leads, or is within one heartbeat of the leader's state.
func (r *Ring) Standing() model.Standing {
	m := r.member.Load()
	if m == nil {
		return model.Standing{Unready: "it is in no ring"}
	}
	s := model.Standing{Epoch: m.ring.Epoch, Term: m.raft.CurrentTerm(), Voters: countVoters(m.servers()), Window: m.ledger.latest()}
	switch reign := m.reign.Load(); {
	case m.leaving.Load():
		s.Unready = "it is leaving the ring"
	case reign != nil && !reign.acting():
		s.Unready = "it is elected, but does not hold the Lease and the fence"
	case reign != nil:
	case m.leader() == "":
		s.Unready = "it hears no leader"
	case !m.level():
		s.Unready = "it is behind the leader"
	}
	return s
}

func (r *Ring) reachesAPI() bool {
	looked := r.looked.Load()
	return looked != nil && time.Since(*looked) < 2*lookEvery
}
