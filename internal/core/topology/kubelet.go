package topology

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// renewalInFlight is how long after a node fell silent a renewal that it sent before may still be seen.
const renewalInFlight = 2 * time.Second

// kubelet is what the checks on one have shown.
type kubelet struct {
	// last is its latest answer. It is Silent if it has never given one.
	last   Answer
	misses int
	// doubted is true of a silence that most kubelets have shared. Only its own answer ends that, as they return one by one.
	doubted bool
	// silent is the time of the first of the misses, and words say how they failed.
	silent time.Time
	words  string
}

func (g *Graph) check(n *node, e KubeletChecked, now time.Time) (urgent bool) {
	k := &n.kubelet
	if n.selected && k.answers() {
		g.roster.answering--
	}
	if e.Answer == Silent {
		k.misses, k.silent, k.words = k.misses+1, cmp.Or(k.silent, now), e.Words
		g.watch(n)
		if urgent = k.misses == policy.MissesToUnreachable; urgent && !k.doubted {
			g.doubtSharedSilence()
		}
		return urgent
	}
	if e.Answer == Refused && k.last == Answered {
		n.disturb(now)
	}
	urgent = k.misses >= policy.MissesToUnreachable
	if *k = (kubelet{last: e.Answer}); n.selected {
		g.roster.answering++
	}
	return urgent
}

func (g *Graph) doubtSharedSilence() {
	answering, silent := 0, 0
	for _, n := range g.nodes {
		if n.kubelet.answers() {
			answering++
		} else if n.kubelet.misses > 0 {
			silent++
		}
	}
	if answering >= silent {
		return
	}
	for _, n := range g.nodes {
		n.kubelet.doubted = n.kubelet.misses > 0
	}
}

// renew goes by Suture's own clock, except at a cold start.
func (n *node) renew(heartbeat, now time.Time, warm bool) (urgent bool) {
	if heartbeat.Equal(n.heartbeat) {
		return false
	}
	if n.heartbeat, n.renewed, n.leaseSeen = heartbeat, now, now; !warm && heartbeat.Before(now) {
		n.renewed = heartbeat
	}
	return n.object != nil && n.object.Tainted
}

func (k kubelet) answers() bool { return k.last != Silent && k.misses == 0 }

// renewedSince is true if its Lease shows that it outlived a silence that began then.
func (n *node) renewedSince(silent time.Time) bool { return n.renewed.Sub(silent) > renewalInFlight }

// unheard is true of a node whose kubelet was answering and has missed enough checks, and whose Lease has stood still since.
func (n *node) unheard() bool {
	k := &n.kubelet
	return k.misses >= policy.MissesToUnreachable && k.last != Silent && !n.renewedSince(k.silent)
}

// silenced is true of one that is unheard, and has not shared that with most others.
func (n *node) silenced() bool { return n.unheard() && !n.kubelet.doubted }

func (c *census) mostAnswer() bool { return 2*c.roster.answering >= c.roster.selected }

// missedHere is this replica's own vote.
func (c *census) missedHere(n *node) bool { return n.silenced() && c.mostAnswer() }

// missed says how far a kubelet is toward unreachable, or why its silence means nothing.
func (c *census) missed(n *node) model.Reading {
	switch p, _ := c.poll(n); {
	case p.Majority():
		return model.Known(1, c.now, "kubelet checks")
	case !c.recordedSilent(n).IsZero():
		return model.Known(1, c.now, "the node's record")
	case p.Missing > 0:
		return model.Unknown(p.String())
	default:
		return c.missedByNone(n)
	}
}

// missedByNone is for a node that no replica finds unreachable.
func (c *census) missedByNone(n *node) model.Reading {
	switch k := n.kubelet; {
	case k.answers():
		return model.Known(0, c.now, "kubelet checks")
	case k.misses == 0:
		return model.Unknown("no running replica has checked its kubelet")
	case k.last == Silent:
		return model.Unknown("its kubelet has never answered Suture: " + k.words)
	case k.doubted || !c.mostAnswer():
		return model.Unknown("most kubelets do not answer Suture, so the path to them is at fault: " + k.words)
	case n.renewedSince(k.silent):
		return model.Unknown("it renews its Lease, so the path to its kubelet is at fault: " + k.words)
	case c.testimony.voters > 0: // one replica's miss must not weigh on a score
		return model.Known(0, c.now, "kubelet checks")
	default:
		return model.Known(float64(k.misses)/policy.MissesToUnreachable, c.now, "kubelet checks")
	}
}

func (c *census) unreachable(n *node) bool { return !c.unreachableSince(n).IsZero() }

func (c *census) unreachableSince(n *node) time.Time {
	if p, since := c.poll(n); p.Majority() && !since.IsZero() {
		return since
	}
	return c.recordedSilent(n)
}

// recordedSilent is since when a node has been blamed for a silence that neither its Lease nor an answer has ended. It speaks
// for those who cannot know: the CLI, replicas that never heard the kubelet answer, and a leader that has yet to hear the others.
func (c *census) recordedSilent(n *node) time.Time {
	if n.kubelet.answers() && !c.testimony.awaited(c.now) {
		return time.Time{}
	}
	status := &c.records.of(n.object.Subject).Status
	if b := status.Blame; b == nil || !b.GoodSince.IsZero() || !slices.Contains(b.Grounds, string(model.GroundUnreachable)) || n.renewedSince(status.Since.Time) {
		return time.Time{}
	}
	return status.Since.Time
}

// lost is true of a node whose Lease is overdue while most others renew theirs. A second sign must agree: that it is
// unreachable or, where Suture cannot tell, that Kubernetes no longer calls it Ready. One whose machine still answers has its grace.
func (c *census) lost(n *node) bool {
	if n.renewed.IsZero() || c.now.Sub(n.renewed) < policy.LeaseOverdue || c.controlPlane.Sick != "" {
		return false
	}
	if !c.unreachable(n) && (n.object.Ready || c.now.Before(n.settlesAt())) {
		return false
	}
	// At a cold start, the age of a Lease rests on two clocks. That will do only where Kubernetes agrees.
	if n.object.Ready && c.now.Sub(n.leaseSeen) < policy.LeaseOverdue {
		return false
	}
	renewing := 0
	for _, other := range c.nodes {
		if other.selected && other.renewed.Sub(n.renewed) > policy.LeaseInterval+renewalInFlight {
			renewing++
		}
	}
	return 2*renewing > c.roster.selected-1
}

// Kubelets gives those of the nodes that the policy selects, in the order of their names.
func (g *Graph) Kubelets() []model.Kubelet {
	rules, ailing := g.roster.rules, map[string]bool{}
	for unsteady := range g.unsteady {
		p := unsteady.whole
		ailing[p.Node] = ailing[p.Node] || !p.Ready && (p.Timers.BeenReady || p.Obstacle != nil || crashed(p))
	}
	var kubelets []model.Kubelet
	for _, n := range g.nodesByName() {
		if name := n.name; n.object != nil && rules.Selects(n.object) {
			suspect := ailing[name] || n.object.Tainted || n.pressured || len(n.bad)+len(n.faults) > 0
			kubelets = append(kubelets, model.Kubelet{Node: name, Address: n.object.Address, Port: n.object.Port, Suspect: suspect})
		}
	}
	return kubelets
}

// Signals gives what has been measured on a node.
func (g *Graph) Signals(name string, now time.Time) (signals model.Signals, measured bool) {
	n := g.nodes[name]
	if n == nil || n.object == nil {
		return signals, false
	}
	if signals = n.signals; g.testimony.voters > 0 && (n.silenced() || len(g.testimony.since[name]) > 0) {
		signals.Poll, _ = (&census{Graph: g, now: now}).poll(n)
	}
	return signals, signals.Readings != nil || signals.Poll.Missing > 0
}
