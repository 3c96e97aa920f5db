package topology

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// place adds to a patient's pods what their nodes say of them, and puts those nodes in the Snapshot.
func (c *census) place(p *model.Patient, f *file, wanted bool) {
	if p.Obstacle != nil {
		c.host(c.nodes[p.Obstacle.Node], 0)
	}
	ailing := 1
	if policy.NetworkPlugin(p.Subject) { // one of whose pods is enough to have its node blamed
		ailing = policy.FewestWitnesses
	}
	for i, member := range f.members {
		pod, n := &p.Pods[i], member.node
		if c.lostHosts[n] {
			pod = f.amend(p, i)
			c.strand(pod, n)
		} else if n != nil && n.unheard() {
			pod = f.amend(p, i)
			pod.Unheard = true
		}
		if !wanted && pod.Ready && !c.unsteady[member] {
			continue
		}
		if c.host(n, ailing) && n.object.Tainted && !pod.Ready && p.Kind != model.KindDaemonSet && !c.sight.NoNodes {
			f.amend(p, i).Room = c.roomFor(pod)
		}
		if c.imageRuns(pod) {
			f.amend(p, i).ImageRuns = true
		}
	}
}

func (c *census) strand(p *model.Pod, n *node) {
	if p.Stranded = true; p.Ready {
		p.Timers.LongestReady = max(p.Timers.LongestReady, n.renewed.Sub(p.Timers.Since))
		p.Ready, p.Timers.Since, p.Budgets = false, n.renewed.Add(policy.LeaseOverdue), c.budgetsOf(p)
	}
}

// imageRuns leaves out a pull that wants credentials, which other pods may have and this one lack.
func (c *census) imageRuns(p *model.Pod) bool {
	pulling := p.Obstacle != nil && p.Obstacle.Culprit.Name == "" && (p.Obstacle.Awaits == model.AwaitsImage || p.Obstacle.Awaits == model.AwaitsNextPull)
	return pulling && !slices.ContainsFunc(p.Containers, func(container model.Container) bool {
		return container.Waiting != "" && c.images[container.Image] == 0
	})
}

// roomFor books a pod on the first other node that takes it, by requests, taints and node affinity. A canary tests the rest.
func (c *census) roomFor(p *model.Pod) model.Room {
	if c.booked == nil {
		c.booked = map[*node]model.Resources{}
	}
	room, selectors := model.Pinned, parseSelectors(p.Fit.Selectors)
	for _, n := range c.nodesByName() {
		if n.name == p.Node || n.object == nil || !matches(selectors, n.object) {
			continue
		}
		room = model.Full
		booked := c.booked[n].Plus(p.Fit.Requests, 1)
		if c.usable(n) && tolerates(p.Fit, n.object) && n.requested.Plus(booked, 1).Within(n.object.Allocatable) {
			c.booked[n] = booked
			return model.HasRoom
		}
	}
	return room
}

func parseSelectors(texts []string) (selectors []labels.Selector) {
	for _, text := range texts {
		selector, err := labels.Parse(text)
		if err != nil {
			selector = labels.Nothing()
		}
		selectors = append(selectors, selector)
	}
	return selectors
}

func matches(selectors []labels.Selector, n *model.Node) bool {
	return len(selectors) == 0 || slices.ContainsFunc(selectors, func(s labels.Selector) bool {
		return s.Matches(labels.Merge(n.Labels, labels.Set{model.NodeNameLabel: n.Name}))
	})
}

func tolerates(fit model.Fit, n *model.Node) bool {
	return !slices.ContainsFunc(n.Taints, func(taint model.Taint) bool {
		return !slices.ContainsFunc(fit.Tolerations, func(t model.Toleration) bool { return t.Tolerates(taint) })
	})
}

// infrastructurePatient describes a node or a rack. A node's revision is its UID, so that a new one of the same name starts afresh.
func (c *census) infrastructurePatient(p *model.Patient) {
	if p.Kind == model.KindNode {
		p.HandOff = c.handOffs[p.Name]
	}
	switch {
	case c.sight.NoNodes:
		p.Presence = model.Inferred
	case p.Kind == model.KindRack && len(c.roster.racks[p.Name]) > 0:
		p.Presence = model.Watched
	case p.Kind == model.KindNode && c.host(c.nodes[p.Name], 0):
		p.Ref, p.Latest, p.Presence = c.nodes[p.Name].object.Ref, c.nodes[p.Name].object.UID, model.Watched
	default:
		p.Presence = model.Deleted
	}
}

// infrastructure gives every node and rack.
func (g *Graph) infrastructure() (found []model.Subject) {
	rackLabel := g.roster.rules.RackLabel
	for _, n := range g.nodes {
		if n.object == nil {
			continue
		}
		if found = append(found, n.object.Subject); n.object.Labels[rackLabel] != "" {
			found = append(found, model.Subject{Kind: model.KindRack, Name: n.object.Labels[rackLabel]})
		}
	}
	return found
}
