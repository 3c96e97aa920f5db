package ring

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/lease"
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

// tenure is a part of a reign in which the leader may act. Each renewal gives a new value with the same context.
type tenure struct {
	ctx context.Context
	end context.CancelFunc
	// lapse ends it unless it is renewed.
	lapse *time.Timer
	// renewed is from before the call that renewed the Lease.
	renewed time.Time
}

var errUsurped = errors.New("the Lease has passed to a later leader, or to another ring")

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

// keepTenure renews the Lease and the fence until the reign ends.
func (r *reign) keepTenure() {
	failures := complaints{log: r.Log, message: "the leader cannot renew its Lease and fence, and will try again"}
	for good, wait := time.Now(), time.Duration(0); pause(r.ctx, wait); {
		began := time.Now()
		err := r.renew()
		switch wait = retryEvery; {
		case r.ctx.Err() != nil:
			return
		case err == nil:
			good, wait = began, renewEvery
			r.extend(began)
		case errors.Is(err, errUsurped):
			r.suspend()
		case errors.Is(err, fence.ErrSuperseded):
			r.suspend()
			r.dissolve(err)
		case time.Since(good) >= callTimeout:
			failures.note(err)
			r.handOver(r.ctx, "it cannot renew the Lease")
		}
	}
}

// renew writes the Lease before the fence, so that a ring that has been replaced raises nothing.
func (r *reign) renew() error {
	ctx, cancel := context.WithTimeout(r.ctx, callTimeout)
	defer cancel()
	holder, err := lease.Read(ctx, r.Lease.Client)
	if err != nil {
		return err
	}
	if holder.Identity != "" && (holder.Roll.Ring != r.ring || holder.Roll.Term > r.signer.Fence.Term) {
		return errUsurped
	}
	roll := model.Roll{Ring: r.ring, Term: r.signer.Fence.Term, Leader: r.line.Address.String(), Window: r.ledger.latest(), Admission: r.Guarded()}
	roll.Members = r.roster.members(r.Lease.Replica)
	if err := r.Lease.Take(ctx, holder, roll); err != nil {
		return err
	}
	return r.Fence.Raise(ctx, r.signer.Key)
}

// extend begins a tenure, or prolongs the one that there is.
func (r *reign) extend(renewed time.Time) {
	left := actFor - time.Since(renewed)
	if t := r.tenure.Load(); t != nil && t.ctx.Err() == nil && t.lapse.Reset(left) {
		r.tenure.Store(&tenure{ctx: t.ctx, end: t.end, lapse: t.lapse, renewed: renewed})
		return
	}
	ctx, end := context.WithCancel(r.ctx)
	r.tenure.Store(&tenure{ctx: ctx, end: end, lapse: time.AfterFunc(left, end), renewed: renewed})
	go func() {
		select {
		case r.tenures <- ctx:
		case <-ctx.Done():
		}
	}()
}

func (r *reign) suspend() {
	if t := r.tenure.Load(); t != nil {
		t.end()
	}
}

func (r *reign) acting() bool {
	t := r.tenure.Load()
	return t != nil && t.ctx.Err() == nil
}

// dissolve is for a ring that holds the Lease beneath a fence that it cannot pass. It makes way for one with a higher epoch.
func (r *reign) dissolve(why error) {
	ctx, cancel := context.WithTimeout(r.ctx, callTimeout)
	defer cancel()
	if held, _ := r.Lease.Resign(ctx); held { // if that fails, so does the next renewal
		r.silence(why)
	}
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
