package topology

import (
	"slices"

	"suture.dev/suture/internal/core/model"
)

// Atlas outlines the whole graph. Unlike a Snapshot's, its cost follows the cluster.
func (g *Graph) Atlas() model.Atlas {
	a := model.Atlas{Nodes: g.outlineNodes(), Workloads: g.outlineWorkloads(), Journals: map[model.Subject]model.Journal{}}
	for subject, f := range g.records {
		a.Journals[subject] = f.record.Journal
	}
	return a
}

func (g *Graph) outlineNodes() (outlines []model.NodeOutline) {
	rackLabel := g.clusterBook().Nodes.RackLabel
	for name, n := range g.nodes {
		o := model.NodeOutline{Subject: model.Subject{Kind: model.KindNode, Name: name}, Pods: len(n.pods)}
		switch {
		case n.object != nil:
			o.Rack, o.Ready, o.Tainted, o.Cordoned = n.object.Labels[rackLabel], n.object.Ready, n.object.Tainted, n.object.Cordoned
		case g.sight.NoNodes && len(n.pods) > 0: // only its pods speak of it, and they say nothing against it
			o.Ready = true
		default:
			continue
		}
		for _, p := range n.pods {
			if p.Ready {
				o.ReadyPods++
			}
		}
		outlines = append(outlines, o)
	}
	slices.SortFunc(outlines, func(a, b model.NodeOutline) int { return a.Compare(b.Subject) })
	return outlines
}

func (g *Graph) outlineWorkloads() (outlines []model.WorkloadOutline) {
	bySubject := make(map[model.Subject]model.WorkloadOutline, len(g.workloads))
	for subject, w := range g.workloads {
		bySubject[subject] = model.WorkloadOutline{Subject: subject, Desired: w.Desired, Asleep: w.Asleep}
	}
	for _, p := range g.pods {
		w, linked := g.workloadOf(p)
		presence := g.presence(w.Subject)
		if !linked || presence == model.Deleted {
			continue
		}
		o := bySubject[w.Subject]
		if o.Subject = w.Subject; presence == model.Inferred {
			o.Desired++
		}
		if p.Ready {
			o.ReadyPods++
		}
		if p.Node != "" {
			o.Nodes = append(o.Nodes, p.Node)
		}
		bySubject[w.Subject] = o
	}
	for _, o := range bySubject {
		outlines = append(outlines, o)
	}
	slices.SortFunc(outlines, func(a, b model.WorkloadOutline) int { return a.Compare(b.Subject) })
	return outlines
}
