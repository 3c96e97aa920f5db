package ring

import (
	"sync"
	"testing"
)

func TestALeaderHandsOverAndTheLastToLeaveFreesTheLease(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ replicas, voters int }{"to a voter": {3, 3}, "to a standby": {2, 1}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.form(1)
			for range c.replicas - 2 {
				w.start()
			}
			gone := map[*replica]bool{}
			// A leader on a busy machine may give up waiting, and then another has a try.
			w.await("a leader is dismissed by its heir", func() bool {
				w.start()
				for _, r := range w.replicas {
					if !gone[r] {
						w.awaitReady(r)
					}
				}
				leader := w.awaitVoters(c.voters)
				m := leader.member.Load()
				w.leave(leader)
				gone[leader] = true
				return m != nil && m.dismissed.Load()
			})
			for range c.replicas - 1 {
				w.leave(w.awaitLeader())
			}
			if w.holder().Identity != "" {
				t.Errorf("the Lease is left with %q", w.holder().Identity)
			}
		})
	}
}

func TestTheLeaseIsFreedWhenAllLeaveAtOnce(t *testing.T) {
	w := newWorld(t)
	w.form(3)
	var leaving sync.WaitGroup
	for _, r := range w.replicas {
		leaving.Go(func() { w.leave(r) })
	}
	if leaving.Wait(); w.holder().Identity != "" {
		t.Errorf("it is left with %q", w.holder().Identity)
	}
}

func TestTheLastToLeaveFreesALeaseThatStillNamesItsForerunner(t *testing.T) {
	w := newWorld(t)
	r := w.form(1)
	r.stop()
	roll := w.holder().Roll
	roll.Term++ // which keeps it from renewing, as a leader that was elected only just now has not
	w.giveLease("forerunner", roll)
	if w.leave(r); w.holder().Identity != "" {
		t.Errorf("it is left with %q", w.holder().Identity)
	}
}

func TestTheLastToLeaveSparesTheLeaseOfAnotherRing(t *testing.T) {
	w := newWorld(t)
	r := w.form(1)
	r.stop()
	roll := w.holder().Roll
	roll.Founder = "m-other"
	w.giveLease("other", roll)
	if w.leave(r); w.holder().Identity != "other" {
		t.Errorf("it is left with %q", w.holder().Identity)
	}
}

func TestALoneLeaderOutlivesANewcomerThatCrashes(t *testing.T) {
	w := newWorld(t)
	leader := w.form(1)
	newcomer := w.start()
	w.await("the leader has found it ready", func() bool { members := w.holder().Roll.Members; return len(members) == 2 && members[1].Ready })
	w.kill(newcomer)
	if _, err := leader.Grant(t.Context(), nil, nil); err != nil {
		t.Error(err)
	}
}

func TestALoneLeaderWithoutTheAPIServerHandsOverToANewcomer(t *testing.T) {
	w := newWorld(t)
	leader, newcomer := w.form(1), w.start()
	w.awaitReady(newcomer)
	leader.cut.Store(true)
	w.await("the newcomer grants", func() bool { granter, _ := w.grant(); return granter == newcomer })
}
