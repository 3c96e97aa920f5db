package topology

import (
	"maps"
	"math"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// census is one look at the nodes that may be in trouble, and at those of the patients' pods.
type census struct {
	*Graph
	now time.Time

	// volumeTrouble has, by workload, the nodes on which its volumes have failed.
	volumeTrouble nested[model.Subject, string, struct{}]
	// trails has each workload's stays on troubled nodes, oldest first.
	trails map[model.Subject][]stay
	// hosts are those that the Snapshot will have. Each has the number of its pods that are not well.
	hosts map[*node]int
	// lostHosts are those of them that are lost.
	lostHosts map[*node]bool
	// booked is the room that has been found for pods that may move.
	booked map[*node]model.Resources
}

// takeCensus finds the nodes that have trouble of their own.
func (g *Graph) takeCensus(now time.Time) *census {
	c := &census{Graph: g, now: now, hosts: make(map[*node]int, min(len(g.unsteady), len(g.nodes)))}
	c.noteVolumeFailures()
	for n := range g.roster.watched {
		switch {
		case n.object == nil && len(n.pods) == 0 && g.warm && now.Sub(n.renewed) > policy.Memory:
			g.dropNode(n.name) // a Lease that has outlived its node
		case n.object != nil:
			c.examine(n)
		}
		if !g.noteworthy(n) {
			delete(g.roster.watched, n)
		}
	}
	c.markStays()
	return c
}

func (c *census) examine(n *node) {
	if signs := c.signs(n); len(signs) > 0 || n.object.Tainted || (n.selected && c.unreachable(n)) {
		c.host(n, 0)
		n.episode = n.episode.goOn(signs, c.now)
	} else {
		n.episode = episode{}
	}
}

// host puts a node in the Snapshot, with so many more pods that are not well. It is false for one that is not seen.
func (c *census) host(n *node, ailing int) bool {
	if n == nil || n.object == nil {
		return false
	}
	before, hosted := c.hosts[n]
	if c.hosts[n] = before + ailing; !hosted && n.selected && c.lost(n) {
		if c.lostHosts == nil {
			c.lostHosts = map[*node]bool{}
		}
		c.lostHosts[n] = true
	}
	return true
}

func (c *census) describeHost(n *node, h *model.Host) {
	h.Node, h.Ignored, h.Pods, h.Renewed, h.Heartbeat = *n.object, !n.selected, len(n.pods), n.renewed, n.heartbeat
	if h.Ignored {
		return
	}
	if n.groups == nil {
		n.groups = c.roster.rules.Groups(n.object)
	}
	h.Rack, h.Groups, h.SettlesAt = n.rack, n.groups, n.settlesAt()
	h.Signals, h.Missed, h.Signs, h.Lost = n.show(c.now), c.missed(n), c.signs(n), c.lostHosts[n]
	h.Unreachable = c.unreachableSince(n)
	if p, _ := c.poll(n); p.Voters > 1 && p.Missing > 0 {
		h.Poll = p
	}
	h.Usable, h.RackEased = n.open() && h.Unreachable.IsZero(), c.eased(h.Rack)
}

func (c *census) usable(n *node) bool { return n.open() && !c.unreachable(n) }

// eased is when pressure had eased on enough of a rack's nodes. On a tainted node, that is Suture's own doing.
func (c *census) eased(rack string) time.Time {
	if c.now.Sub(c.roster.eased) > policy.EasedWithin {
		return time.Time{}
	}
	var times []time.Time
	for _, n := range c.roster.racks[rack] {
		if !n.object.Tainted && c.now.Sub(n.eased) <= policy.EasedWithin {
			times = append(times, n.eased)
		}
	}
	enough := int(math.Ceil(policy.EasedShare * float64(len(c.roster.racks[rack]))))
	if enough == 0 || len(times) < enough {
		return time.Time{}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times[enough-1]
}

// stranded gives the workloads that have a pod on a lost node, though its last status says that it is Ready.
func (c *census) stranded() (subjects []model.Subject) {
	for n := range c.lostHosts {
		for _, p := range n.pods {
			if w := p.workload(); w.lives() {
				subjects = append(subjects, w.Subject)
			}
		}
	}
	return subjects
}

// finish gives the hosts, with the rest of each rack that may be at fault, and counts the fleet.
func (c *census) finish(racks []string) (hosts []model.Host, fleet model.Fleet) {
	suspects := map[string]int{}
	for n, ailing := range c.hosts {
		if n.rack != "" && c.mayBeBlamed(n, ailing) {
			if suspects[n.rack]++; suspects[n.rack] == policy.RackNodes {
				racks = append(racks, n.rack)
			}
		}
	}
	for _, rack := range racks {
		for _, n := range c.roster.racks[rack] {
			c.host(n, 0)
		}
	}
	if len(c.hosts) == 0 {
		return nil, c.fleet()
	}
	nodes := slices.AppendSeq(make([]*node, 0, len(c.hosts)), maps.Keys(c.hosts))
	slices.SortFunc(nodes, byName)
	hosts = make([]model.Host, len(nodes))
	trials, carriers := c.trialsByNode(), c.carriersByNode()
	for i, n := range nodes {
		c.describeHost(n, &hosts[i])
		hosts[i].Trials, hosts[i].Carriers = trials[n.name], carriers[n]
	}
	return hosts, c.fleet()
}

// mayBeBlamed is false of a node with no trouble or record of its own, and too few pods that are not well to single it out.
// Among thousands of nodes, most racks have several of those.
func (c *census) mayBeBlamed(n *node, ailing int) bool {
	return ailing >= policy.FewestWitnesses || n.episode != episode{} || c.lostHosts[n] || c.records.all[n.object.Subject] != nil
}

func (c *census) fleet() model.Fleet {
	f := model.Fleet{Nodes: c.roster.selected, Pods: c.roster.pods, Cordoned: c.roster.cordoned, Usable: map[string]int{}}
	if len(c.hosts) == 0 {
		return f
	}
	maps.Copy(f.Usable, c.roster.open)
	for n := range c.roster.watched {
		if n.selected && n.open() && c.unreachable(n) {
			countGroups(f.Usable, c.roster.rules.Groups(n.object), -1)
		}
	}
	return f
}
