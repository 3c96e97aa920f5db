package ring

import (
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/kube/beat"
	"suture.dev/suture/internal/kube/ctxwait"
)

// change is one change to Raft's configuration, which allows only one at a time.
type change struct {
	step    step
	id      raft.ServerID
	address raft.ServerAddress
	replica string
}

// step is in the words of the log.
type step string

const (
	dismiss step = "a member has left"
	remove  step = "a member is removed, as it has been absent or behind"
	admit   step = "a member has joined"
	promote step = "a member has been given a vote"
	demote  step = "a member stands by, as two voters would bear the loss of neither"
)

// muster decides who is in the ring. A newcomer has no vote until Raft has reached it and it is level, and gets none while
// a voter is missing, nor as one of only two. So no arrival, even of a replica that crashes again and again, can cost the
// ring its majority.
type muster struct {
	// others are the servers beside the leader.
	others []raft.Server
	peers  map[raft.ServerID]peer
	// heirless is true of a leader that has sought an heir of late, and so would hand over.
	heirless bool
	// began is when the leader began to listen.
	began, now time.Time
}

func (m muster) next() (change, bool) {
	for _, due := range []func() (change, bool){m.departure, m.arrival, m.promotion, m.demotion} {
		if c, found := due(); found {
			return c, true
		}
	}
	return change{}, false
}

func (m muster) departure() (change, bool) {
	patience := removeAfter
	if m.count(m.waiting)+m.count(m.leaving) > 0 {
		patience = replaceAfter
	}
	for _, s := range m.others {
		switch p := m.peers[s.ID]; {
		case m.leaving(s) && m.spares(s):
			return m.change(dismiss, s), true
		case s.Suffrage == raft.Voter && m.since(p.levelAt) >= patience, m.since(p.heard) >= removeAfter:
			return m.change(remove, s), true
		}
	}
	return change{}, false
}

// spares is true if those who would be left could commit without a member.
func (m muster) spares(leaver raft.Server) bool {
	answering := m.count(func(s raft.Server) bool {
		return s.ID != leaver.ID && s.Suffrage == raft.Voter && m.now.Sub(m.peers[s.ID].heard) < heartbeat
	})
	// The leader answers too, and is among those who are left in the leaver's stead.
	return leaver.Suffrage != raft.Voter || answering+1 > countVoters(m.others)/2
}

func (m muster) arrival() (change, bool) {
	for _, id := range slices.Sorted(maps.Keys(m.peers)) {
		if p := m.peers[id]; !seats(m.others, id) && p.present(m.now) && !p.report.GetLeaving() {
			return m.change(admit, raft.Server{ID: id, Address: raft.ServerAddress(p.address.String())}), true
		}
	}
	return change{}, false
}

func (m muster) promotion() (change, bool) {
	voters, waiting := countVoters(m.others)+1, m.count(m.waiting)
	// Two voters bear the loss of neither, so they are worse than one unless the second is to take over.
	if waiting == 0 || voters >= maxVoters || m.count(m.missing) > 0 {
		return change{}, false
	}
	s := m.others[slices.IndexFunc(m.others, m.waiting)]
	return m.change(promote, s), voters+waiting > 2 || m.heirless && m.peers[s.ID].report.GetReachesApi()
}

// demotion ends a pair, once a hand-over has had time to finish.
func (m muster) demotion() (change, bool) {
	if countVoters(m.others) != 1 || m.heirless || m.count(m.waiting)+m.count(m.missing) > 0 || m.now.Sub(m.began) < removeAfter {
		return change{}, false
	}
	return m.change(demote, m.others[slices.IndexFunc(m.others, func(s raft.Server) bool { return s.Suffrage == raft.Voter })]), true
}

func (m muster) waiting(s raft.Server) bool {
	return s.Suffrage != raft.Voter && m.peers[s.ID].fit(m.now)
}
func (m muster) missing(s raft.Server) bool {
	return s.Suffrage == raft.Voter && !m.peers[s.ID].fit(m.now)
}
func (m muster) leaving(s raft.Server) bool { return m.peers[s.ID].report.GetLeaving() }

func (m muster) count(is func(raft.Server) bool) (n int) {
	for _, s := range m.others {
		if is(s) {
			n++
		}
	}
	return n
}

func (m muster) since(t time.Time) time.Duration { return min(m.now.Sub(t), m.now.Sub(m.began)) }

func (m muster) change(s step, server raft.Server) change {
	return change{step: s, id: server.ID, address: server.Address, replica: m.peers[server.ID].report.GetReplica()}
}

// tendMembers makes each change that is due, until the reign ends.
func (r *reign) tendMembers() {
	for wait := beat.Until(pulseEvery); ctxwait.For(r.ctx, wait) == nil; {
		c, due := r.roster.next()
		// A change that fails is decided again.
		if wait = beat.Until(pulseEvery); due && await(r.ctx, func() raft.Future { return c.make(r.raft) }) == nil {
			r.Log.Info(string(c.step), "replica", c.replica, "member", string(c.address), "voters", countVoters(r.servers()))
			wait = 0
		}
	}
}

func (c change) make(r *raft.Raft) raft.Future {
	switch c.step {
	case admit:
		return r.AddNonvoter(c.id, c.address, 0, 0)
	case promote:
		return r.AddVoter(c.id, c.address, 0, 0)
	case demote:
		return r.DemoteVoter(c.id, 0, 0)
	default:
		return r.RemoveServer(c.id, 0, 0)
	}
}
