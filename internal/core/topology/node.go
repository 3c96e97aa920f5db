package topology

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

type (
	// NodeSeen is a node.
	NodeSeen struct{ Node model.Node }
	// NodeWritten is the reply to Suture's own write, which may come after the news that the node is gone.
	NodeWritten struct{ Node model.Node }
	// NodeGone is a deleted node.
	NodeGone struct{ Name string }
	// LeaseSeen is a node's Lease, with the time of its latest renewal by that node's clock.
	LeaseSeen struct {
		Node      string
		Heartbeat time.Time
	}
)

func (NodeSeen) event()    {}
func (NodeWritten) event() {}
func (NodeGone) event()    {}
func (LeaseSeen) event()   {}

// node is all that is known under a node's name. Its pods and its Lease may be seen before it is.
type node struct {
	name string
	// object is nil until it is seen, and once it is gone.
	object    *model.Node
	beenReady bool
	pods      []*pod
	requested model.Resources

	// These are what the policy makes of its object. Its groups are worked out once they are needed.
	selected bool
	faults   []model.Sign
	rack     string
	groups   []string

	// renewed is when it last renewed its Lease, heartbeat the time that it wrote there, and leaseSeen when this process learned of it.
	renewed, heartbeat, leaseSeen time.Time
	kubelet                       kubelet
	// disturbed is when its kubelet or its network plugin last restarted, and unsettled when that run of restarts began.
	disturbed, unsettled time.Time

	signals model.Signals
	shown   *shownSignals
	bad     map[model.Dimension]spell
	// eased is when its resource pressure fell from a high score, if it has stayed down since.
	eased     time.Time
	pressured bool

	volumes map[string]volumeFailure // by pod UID
	episode episode
}

func (g *Graph) nodeNamed(name string) *node {
	if g.nodes[name] == nil {
		g.nodes[name] = &node{name: name}
		g.roster.byName = nil
	}
	return g.nodes[name]
}

func (g *Graph) applyToNodes(event Event, now time.Time) (urgent bool) {
	switch e := event.(type) {
	case NodeSeen:
		return g.seeNode(g.nodeNamed(e.Node.Name), e.Node, now)
	case NodeWritten:
		n := g.nodes[e.Node.Name]
		return n != nil && n.object != nil && n.object.UID == e.Node.UID && g.seeNode(n, e.Node, now)
	case NodeGone:
		g.dropNode(e.Name)
		return true
	case LeaseSeen:
		n := g.nodeNamed(e.Node)
		if n.object == nil {
			g.watch(n)
		}
		return n.renew(e.Heartbeat, now, g.warm)
	case NodeMeasured:
		return g.nodes[e.Node] != nil && g.measure(g.nodes[e.Node], e.Signals, now)
	case KubeletChecked:
		return g.nodes[e.Node] != nil && g.check(g.nodes[e.Node], e, now)
	case HandOffsAnswered:
		g.handOffs = e
		return true
	case Witnessed:
		return g.hear(e, now)
	}
	return false
}

func (g *Graph) seeNode(n *node, seen model.Node, now time.Time) (turned bool) {
	g.roster.withdraw(n)
	defer g.enrol(n)
	turned = n.see(seen, now, g.warm)
	if turned {
		g.stir(seen.Subject, now)
	}
	return turned
}

// see never goes back to an earlier version, since the reply to Suture's own write comes here ahead of the watch.
func (n *node) see(seen model.Node, now time.Time, warm bool) (urgent bool) {
	old := n.object
	if old != nil && !newer(seen.Version, old.Version) {
		return false
	}
	if old == nil {
		old = &model.Node{Boot: seen.Boot}
	}
	seen.Conditions = slices.Clone(seen.Conditions)
	for i := range seen.Conditions {
		c := &seen.Conditions[i]
		if was := slices.IndexFunc(old.Conditions, func(o model.Condition) bool { return o.Type == c.Type && o.True == c.True }); was >= 0 {
			c.Since = old.Conditions[was].Since
		} else if warm || c.Since.IsZero() || c.Since.After(now) {
			c.Since = now
		}
	}
	if seen.Boot != old.Boot {
		n.disturb(now)
	}
	seen.Name = n.name
	n.object, n.beenReady = &seen, n.beenReady || seen.Ready
	return seen.Tainted != old.Tainted || seen.Ready != old.Ready
}

// nodesFromRecords lets a person who may not list nodes still learn that a pod is on one that is blamed.
func (g *Graph) nodesFromRecords(now time.Time) {
	for subject, f := range g.records.all {
		if state := journal.Read(f.record.Journal, now); subject.Kind == model.KindNode && state.Cordon.Blamed() {
			hearsay := model.Node{Ref: model.Ref{Subject: subject, UID: state.Revision}, Ready: true, Tainted: len(state.Cordon.Tainted) > 0}
			g.nodeNamed(subject.Name).see(hearsay, now, false)
		}
	}
}

func (g *Graph) dropNode(name string) {
	n := g.nodes[name]
	if n == nil {
		return
	}
	g.roster.withdraw(n)
	delete(g.roster.watched, n)
	*n = node{name: name, pods: n.pods, requested: n.requested} // its pods may outlast it, or be a new node's
	if len(n.pods) == 0 {
		delete(g.nodes, name)
		g.roster.byName = nil
	}
}

// lodge puts a pod on its node, if it has one.
func (g *Graph) lodge(p *pod, whole *model.Pod) {
	g.countImages(whole, 1)
	if whole.Node == "" {
		return
	}
	n := g.nodeNamed(whole.Node)
	p.node = n
	n.pods = append(n.pods, p)
	n.requested = n.requested.Plus(whole.Fit.Requests, 1)
	if n.selected {
		g.roster.pods++
	}
}

func (g *Graph) dislodge(p *pod, whole *model.Pod) {
	n := p.node
	g.countImages(whole, -1)
	if n == nil {
		return
	}
	p.node = nil
	n.pods = without(n.pods, p)
	n.requested = n.requested.Plus(whole.Fit.Requests, -1)
	switch {
	case n.selected:
		g.roster.pods--
	case n.object == nil && len(n.pods) == 0 && n.renewed.IsZero():
		g.dropNode(n.name)
	case n.object == nil:
		g.watch(n)
	}
}

func (g *Graph) countImages(p *model.Pod, by int32) {
	for i := range p.Containers {
		if c := &p.Containers[i]; p.Ready && c.Run > 0 {
			g.images[c.Image] += by
			if g.images[c.Image] == 0 {
				delete(g.images, c.Image)
			}
		}
	}
}

// noteRoll gives a node its grace as a pod of its network plugin comes or goes, unless that pod has been crashing.
func (g *Graph) noteRoll(p *pod, whole *model.Pod, now time.Time) {
	if p.node != nil && g.warm && policy.NetworkPlugin(p.owner.Subject) && (p.ready || !crashed(whole)) {
		p.node.disturb(now)
	}
}

func (n *node) disturb(now time.Time) {
	if now.Sub(n.disturbed) > policy.SettleFor {
		n.unsettled = now
	}
	n.disturbed = now
}

func (n *node) settlesAt() time.Time {
	if !n.beenReady {
		return n.object.Created.Add(policy.LongestSettling)
	}
	if n.disturbed.IsZero() {
		return time.Time{}
	}
	return slices.MinFunc([]time.Time{n.disturbed.Add(policy.SettleFor), n.unsettled.Add(policy.LongestSettling)}, time.Time.Compare)
}
