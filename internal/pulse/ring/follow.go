package ring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/raft"
	"k8s.io/utils/ptr"

	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/pulse/ring/wire"
	"suture.dev/suture/internal/pulse/window"
)

const (
	// callEvery is how soon a follower calls the leader again, or a new one.
	callEvery = 50 * time.Millisecond
	// backlog is more windows than can be open at once.
	backlog = 128
)

// follow keeps a stream to whichever other member leads.
func (m *member) follow() {
	failures := complaints{log: m.Log, message: "cannot follow the ring's leader; replicas must be able to dial each other's --ring-address"}
	for heard := time.Now(); ctxwait.For(m.life, callEvery) == nil; {
		whom := m.whomToFollow()
		leader, err := wire.ParseAddress(whom)
		if err != nil || leader == m.line.Address {
			m.awaitOtherThan(m.life, whom)
			heard = time.Now()
			continue
		}
		f := &follower{member: m, arrivals: make(chan arrival, backlog)}
		err = f.run(leader)
		if heard = cmp.Or(f.heard, heard); time.Since(heard) > removeAfter && m.life.Err() == nil {
			failures.note(fmt.Errorf("call %s: %w", leader, err))
			// Each call costs both ends a handshake, and a refusal may last.
			resting, cancel := context.WithTimeout(m.life, lookEvery)
			m.awaitOtherThan(resting, whom)
			cancel()
		}
	}
}

func (m *member) whomToFollow() string { return cmp.Or(m.leader(), ptr.Deref(m.hint.Load(), "")) }

func (m *member) hintAt(leader string) {
	m.hint.Store(&leader)
	select {
	case m.turned <- raft.Observation{}:
	default:
	}
}

func (m *member) awaitOtherThan(ctx context.Context, leader string) {
	for ctx.Err() == nil && m.whomToFollow() == leader {
		select {
		case <-m.turned:
		case <-ctx.Done():
		}
	}
}

// follower is one stream to one leader.
type follower struct {
	*member
	arrivals chan arrival
	heard    time.Time

	// mu guards the sending of reports, and what they say.
	mu       sync.Mutex
	call     wire.ToLeader
	received uint64
}

// arrival is a window that is yet to be verified.
type arrival struct {
	token string
	// since is when it opened, by this replica's clock.
	since time.Time
}

func (f *follower) run(leader wire.Address) (err error) {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, end := context.WithCancelCause(f.life)
	defer end(nil)
	silence := time.AfterFunc(silenceLimit, func() { end(errors.New("it is silent")) })
	defer silence.Stop()
	helpers.Go(func() {
		f.awaitOtherThan(ctx, leader.String())
		end(errors.New("another leads"))
	})
	if f.call, err = f.line.Follow(ctx, leader); err == nil {
		helpers.Go(func() { f.post(ctx) })
		err = f.listen(silence)
	}
	return cmp.Or(context.Cause(ctx), err)
}

// listen answers each pulse with a report.
func (f *follower) listen(silence *time.Timer) error {
	for {
		f.report(0)
		pulse, err := f.call.Recv()
		if err != nil {
			return err
		}
		silence.Reset(silenceLimit)
		if f.heard = time.Now(); f.raft.LastIndex() >= pulse.GetCommitted() {
			f.levelAt.Store(new(f.heard))
		}
		if f.leaving.Load() && !pulse.GetSeated() {
			f.dismissed.Store(true)
		}
		if pulse.GetToken() == "" {
			continue
		}
		select {
		case f.arrivals <- arrival{pulse.GetToken(), f.heard.Add(-time.Duration(pulse.GetAgeMillis()) * time.Millisecond)}:
		default: // it has long been waiting for the fence, and can review nothing without it
		}
	}
}

func (f *follower) report(received uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.received = max(f.received, received)
	_ = f.call.Send(&wire.Report{ // the next Recv says why it failed
		Epoch: f.ring.Epoch, Replica: f.Lease.Replica, Address: f.line.Address.At.String(), Received: f.received,
		Level: f.level(), ReachesApi: f.reachesAPI(), Leaving: f.leaving.Load(), Unreached: f.Witness.Unreached(),
	})
}

// post verifies each window and puts it on the board. It is apart from listen, since it may wait for the API server.
func (f *follower) post(ctx context.Context) {
	failures := complaints{log: f.Log, message: "a window from the leader was dropped"}
	var key window.Key
	for {
		select {
		case <-ctx.Done():
			return
		case a := <-f.arrivals:
			w, err := f.verify(ctx, &key, a.token)
			if err == nil {
				f.Board.Post(w, a.token, time.Since(a.since))
				f.Log.Debug("window received", "window", w.ID())
				f.report(w.Serial)
			} else if ctx.Err() == nil {
				failures.note(err)
			}
		}
	}
}

// verify reads the fence if the key that it has will not do, as at the start of a term.
func (f *follower) verify(ctx context.Context, key *window.Key, token string) (w window.Window, err error) {
	if w, err = key.Verify(token); err == nil {
		return w, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if *key, err = f.Fence.Read(ctx); err != nil {
		return window.Window{}, err
	}
	return key.Verify(token)
}
