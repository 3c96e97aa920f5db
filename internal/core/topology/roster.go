package topology

import (
	"maps"
	"slices"
	"strings"
	"time"

	"suture.dev/suture/internal/core/policy"
)

// roster keeps count of the nodes as they change, so that a Snapshot looks only at those that may be in trouble.
type roster struct {
	rules policy.Nodes
	// selected counts those that the policy selects. The rest is of those alone.
	selected, answering, pods, cordoned int
	// open counts, by group, those that take new pods as far as their own objects tell.
	open  map[string]int
	racks map[string][]*node
	// eased is the latest time at which pressure eased on any.
	eased time.Time

	// watched has every node that is noteworthy, and some that were.
	watched map[*node]bool
	// byName has all nodes, once they are needed in order.
	byName []*node
}

// callRoll counts every node afresh.
func (g *Graph) callRoll() {
	g.roster = roster{rules: g.policies().Nodes, open: map[string]int{}, racks: map[string][]*node{}, eased: g.roster.eased, watched: map[*node]bool{}}
	for _, n := range g.nodes {
		g.enrol(n)
	}
}

// enrol follows a change in a node's object, which the roster's withdraw goes before.
func (g *Graph) enrol(n *node) {
	r := &g.roster
	n.selected = n.object != nil && (r.rules.Selects(n.object) || g.sight.NoNodes)
	if n.rack, n.groups, n.faults = "", nil, nil; n.selected {
		n.rack, n.faults = n.object.Labels[r.rules.RackLabel], conditionSigns(n.object, r.rules)
		r.count(n, 1)
	}
	if n.rack != "" {
		r.racks[n.rack] = append(r.racks[n.rack], n)
	}
	g.watch(n)
}

func (r *roster) withdraw(n *node) {
	if n.selected {
		r.count(n, -1)
	}
	if r.racks[n.rack] = without(r.racks[n.rack], n); len(r.racks[n.rack]) == 0 {
		delete(r.racks, n.rack)
	}
}

func (r *roster) count(n *node, by int) {
	r.selected, r.pods = r.selected+by, r.pods+by*len(n.pods)
	if n.kubelet.answers() {
		r.answering += by
	}
	if n.object.Cordoned && !n.object.Tainted {
		r.cordoned += by
	}
	if n.open() {
		countGroups(r.open, r.rules.Groups(n.object), by)
	}
}

func countGroups(counts map[string]int, groups []string, by int) {
	for _, group := range groups {
		if counts[group] += by; counts[group] == 0 {
			delete(counts, group)
		}
	}
}

func (n *node) open() bool { return n.object.Ready && !n.object.Cordoned && !n.object.Tainted }

// watch follows whatever may have made a node noteworthy.
func (g *Graph) watch(n *node) {
	if g.noteworthy(n) {
		g.roster.watched[n] = true
	}
}

// noteworthy is false of a node that time alone cannot give a sign, make unreachable, or leave to be forgotten.
func (g *Graph) noteworthy(n *node) bool {
	if n.object == nil {
		return len(n.pods) == 0
	}
	return n.object.Tainted || len(n.faults)+len(n.bad)+len(n.volumes)+n.kubelet.misses > 0 || n.episode != episode{} ||
		len(g.testimony.since[n.name]) > 0 || g.records.of(n.object.Subject).Status.Blame != nil
}

func (g *Graph) nodesByName() []*node {
	if g.roster.byName == nil {
		g.roster.byName = slices.SortedFunc(maps.Values(g.nodes), byName)
	}
	return g.roster.byName
}

func byName(a, b *node) int { return strings.Compare(a.name, b.name) }
