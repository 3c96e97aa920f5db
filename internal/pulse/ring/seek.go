package ring

import (
	"bytes"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/pulse/lease"
)

// seeker keeps its replica in the ring that the Lease names, and founds one where there is none.
type seeker struct {
	*Ring
	still standstill
	// trusted are the authorities that the open connections were made under.
	trusted []byte
	// rest is how long it stays out of the ring after its next member fails, unless the last did so long before.
	rest   time.Duration
	buried time.Time
	// failures tells of each error once.
	failures complaints
}

// Run takes part until the context ends. The replica is then still a member, until it leaves.
func (r *Ring) Run(ctx context.Context) {
	s := &seeker{Ring: r, trusted: r.Certs.Bundle(), failures: complaints{log: r.Log, message: "cannot find or form the ring, and will try again"}}
	s.resume()
	for {
		if m := r.member.Load(); m != nil && m.life.Err() != nil {
			s.bury(ctx, m)
		}
		s.followTrust()
		if err := s.look(ctx); ctx.Err() == nil {
			s.failures.note(err)
		}
		if ctxwait.For(ctx, lookEvery) != nil {
			return
		}
	}
}

// bury throws away a member that has failed. A replica whose members keep failing rests longer each time, to spare the ring.
func (s *seeker) bury(ctx context.Context, m *member) {
	alone := m.soleVoter()
	s.discard(context.Cause(m.life))
	if alone { // no one else of its ring can take the Lease
		resigning, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		_, err := s.Lease.Resign(resigning)
		s.failures.note(err)
	}
	if time.Since(s.buried) > 2*longestRest {
		s.rest = 0
	}
	_ = ctxwait.For(ctx, s.rest)
	s.rest, s.buried = min(2*max(s.rest, lookEvery), longestRest), time.Now()
}

// followTrust keeps a connection from outliving the authority that vouched for it.
func (s *seeker) followTrust() {
	trusted := s.Certs.Bundle()
	if m := s.member.Load(); m != nil && !bytes.Equal(trusted, s.trusted) {
		m.line.HangUp()
	}
	s.trusted = trusted
}

// resume brings back the member that an earlier process left on the disk, unless it would be at another address.
func (s *seeker) resume() {
	state, err := s.Dir.Reopen()
	if err == nil && state != nil {
		err = s.seat(state)
	}
	if err != nil {
		s.Log.Warn("the ring's state on disk is of no use, so this replica joins as a new member", "why", err)
		s.Meter.Wiped()
	}
}

func (s *seeker) look(ctx context.Context) error {
	m := s.member.Load()
	if m != nil && m.acting() { // each of its renewals is a look
		s.still = standstill{}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	holder, err := lease.Read(ctx, s.Lease.Client)
	if err != nil {
		s.still = standstill{} // a leader that could not renew is no less alive
		return err
	}
	s.looked.Store(new(time.Now()))
	free, stale := holder.Identity == "", s.still.observe(holder.Version(), time.Now()) >= lease.Duration
	ours := m != nil && m.ring == holder.Roll.Ring
	// A ring that is behind the Lease's term, as after its disk was put back from a copy, has a leader that may never renew.
	led := ours && m.leader() != "" && m.raft.CurrentTerm() >= holder.Roll.Term
	switch {
	case led, ours && !stale:
		m.hintAt(holder.Roll.Leader)
		return nil
	case free && m != nil && m.leader() != "": // its leader will take the Lease again
		return nil
	case free || stale:
		return s.found(ctx, holder, stale)
	default:
		return s.join(holder)
	}
}

// found starts a ring of one. Of those who try at once, the one whose write to the Lease lands has the epoch.
func (s *seeker) found(ctx context.Context, from lease.Holder, stale bool) error {
	standing, err := s.Fence.Read(ctx)
	if err != nil {
		return err
	}
	if from.Version() == "" && standing.Public != nil && !stale {
		return errors.New("the Lease has been deleted, and its last holder may still be acting")
	}
	s.discard(errors.New("its ring has no leader"))
	ring := model.Ring{Epoch: max(standing.Fence.Epoch, from.LastEpoch) + 1, Founder: newMemberID()}
	// The disk comes first, so that a replica that cannot write keeps no other from founding.
	state, err := s.Dir.Create(ring, s.addressOf(ring.Founder))
	if err != nil {
		return err
	}
	if err := s.Lease.Take(ctx, from, model.Roll{Ring: ring, Leader: state.Address}); err != nil {
		if state.Close(); apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			return s.Dir.Wipe()
		}
		return errors.Join(err, s.Dir.Wipe())
	}
	s.Log.Info("founding a ring", "epoch", ring.Epoch, "member", ring.Founder)
	return s.seat(state)
}

// join becomes a member of the holder's ring. A holder that has none is of a release before the ring, and is left to act.
func (s *seeker) join(holder lease.Holder) error {
	s.discard(errors.New("the Lease has passed from its ring"))
	if holder.Roll.Epoch == 0 {
		return errors.New("the Lease is held by " + model.Line(holder.Identity) + ", which leads no ring")
	}
	state, err := s.Dir.Create(holder.Roll.Ring, s.addressOf(newMemberID()))
	if err != nil {
		return err
	}
	if err := s.seat(state); err != nil {
		return err
	}
	m := s.member.Load()
	m.hintAt(holder.Roll.Leader)
	s.Log.Info("joining the ring", "epoch", m.ring.Epoch, "member", m.id(), "leader", model.Line(holder.Identity))
	return nil
}

// discard ends the member, if there is one, and wipes its disk.
func (s *seeker) discard(why error) {
	if m := s.member.Swap(nil); m != nil {
		s.Log.Warn("throwing away this replica's place in the ring", "epoch", m.ring.Epoch, "member", m.id(), "why", why)
		s.Meter.Wiped()
		s.failures.note(m.close())
	}
}

// standstill times how long the Lease has been seen not to change. It trusts no other machine's clock.
type standstill struct {
	version string
	seen    time.Time
	lasted  time.Duration
}

func (s *standstill) observe(version string, now time.Time) time.Duration {
	if s.seen.IsZero() || version != s.version {
		*s = standstill{version: version, seen: now}
	}
	// A longer gap is a stall of this machine or of the API server, which the leader may have shared.
	s.lasted, s.seen = s.lasted+min(now.Sub(s.seen), 2*lookEvery), now
	return s.lasted
}
