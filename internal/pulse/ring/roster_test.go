package ring

import (
	"fmt"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/pulse/ring/wire"
)

// hearing is the roster of a leader with the voters a and b and the standby c, and what it has told the graph.
type hearing struct {
	*roster
	told []topology.Witnessed
}

func newHearing() *hearing {
	h, servers := &hearing{}, []raft.Server{{ID: "self"}, {ID: "a"}, {ID: "b"}, {ID: "c", Suffrage: raft.Nonvoter}}
	h.roster = newRoster("self", func() []raft.Server { return servers }, func(e topology.Event) { h.told = append(h.told, e.(topology.Witnessed)) })
	return h
}

func (h *hearing) report(member string, report *wire.Report) bool {
	report.Epoch, report.Replica, report.Address = 1, "replica", "127.0.0.1:7000"
	return h.hear(must(check(report, member, 1)), report)
}

func TestOnlyAVoterThatIsPresentTestifiesAndOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHearing()
		expect := func(when string, told int, unreached map[string]int) {
			t.Helper()
			if last := h.told[len(h.told)-1]; len(h.told) != told || last.Voters != 3 || !maps.Equal(last.Unreached, unreached) {
				t.Errorf("%s, it has told %+v", when, h.told)
			}
		}
		for _, member := range []string{"a", "a", "c", "stranger", "self"} {
			h.report(member, &wire.Report{Unreached: []string{"n1", "n2", "n1"}})
		}
		expect("with one voter's word", 2, map[string]int{"n1": 1, "n2": 1})
		time.Sleep(replaceAfter / 2)
		h.report("b", &wire.Report{Unreached: []string{"n1"}})
		expect("with two", 3, map[string]int{"n1": 2, "n2": 1})
		time.Sleep(replaceAfter / 2)
		h.next()
		expect("when the first is stale", 4, map[string]int{"n1": 1})
		h.close()
		h.report("b", &wire.Report{})
		expect("after the reign", 4, map[string]int{"n1": 1})
	})
}

func TestAFullRosterHasRoomOnceACallerHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHearing()
		for i := range maxMembers {
			if heard := h.report(fmt.Sprint("m", i), &wire.Report{}); heard != (i < maxMembers-1) {
				t.Errorf("caller %d is heard: %v", i, heard)
			}
		}
		time.Sleep(replaceAfter)
		if h.next(); !h.report("late", &wire.Report{}) {
			t.Error("there is still no room")
		}
	})
}

func TestTheHeirIsAVoterThatCouldActAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			member string
			report *wire.Report
			age    time.Duration
			heir   bool
		}{
			{"a", &wire.Report{Level: true, ReachesApi: true}, 0, true},
			{"a", &wire.Report{Level: true, ReachesApi: true}, heartbeat, false},
			{"a", &wire.Report{Level: true, ReachesApi: true, Leaving: true}, 0, false},
			{"a", &wire.Report{Level: true}, 0, false},
			{"a", &wire.Report{ReachesApi: true}, 0, false},
			{"c", &wire.Report{Level: true, ReachesApi: true}, 0, false},
		} {
			h := newHearing()
			h.report(c.member, c.report)
			time.Sleep(c.age)
			if _, found := h.heir(); found != c.heir {
				t.Errorf("%s, with %v from %v ago, is the heir: %v", c.member, c.report, c.age, found)
			}
		}
	})
}
