package topology

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// exhausts names the resource behind each ground that one greedy pod can give a node.
var exhausts = map[model.Ground]string{
	model.ConditionGround("MemoryPressure"): "memory", model.SignalGround(model.MemoryStall): "memory",
	model.ConditionGround("DiskPressure"): "disk", model.SignalGround(model.InodeExhaustion): "disk",
	model.ConditionGround("PIDPressure"): "processes",
}

// replacedIn is how soon after one pod leaves a node its replacement comes to another.
const replacedIn = 15 * time.Second

// episode is a node's present trouble. It is zero while there is none.
type episode struct {
	began time.Time
	// exhausted is the first resource that has run out, if any has.
	exhausted string
}

func (e episode) goOn(signs []model.Sign, now time.Time) episode {
	e.began = cmp.Or(e.began, now)
	for _, sign := range signs {
		e.exhausted = cmp.Or(e.exhausted, exhausts[sign.Ground])
	}
	return e
}

// stay is a pod's time on a node that it has left. It is kept for long only if the node was in trouble by then, or just after:
// a kubelet evicts a greedy pod before it reports the pressure.
type stay struct {
	workload       model.Subject
	revision, node string
	arrived, left  time.Time
	trouble        episode
}

func (g *Graph) noteDeparture(leaving *pod, p *model.Pod, now time.Time) {
	if w := leaving.workload(); w != nil && p.Node != "" && !slices.Contains([]model.Kind{model.KindDaemonSet, model.KindJob, model.KindPod}, w.Kind) {
		g.stays = append(g.stays, stay{workload: w.Subject, revision: p.Revision, node: p.Node, arrived: p.Timers.Scheduled, left: now})
	}
	if now.Sub(g.staysSwept) >= policy.Together { // here too, since a replica that does not lead takes no Snapshot
		g.forgetStays(now)
	}
}

func (g *Graph) forgetStays(now time.Time) {
	g.staysSwept = now
	g.stays = slices.DeleteFunc(g.stays, func(s stay) bool {
		return now.Sub(s.left) > policy.Memory || (s.trouble.began.IsZero() && now.Sub(s.left) > policy.Together)
	})
}

func (c *census) markStays() {
	c.forgetStays(c.now)
	for i := range c.stays {
		s := &c.stays[i]
		if n := c.nodes[s.node]; n != nil && !n.episode.began.IsZero() && (s.trouble.began.IsZero() || s.trouble.began.Equal(n.episode.began)) {
			s.trouble = n.episode
		}
		if !s.trouble.began.IsZero() {
			if c.trails == nil {
				c.trails = map[model.Subject][]stay{}
			}
			c.trails[s.workload] = append(c.trails[s.workload], *s)
		}
	}
}

// carriersByNode gives the workloads whose pod came to a node before its trouble began, from a node that had trouble too. One such
// node is enough where both ran out of the same thing. Any other trouble may strike two nodes in a row by chance, so it takes two.
func (c *census) carriersByNode() map[*node][]model.Subject {
	if len(c.trails) == 0 {
		return nil
	}
	carriers := map[*node][]model.Subject{}
	for _, here := range c.tenancies() {
		n := c.nodes[here.node]
		if n == nil || slices.Contains(carriers[n], here.workload) {
			continue
		}
		here.trouble = episode{cmp.Or(n.episode.began, c.now), n.episode.exhausted}
		before, came := c.cameFrom(here)
		if _, cameAgain := c.cameFrom(before); came && (cameAgain || (here.trouble.exhausted != "" && here.trouble.exhausted == before.trouble.exhausted)) {
			carriers[n] = append(carriers[n], here.workload)
			slices.SortFunc(carriers[n], model.Subject.Compare)
		}
	}
	return carriers
}

// tenancies are the stays, past and present, of the workloads that have a trail.
func (c *census) tenancies() []stay {
	stays := slices.DeleteFunc(slices.Clone(c.stays), func(s stay) bool { return c.trails[s.workload] == nil })
	for workload := range c.trails {
		for direct := range c.owner(workload).family {
			for _, p := range direct.pods {
				if _, hosted := c.hosts[p.node]; hosted {
					whole := c.unpack(p)
					stays = append(stays, stay{workload: workload, revision: whole.Revision, node: whole.Node, arrived: whole.Timers.Scheduled, left: c.now})
				}
			}
		}
	}
	return stays
}

// cameFrom gives the stay on a troubled node that a pod's own took the place of, if this node's trouble began while it was there.
func (c *census) cameFrom(here stay) (stay, bool) {
	if !here.arrived.Before(here.trouble.began) || here.trouble.began.Sub(here.left) > policy.Together {
		return stay{}, false
	}
	for _, before := range slices.Backward(c.trails[here.workload]) {
		replaced := before.revision == here.revision && before.arrived.Before(here.arrived) && here.arrived.Sub(before.left).Abs() <= replacedIn
		if replaced && before.node != here.node {
			return before, true
		}
	}
	return stay{}, false
}
