package ring

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/pulse/ring/wire"
)

// peer is what the leader has heard from one follower.
type peer struct {
	address wire.Address
	// report is nil for one that it has not heard from.
	report *wire.Report
	// heard is when it last reported, and levelAt when it last reported that it was level.
	heard, levelAt time.Time
}

func (p peer) present(now time.Time) bool { return now.Sub(p.heard) < replaceAfter }
func (p peer) fit(now time.Time) bool {
	return now.Sub(p.heard) < heartbeat && p.report.GetLevel() && !p.report.GetLeaving()
}

// roster is what one reign knows of its followers.
type roster struct {
	self    raft.ServerID
	began   time.Time
	servers func() []raft.Server
	sink    func(topology.Event)

	mu        sync.Mutex
	peers     map[raft.ServerID]peer
	testified topology.Witnessed
	// heirless is when an heir was last sought.
	heirless time.Time
}

func newRoster(self string, servers func() []raft.Server, sink func(topology.Event)) *roster {
	r := &roster{self: raft.ServerID(self), began: time.Now(), servers: servers, sink: sink, peers: map[raft.ServerID]peer{}}
	r.testify()
	return r
}

// hear takes a report. It is false if there is no room for another member, or if it claims to be the leader's own.
func (r *roster) hear(from wire.Address, report *wire.Report) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	id, now := raft.ServerID(from.Member), time.Now()
	p, known := r.peers[id]
	if id == r.self || !known && len(r.peers) >= maxMembers-1 {
		return false
	}
	if p.address, p.report, p.heard = from, report, now; report.GetLevel() {
		p.levelAt = now
	}
	r.peers[id] = p
	r.testify()
	return true
}

// close keeps a report that comes after the reign from reaching the graph.
func (r *roster) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sink = func(topology.Event) {}
}

// testify tells the graph how many voters miss each node, if that has changed. The lock is held.
func (r *roster) testify() {
	servers, now := r.servers(), time.Now()
	w := topology.Witnessed{Voters: countVoters(servers), Unreached: map[string]int{}}
	for _, s := range servers {
		if p := r.peers[s.ID]; s.Suffrage == raft.Voter && p.present(now) {
			for _, node := range p.report.GetUnreached() {
				w.Unreached[node]++
			}
		}
	}
	if w.Voters != r.testified.Voters || !maps.Equal(w.Unreached, r.testified.Unreached) {
		r.testified = w
		r.sink(w)
	}
}

// next forgets those who have long been silent, and gives the change that the ring is due, if any.
func (r *roster) next() (change, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	servers, now := r.servers(), time.Now()
	maps.DeleteFunc(r.peers, func(id raft.ServerID, p peer) bool { return !p.present(now) && !seats(servers, id) })
	r.testify()
	others := slices.DeleteFunc(slices.Clone(servers), func(s raft.Server) bool { return s.ID == r.self })
	return muster{others: others, peers: r.peers, heirless: now.Sub(r.heirless) < replaceAfter, began: r.began, now: now}.next()
}

// heir gives a voter that could lead now. If there is none, a standby is soon given a vote.
func (r *roster) heir() (peer, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heirless = time.Now()
	for _, s := range r.servers() {
		if p := r.peers[s.ID]; s.Suffrage == raft.Voter && p.fit(time.Now()) && p.report.GetReachesApi() {
			return p, true
		}
	}
	return peer{}, false
}

// members lists the ring, whose leader has a name.
func (r *roster) members(leader string) []model.Member {
	r.mu.Lock()
	defer r.mu.Unlock()
	var members []model.Member
	for _, s := range r.servers() {
		p, now := r.peers[s.ID], time.Now()
		address, _ := wire.ParseAddress(string(s.Address)) // it was checked as it joined
		m := model.Member{Replica: p.report.GetReplica(), Address: address.At.String(), Role: model.RoleJoining, Ready: p.fit(now)}
		switch {
		case s.ID == r.self:
			m.Replica, m.Role, m.Ready = leader, model.RoleLeader, true
		case !p.present(now) && now.Sub(r.began) >= replaceAfter:
			m.Role = model.RoleAbsent
		case s.Suffrage == raft.Voter:
			m.Role = model.RoleVoter
		case m.Ready:
			m.Role = model.RoleStandby
		}
		members = append(members, m)
	}
	return members
}

func seats(servers []raft.Server, id raft.ServerID) bool {
	return slices.ContainsFunc(servers, func(s raft.Server) bool { return s.ID == id })
}

func countVoters(servers []raft.Server) (voters int) {
	for _, s := range servers {
		if s.Suffrage == raft.Voter {
			voters++
		}
	}
	return voters
}
