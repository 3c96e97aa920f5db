package diagnose

import (
	"cmp"
	"math"
	"slices"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/score"
)

// vector is the node's own or, given a pod of a workload, that pod's.
func (h *host) vector(own *chart, p *model.Pod) model.Vector {
	switch {
	case h.gone:
		return h.ward.blindVector(h.Name, "the node has been deleted")
	case h.Ignored:
		return h.ward.blindVector(h.Name, "the policy's nodes.selector leaves the node out")
	}
	v, workload := model.Vector{Node: h.Name}, model.Subject{}
	for _, d := range model.NodeDimensions {
		v.Set(d, h.Signals.Of(d))
	}
	if p != nil {
		v.Pod, workload = p.Name, own.Subject
	}
	if p != nil && v.Of(model.CPUThrottling).Known {
		v.Set(model.CPUThrottling, cmp.Or(h.throttling(p), model.Unknown("the pod has no CPU limit, or has not run for long enough to be measured")))
	}
	radius, _ := h.blastRadius(own)
	v.Set(model.BlastRadius, radius)
	v.Set(model.EtcdP99, h.ward.snapshot.ControlPlane.EtcdP99)
	v.Set(model.MissedChecks, h.Missed)
	v.Set(model.ResourcePressure, score.Pressure(v.Of))
	v.Set(model.HistoricalFailure, score.History(h.Trials, workload, h.ward.now))
	if v.Set(model.PartitionLikelihood, score.Partition(v.Of)); !v.Of(model.PartitionLikelihood).Known {
		v.Set(model.PartitionLikelihood, h.Missed)
	}
	return v
}

func (h *host) throttling(p *model.Pod) model.Reading {
	if len(h.Signals.Throttling) == 0 {
		return model.Reading{}
	}
	return h.Signals.Throttling[p.Namespace+"/"+p.Name]
}

// blindVector has only what needs no node.
func (w *ward) blindVector(node, why string) model.Vector {
	v := model.Vector{Node: node}
	for _, d := range slices.Concat(model.Dimensions, model.Scores) {
		v.Set(d, model.Unknown(why))
	}
	v.Set(model.EtcdP99, w.snapshot.ControlPlane.EtcdP99)
	return v
}

// vector is that of the pod that speaks for the workload.
func (c *chart) vector(actions []model.Action) model.Vector {
	p := c.spokesman()
	switch {
	case p == nil || p.Node == "":
		return c.ward.blindVector("", "it has no pod on a node")
	case len(actions) > 0 && actions[0].Site != nil && actions[0].Target.UID == p.UID:
		return actions[0].Site.Vector
	case c.ward.hostByName[p.Node] == nil && p.Ready:
		return c.ward.blindVector(p.Node, "its pods are well, so their nodes were not looked at")
	case c.ward.hostByName[p.Node] == nil:
		return c.ward.blindVector(p.Node, "Suture does not see the node")
	default:
		return c.ward.hostByName[p.Node].vector(c, p)
	}
}

// spokesman is the first sick pod or, where there is none, the most throttled.
func (c *chart) spokesman() (spokesman *model.Pod) {
	if lead, ailing := c.lead(); ailing {
		return lead.ailments[0].pod
	}
	highest := -2.0
	for i := range c.Pods {
		throttling := -1.0
		if h := c.ward.hostByName[c.Pods[i].Node]; h != nil {
			throttling = h.throttling(&c.Pods[i]).Value
		}
		if throttling > highest {
			spokesman, highest = &c.Pods[i], throttling
		}
	}
	return spokesman
}

// vector is that of the rack's worst node.
func (r *rack) vector() model.Vector {
	if len(r.members) == 0 {
		return r.ward.blindVector("", "the rack has no nodes")
	}
	return slices.MaxFunc(r.members, func(a, b *host) int { return cmp.Compare(a.peak(), b.peak()) }).vector(nil, nil)
}

// blastRadius is the share of the node's pods that fail, without those of one workload, and how many that is.
func (h *host) blastRadius(own *chart) (radius model.Reading, failing int) {
	others, burst := h.Pods, h.burst()
	if own != nil {
		others -= own.podsOn(h.Name)
	}
	for i := range h.failures {
		if f := &h.failures[i]; f.of != own && (f.symptom != none || burst) {
			failing++
		}
	}
	switch told := h.Signals.Readings[model.BlastRadius]; {
	case told.Known:
		return told, max(failing, int(math.Round(told.Value*float64(others))))
	case others <= 0:
		return model.Unknown("the node has no other pods"), 0
	default:
		return model.Known(float64(failing)/float64(others), h.ward.now, "pods"), failing
	}
}
