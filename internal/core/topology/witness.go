package topology

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Witnessed is what the other replicas say of the kubelets. Each takes the place of the last.
type Witnessed struct {
	// Voters counts the ring's, this replica included. With one or none, this replica's own checks decide.
	Voters int
	// Unreached has, by node, how many of the others find it unreachable.
	Unreached map[string]int
}

func (Witnessed) event() {}

// testimony is the latest Witnessed, with its times.
type testimony struct {
	voters int
	// began is when this replica began to hear others.
	began time.Time
	// since has, by node, when each of those who miss it first said so, oldest first.
	since map[string][]time.Time
}

// next takes a witness that has withdrawn for the oldest, as that is the first whom a renewed Lease proves wrong.
func (t testimony) next(e Witnessed, now time.Time) testimony {
	if e.Voters <= 1 {
		return testimony{}
	}
	next := testimony{voters: e.Voters, began: t.began, since: map[string][]time.Time{}}
	if t.voters == 0 {
		next.began = now
	}
	for name, count := range e.Unreached {
		count = min(max(count, 0), e.Voters-1)
		kept := t.since[name][max(0, len(t.since[name])-count):]
		next.since[name] = slices.Concat(kept, slices.Repeat([]time.Time{now}, count-len(kept)))
	}
	return next
}

// awaited is true while a new leader may not yet have heard from the others.
func (t testimony) awaited(now time.Time) bool {
	return t.voters > 0 && now.Sub(t.began) < policy.TestimonyWait
}

func (g *Graph) hear(e Witnessed, now time.Time) (urgent bool) {
	c := &census{Graph: g, now: now}
	before := c.selectedThat(c.unreachable)
	g.testimony = g.testimony.next(e, now)
	for name := range g.testimony.since {
		if n := g.nodes[name]; n != nil {
			g.watch(n)
		}
	}
	return !slices.Equal(before, c.selectedThat(c.unreachable))
}

// Unreached gives the nodes that this replica finds unreachable by its own checks, in the order of their names.
func (g *Graph) Unreached(now time.Time) []string {
	c := &census{Graph: g, now: now}
	return c.selectedThat(c.missedHere)
}

// selectedThat takes a test that only a noteworthy node can pass.
func (c *census) selectedThat(is func(*node) bool) (names []string) {
	for n := range c.roster.watched {
		if n.selected && is(n) {
			names = append(names, n.name)
		}
	}
	slices.Sort(names)
	return names
}

// poll counts the replicas that miss a node, and gives the start of the earliest of their silences.
// One that began before the Lease was last renewed says nothing of the node, and is left out.
func (c *census) poll(n *node) (p model.Poll, since time.Time) {
	if told := n.signals.Poll; told.Voters > 0 { // the CLI has the leader's word, and no times
		return told, since
	}
	p.Voters = max(1, c.testimony.voters)
	silences := slices.DeleteFunc(slices.Clone(c.testimony.since[n.object.Name]), n.renewedSince)
	if c.missedHere(n) {
		silences = append(silences, n.kubelet.silent)
	}
	if p.Missing = len(silences); p.Missing > 0 {
		since = slices.MinFunc(silences, time.Time.Compare)
	}
	return p, since
}
