package topology

import (
	"slices"

	"suture.dev/suture/internal/core/model"
)

// Atlas outlines the whole graph. Unlike a Snapshot's, its cost follows the cluster.
func (g *Graph) Atlas() model.Atlas {
	a := model.Atlas{Nodes: g.outlineNodes(), Workloads: g.outlineWorkloads(), Journals: map[model.Subject]model.Journal{}}
	for subject, f := range g.records.all {
		a.Journals[subject] = f.record.Journal
	}
	return a
}

func (g *Graph) outlineNodes() (outlines []model.NodeOutline) {
	rackLabel := g.roster.rules.RackLabel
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
			if p.ready {
				o.ReadyPods++
			}
		}
		outlines = append(outlines, o)
	}
	slices.SortFunc(outlines, func(a, b model.NodeOutline) int { return a.Compare(b.Subject) })
	return outlines
}

func (g *Graph) outlineWorkloads() (outlines []model.WorkloadOutline) {
	for _, o := range g.owners {
		if o.workload() != o || !o.lives() {
			continue
		}
		outline, pods := model.WorkloadOutline{Subject: o.Subject}, 0
		for direct := range o.family {
			for _, p := range direct.pods {
				if pods++; p.ready {
					outline.ReadyPods++
				}
				if p.node != nil {
					outline.Nodes = append(outline.Nodes, p.node.name)
				}
			}
		}
		if w := g.object(o); w != nil {
			outline.Desired, outline.Asleep = w.Desired, w.Asleep
		} else if outline.Desired = pods; pods == 0 {
			continue
		}
		outlines = append(outlines, outline)
	}
	slices.SortFunc(outlines, func(a, b model.WorkloadOutline) int { return a.Compare(b.Subject) })
	return outlines
}
