package ring

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/window"
)

func TestOneReplicaLeadsGrantsAndFreesTheLease(t *testing.T) {
	w := newWorld(t)
	r := w.prepare(w.listen(), w.TempDir())
	if _, err := r.Grant(t.Context(), nil, nil); !errors.Is(err, errDeposed) || r.Standing().Unready == "" {
		t.Errorf("in no ring, a grant gave %v, and it stands as %+v", err, r.Standing())
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	term := must(w.run(r).Lead(ctx))
	var granted window.Window
	var open []window.Posted
	w.await("a window is open", func() bool { // a slow disk may use one up
		granted = must(r.Grant(term, []model.Action{eviction}, nil))
		open, _ = r.Board.Open()
		return len(open) > 0
	})
	if verified := must(must(r.Fence.Read(ctx)).Verify(open[0].Token)); verified.ID() != granted.ID() || !verified.Lists(window.PermitFor(eviction)) {
		t.Errorf("it granted %+v, and posted %+v", granted, verified)
	}
	if s := r.Standing(); s.Unready != "" || s.Epoch != 1 || s.Voters != 1 || s.Window.ID != granted.ID() {
		t.Errorf("it stands as %+v", s)
	}
	w.leave(r)
	if state, err := r.Dir.Reopen(); state != nil || err != nil || term.Err() == nil || w.holder().Identity != "" || r.Standing().Unready == "" {
		t.Errorf("it has left state %v (%v), a term that gives %v, and the Lease with %q", state, err, term.Err(), w.holder().Identity)
	}
}

func posted(r *replica, is func(window.Posted) bool) bool {
	open, _ := r.Board.Open()
	return slices.ContainsFunc(open, is)
}

func TestFollowersPostTheLeadersWindowsAndDropAForgedOne(t *testing.T) {
	w := newWorld(t)
	w.form(3)
	forgers := map[string]*replica{} // by token
	w.await("a forged window is dropped", func() bool {
		leader := w.awaitLeader()
		if reign := leader.member.Load().reign.Load(); reign != nil {
			forged := window.For(nil, nil, time.Now(), policy.WindowLength)
			forged.Serial, _ = reign.commit(reign.ctx, forged)
			forged, token, err := window.NewSigner("forger", reign.signer.Fence).Sign(forged)
			succeed(err)
			forgers[token] = leader
			leader.Board.Post(forged, token, 0)
		}
		return w.told(window.ErrForged.Error())
	})
	var granted []string
	w.await("each replica has a window from after that", func() bool {
		leader, next := w.grant()
		granted = append(granted, next.ID())
		lacks := func(r *replica) bool {
			return !posted(r, func(p window.Posted) bool { return slices.Contains(granted, p.ID()) })
		}
		return leader != nil && leader.delivered.Load() > 0 && !slices.ContainsFunc(w.replicas, lacks)
	})
	for _, r := range w.replicas {
		if posted(r, func(p window.Posted) bool { by, forged := forgers[p.Token]; return forged && by != r }) {
			t.Errorf("%s has posted a forged window", r.Lease.Replica)
		}
	}
}

func TestTheLogStaysBoundedAndANewcomerStartsFromASnapshot(t *testing.T) {
	const grants, bound = 400, 128
	w := newWorld(t)
	first := w.form(1)
	var last window.Window
	for last.Serial < grants {
		w.await("it grants", func() bool { _, last = w.grant(); return last.Serial > 0 })
	}
	state := first.member.Load().state
	w.await("the log is cut short", func() bool { return must(state.LastIndex())-must(state.FirstIndex()) < bound })
	newcomer := w.start()
	w.awaitReady(newcomer)
	w.await("the newcomer knows the last window", func() bool { return newcomer.Standing().Window.ID == last.ID() })
	if from := must(newcomer.member.Load().state.FirstIndex()); from == 1 {
		t.Error("it was sent the whole log")
	}
}

func TestANewcomerThatTheLeaderCannotDialNeverGetsAVote(t *testing.T) {
	w := newWorld(t)
	w.form(1)
	port := w.listen()
	port.At = w.listen().At // which hangs up on each call
	newcomer := w.run(w.prepare(port, w.TempDir()))
	roles := func() (others, own model.Role) {
		for _, m := range w.holder().Roll.Members {
			if m.Address == port.At.String() {
				own = m.Role
			} else if m.Role != model.RoleLeader {
				others = m.Role
			}
		}
		return others, own
	}
	w.await("it has been admitted", func() bool { _, own := roles(); return own == model.RoleJoining })
	w.start()
	w.start()
	w.await("those who came later have votes", func() bool { others, _ := roles(); return others == model.RoleVoter })
	leader := w.awaitVoters(3)
	if _, own := roles(); own == model.RoleVoter || own == model.RoleStandby || leader == newcomer || newcomer.Standing().Unready == "" {
		t.Errorf("it is a %s, and stands as %+v", own, newcomer.Standing())
	}
}

func TestAFollowerThatIsLongRefusedSaysSoAndCallsSeldom(t *testing.T) {
	w := newWorld(t)
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")).(*net.TCPListener)
	defer func() { succeed(listener.Close()) }()
	w.giveLease("leader", model.Roll{Ring: model.Ring{Epoch: 1, Founder: "m-first"}, Leader: "m-first@" + listener.Addr().String()})
	r := w.prepare(w.listen(), w.TempDir())
	succeed((&seeker{Ring: r.Ring}).look(t.Context()))
	w.await("it complains, and lets a while pass with no call", func() bool {
		succeed(listener.SetDeadline(time.Now().Add(lookEvery / 2)))
		conn, err := listener.Accept()
		if err == nil {
			succeed(conn.Close())
		}
		return err != nil && w.told("cannot follow the ring's leader")
	})
}

func TestNoReplicaIsReadyOrGrantsWithoutAMajority(t *testing.T) {
	w := newWorld(t)
	leader := w.form(3)
	for _, r := range w.besides(leader) {
		w.kill(r)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if granted, err := leader.Grant(ctx, nil, nil); err == nil {
		t.Errorf("it granted %s", granted.ID())
	}
	w.await("it is not ready", func() bool { return leader.Standing().Unready == "it hears no leader" })
}

func TestALeaderIsNotReadyUntilItHoldsTheLeaseAndTheFence(t *testing.T) {
	w := newWorld(t)
	r := w.start()
	w.await("it has founded a ring", func() bool { return r.id() != "" })
	r.cut.Store(true)
	w.await("it is elected and not ready", func() bool {
		return r.Standing().Unready == "it is elected, but does not hold the Lease and the fence"
	})
	if _, err := r.Grant(t.Context(), nil, nil); !errors.Is(err, errDeposed) {
		t.Errorf("a grant gave %v", err)
	}
	r.cut.Store(false)
	w.awaitVoters(1)
}
