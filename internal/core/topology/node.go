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
	// object is nil until it is seen, and once it is gone.
	object    *model.Node
	beenReady bool
	pods      map[string]*model.Pod // by UID
	requested model.Resources

	renewed, heartbeat time.Time
	kubelet            kubelet
	// disturbed is when its kubelet or its network plugin last restarted, and unsettled when that run of restarts began.
	disturbed, unsettled time.Time

	signals model.Signals
	bad     map[model.Dimension]spell
	// eased is when its resource pressure fell from a high score, if it has stayed down since.
	eased     time.Time
	pressured bool

	volumes map[string]volumeFailure // by pod UID
	episode episode
}

func (g *Graph) nodeNamed(name string) *node {
	if g.nodes[name] == nil {
		g.nodes[name] = &node{pods: map[string]*model.Pod{}, bad: map[model.Dimension]spell{}, volumes: map[string]volumeFailure{}}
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
		return g.nodeNamed(e.Node).renew(e.Heartbeat, now, g.warm)
	case NodeMeasured:
		return g.nodes[e.Node] != nil && g.nodes[e.Node].measure(e.Signals, now)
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
	if turned = n.see(seen, now, g.warm); turned {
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
	n.object, n.beenReady = &seen, n.beenReady || seen.Ready
	return seen.Tainted != old.Tainted || seen.Ready != old.Ready
}

// nodesFromRecords lets a person who may not list nodes still learn that a pod is on one that is blamed.
func (g *Graph) nodesFromRecords(now time.Time) {
	for subject, f := range g.records {
		if state := journal.Read(f.record.Journal, now); subject.Kind == model.KindNode && state.Cordon.Blamed() {
			hearsay := model.Node{Ref: model.Ref{Subject: subject, UID: state.Revision}, Ready: true, Tainted: len(state.Cordon.Tainted) > 0}
			g.nodeNamed(subject.Name).see(hearsay, now, false)
		}
	}
}

func (g *Graph) dropNode(name string) {
	n := g.nodes[name]
	delete(g.nodes, name)
	delete(g.silent, name)
	if n != nil && len(n.pods) > 0 { // they may outlast it, or be a new node's
		fresh := g.nodeNamed(name)
		fresh.pods, fresh.requested = n.pods, n.requested
	}
}

// lodge counts a pod on its node, or with -1 takes it off.
func (g *Graph) lodge(p *model.Pod, count int64) {
	for _, c := range p.Containers {
		if g.images[c.Image] += running(p, c) * count; g.images[c.Image] == 0 {
			delete(g.images, c.Image)
		}
	}
	if p.Node == "" {
		return
	}
	n := g.nodeNamed(p.Node)
	if n.requested, n.pods[p.UID] = n.requested.Plus(p.Fit.Requests, count), p; count < 0 {
		delete(n.pods, p.UID)
	}
	if n.object == nil && len(n.pods) == 0 && n.renewed.IsZero() {
		g.dropNode(p.Node)
	}
}

func running(p *model.Pod, c model.Container) int64 {
	if p.Ready && c.Run > 0 {
		return 1
	}
	return 0
}

// noteRoll gives a node its grace as a pod of its network plugin comes or goes, unless that pod has been crashing.
func (g *Graph) noteRoll(p *model.Pod, now time.Time) {
	if n := g.nodes[p.Node]; n != nil && g.warm && policy.NetworkPlugin(p.Owner.Subject) && (p.Ready || !crashed(p)) {
		n.disturb(now)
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
