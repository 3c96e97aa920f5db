package topology

import (
	"maps"
	"math"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// census is one look at every node, for one Snapshot. Nodes are few beside pods, so it costs little.
type census struct {
	*Graph
	now   time.Time
	rules policy.Nodes

	selected  map[string]*node
	answering int
	byName    []string // all nodes, once they are needed in order
	racks     map[string][]*node
	// volumeTrouble has, by workload, the nodes on which its volumes have failed.
	volumeTrouble nested[model.Subject, string, struct{}]
	// trails has each workload's stays on troubled nodes, oldest first.
	trails map[model.Subject][]stay
	// hosts are those that the Snapshot will have.
	hosts map[string]*model.Host
	// booked is the room that has been found for pods that may move.
	booked map[string]model.Resources
}

// countNodes begins a census, with no more than it takes to tell which nodes are unreachable.
func (g *Graph) countNodes(rules policy.Nodes, now time.Time) *census {
	c := &census{
		Graph: g, now: now, rules: rules, selected: map[string]*node{}, racks: map[string][]*node{},
		trails: map[model.Subject][]stay{}, hosts: map[string]*model.Host{}, booked: map[string]model.Resources{},
	}
	for name, n := range g.nodes {
		switch {
		case n.object == nil && len(n.pods) == 0 && g.warm && now.Sub(n.renewed) > policy.Memory:
			g.dropNode(name) // a Lease that has outlived its node
		case n.object != nil && (rules.Selects(n.object) || g.sight.NoNodes):
			c.count(n)
		}
	}
	return c
}

// takeCensus finds the nodes that have trouble of their own.
func (g *Graph) takeCensus(book *policy.Book, now time.Time) *census {
	c := g.countNodes(book.Nodes, now)
	c.noteVolumeFailures(book)
	for name, n := range g.nodes {
		if n.object == nil {
			continue
		}
		if signs := c.signs(n); len(signs) > 0 || n.object.Tainted || (c.selected[name] != nil && c.unreachable(n)) {
			n.episode = n.episode.goOn(c.host(name), now)
		} else {
			n.episode = episode{}
		}
	}
	c.markStays()
	return c
}

func (c *census) count(n *node) {
	if c.selected[n.object.Name] = n; n.kubelet.answers() {
		c.answering++
	}
	if rack := n.object.Labels[c.rules.RackLabel]; rack != "" {
		c.racks[rack] = append(c.racks[rack], n)
	}
}

// host puts a node in the Snapshot. It is nil for one that is not seen.
func (c *census) host(name string) *model.Host {
	n := c.nodes[name]
	if n == nil || n.object == nil || c.hosts[name] != nil {
		return c.hosts[name]
	}
	h := &model.Host{Node: *n.object, Ignored: c.selected[name] == nil, Pods: len(n.pods), Renewed: n.renewed, Heartbeat: n.heartbeat}
	if c.hosts[name] = h; h.Ignored {
		return h
	}
	h.Rack, h.Groups, h.SettlesAt = h.Labels[c.rules.RackLabel], c.rules.Groups(n.object), n.settlesAt()
	h.Signals, h.Missed, h.Signs, h.Lost = c.signals(n), c.missed(n), c.signs(n), c.lost(n)
	h.Unreachable = c.unreachableSince(n)
	if p, _ := c.poll(n); p.Voters > 1 && p.Missing > 0 {
		h.Poll = p
	}
	h.Usable, h.RackEased = c.usable(n), c.eased(h.Rack)
	return h
}

func (c *census) usable(n *node) bool {
	return n.object.Ready && !n.object.Cordoned && !n.object.Tainted && !c.unreachable(n)
}

func (c *census) signals(n *node) model.Signals {
	signals := model.Signals{Readings: maps.Clone(n.signals.Readings), Throttling: maps.Clone(n.signals.Throttling)}
	if signals.Readings == nil {
		signals.Readings = map[model.Dimension]model.Reading{}
	}
	for _, d := range model.NodeDimensions {
		signals.Readings[d] = current(signals.Readings[d], c.now)
	}
	signals.Readings[model.BlastRadius] = current(signals.Readings[model.BlastRadius], c.now)
	maps.DeleteFunc(signals.Throttling, func(_ string, r model.Reading) bool { return r.Known && !current(r, c.now).Known })
	return signals
}

// eased is when pressure had eased on enough of a rack's nodes. On a tainted node, that is Suture's own doing.
func (c *census) eased(rack string) time.Time {
	var times []time.Time
	for _, n := range c.racks[rack] {
		if !n.object.Tainted && c.now.Sub(n.eased) <= policy.EasedWithin {
			times = append(times, n.eased)
		}
	}
	enough := int(math.Ceil(policy.EasedShare * float64(len(c.racks[rack]))))
	if enough == 0 || len(times) < enough {
		return time.Time{}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times[enough-1]
}

// stranded gives the workloads that have a pod on a lost node, though its last status says that it is Ready.
func (c *census) stranded() (subjects []model.Subject) {
	for name, h := range c.hosts {
		if !h.Lost {
			continue
		}
		for _, p := range c.nodes[name].pods {
			if w, linked := c.workloadOf(p); linked && c.presence(w.Subject) != model.Deleted {
				subjects = append(subjects, w.Subject)
			}
		}
	}
	return subjects
}

// finish gives the hosts, with the rest of each rack that may be at fault, and counts the fleet.
func (c *census) finish(wantedRacks []string) (hosts []model.Host, fleet model.Fleet) {
	for rack, members := range c.racks {
		others := slices.DeleteFunc(slices.Clone(members), func(n *node) bool { return c.hosts[n.object.Name] != nil })
		if len(members)-len(others) >= policy.RackNodes || slices.Contains(wantedRacks, rack) {
			for _, n := range others {
				c.host(n.object.Name)
			}
		}
	}
	trials := c.trialsByNode()
	for _, name := range slices.Sorted(maps.Keys(c.hosts)) {
		h := c.hosts[name]
		h.Trials, h.Carriers = trials[name], c.carriers(name)
		hosts = append(hosts, *h)
	}
	return hosts, c.fleet()
}

func (c *census) fleet() model.Fleet {
	f := model.Fleet{Nodes: len(c.selected), Usable: map[string]int{}}
	for _, n := range c.selected {
		if f.Pods += len(n.pods); n.object.Cordoned && !n.object.Tainted {
			f.Cordoned++
		}
		if len(c.hosts) > 0 && c.usable(n) {
			for _, group := range c.rules.Groups(n.object) {
				f.Usable[group]++
			}
		}
	}
	return f
}
