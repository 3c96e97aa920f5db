package ring

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/pulse/ring/disk"
	"suture.dev/suture/internal/pulse/ring/wire"
)

// member is one Raft server. Its ID is never used with another disk, since a voter that has forgotten its vote may vote twice.
type member struct {
	*Ring
	ring   model.Ring
	state  *disk.State
	line   *wire.Line
	raft   *raft.Raft
	ledger *ledger

	// life ends, with the cause, when the member is of no more use.
	life    context.Context
	end     context.CancelCauseFunc
	working sync.WaitGroup

	reign atomic.Pointer[reign]
	// hint is the leader that the Lease names, for a member that Raft does not yet speak to.
	hint atomic.Pointer[string]
	// turned holds word that the leader or the hint may have changed, for the one goroutine that awaits it.
	turned chan raft.Observation
	// levelAt is when its log last had all that the leader had committed.
	levelAt            atomic.Pointer[time.Time]
	leaving, dismissed atomic.Bool
}

func newMemberID() string { return "m-" + strings.ToLower(rand.Text()[:14]) }

func (r *Ring) addressOf(member string) string {
	return wire.Address{Member: member, At: r.Port.At}.String()
}

// seat starts the member whose state it is given.
func (r *Ring) seat(state *disk.State) error {
	address, err := wire.ParseAddress(state.Address)
	if err != nil || address.At != r.Port.At {
		state.Close()
		return fmt.Errorf("it is that of a member at another address, %.100q", state.Address)
	}
	m := &member{Ring: r, ring: state.Ring, state: state, line: r.Port.Connect(address.Member, r.Certs), ledger: &ledger{}, turned: make(chan raft.Observation, 1)}
	m.life, m.end = context.WithCancelCause(context.Background())
	state.Failed = m.silence
	if err := disk.Shield(m.startRaft); err != nil {
		return errors.Join(fmt.Errorf("start Raft: %w", err), m.close())
	}
	m.raft.RegisterObserver(raft.NewObserver(m.turned, false, nil))
	m.working.Go(func() { m.line.Serve(service{member: m}) })
	m.working.Go(m.rule)
	m.working.Go(m.follow)
	m.working.Go(m.mindSilence)
	r.member.Store(m)
	return nil
}

func (m *member) startRaft() (err error) {
	config := raft.DefaultConfig()
	config.LocalID = raft.ServerID(m.id())
	config.HeartbeatTimeout, config.ElectionTimeout, config.LeaderLeaseTimeout = heartbeat, heartbeat, heartbeat
	config.CommitTimeout = heartbeat / 2 // no one waits for a follower to learn of a commit
	// Each window takes the place of the last, so there is no use in a long log.
	config.SnapshotInterval, config.SnapshotThreshold, config.TrailingLogs = 5*time.Second, 64, 64
	config.ShutdownOnRemove, config.NoLegacyTelemetry = false, true
	// Raft logs each failed heartbeat as an error. What a person needs to know, the ring says itself.
	config.Logger = hclog.New(&hclog.LoggerOptions{Name: "raft", DisableTime: true, Output: slog.NewLogLogger(m.Log.Handler(), slog.LevelDebug).Writer()})
	transport := raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{Stream: m.line.Raft(), MaxPool: 2, Timeout: silenceLimit, Logger: config.Logger})
	defer func() {
		if m.raft == nil {
			_ = transport.Close() // it cannot fail
		}
	}()
	if m.id() == m.ring.Founder {
		alone := raft.Configuration{Servers: []raft.Server{{ID: config.LocalID, Address: transport.LocalAddr()}}}
		if err := raft.BootstrapCluster(config, m.state, m.state, m.state.Snapshots, transport, alone); err != nil && !errors.Is(err, raft.ErrCantBootstrap) {
			return err
		}
	}
	m.raft, err = raft.NewRaft(config, m.ledger, m.state, m.state, m.state.Snapshots, &inStep{NetworkTransport: transport})
	return err
}

// mindSilence has Raft notice a silent leader after one heartbeat. Left alone it looks only now and then, and takes up to
// three; but it looks at once when its timeout is shortened.
func (m *member) mindSilence() {
	var noticed time.Time
	for wait := time.Duration(0); ctxwait.For(m.life, wait) == nil; {
		contact := m.raft.LastContact()
		if wait = heartbeat - time.Since(contact); wait > 0 {
			continue
		}
		if wait = pulseEvery; contact.After(noticed) && m.raft.State() == raft.Follower {
			noticed = contact
			usual, longer := m.raft.ReloadableConfig(), m.raft.ReloadableConfig()
			longer.HeartbeatTimeout++
			longer.ElectionTimeout++
			if err := errors.Join(m.raft.ReloadConfig(longer), m.raft.ReloadConfig(usual)); err != nil {
				m.Log.Warn("an election may be slow to begin", "error", err)
			}
		}
	}
}

// silence cuts the member off at once. Its replica then throws it away.
func (m *member) silence(why error) {
	m.line.Cut()
	m.end(why)
}

// close ends the member, and wipes its disk.
func (m *member) close() error {
	m.silence(context.Canceled)
	m.working.Wait()
	if m.raft != nil {
		ctx, cancel := context.WithTimeout(context.Background(), silenceLimit)
		defer cancel()
		_ = await(ctx, m.raft.Shutdown) // one that hangs on its disk can no longer be heard
	}
	m.state.Close()
	return m.Dir.Wipe()
}

func (m *member) id() string { return m.line.Address.Member }

// leader gives the address of the one that Raft knows, or nothing.
func (m *member) leader() string {
	address, _ := m.raft.LeaderWithID()
	return string(address)
}

func (m *member) servers() []raft.Server { return m.raft.GetConfiguration().Configuration().Servers }

func (m *member) soleVoter() bool {
	servers := m.servers()
	return countVoters(servers) == 1 && slices.ContainsFunc(servers, func(s raft.Server) bool { return s.Suffrage == raft.Voter && string(s.ID) == m.id() })
}

func (m *member) acting() bool {
	reign := m.reign.Load()
	return reign != nil && reign.acting()
}

// level is true of a follower that is within one heartbeat of the leader's state.
func (m *member) level() bool {
	at := m.levelAt.Load()
	return at != nil && time.Since(*at) < heartbeat && time.Since(m.raft.LastContact()) < heartbeat
}
