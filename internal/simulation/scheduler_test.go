package simulation

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// place spreads an app's pods, and then the load. Like the real scheduler, it knows of a dead node only once that is not Ready.
func (w *world) place(p *pod) {
	if p.Spec.NodeName != "" {
		return
	}
	n := w.bestNode(p)
	if n == nil {
		p.changed = p.changed || len(p.Status.Conditions) == 1
		p.Status.Conditions = append(p.Status.Conditions[:1], corev1.PodCondition{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: "0/3 nodes are available: 3 Insufficient cpu.",
		})
		return
	}
	p.Status.Conditions = p.Status.Conditions[:1]
	p.node, n.pods = n, append(n.pods, p)
	p.Spec.NodeName, p.changed, p.retryAt = n.Name, true, w.now().Add(time.Second)
}

func (w *world) bestNode(p *pod) (best *node) {
	if p.app.tooBig {
		return nil
	}
	if i := slices.IndexFunc(p.app.prefers, func(n *node) bool { return p.fits(n) && slices.Contains(w.nodes, n) }); i >= 0 {
		return p.app.prefers[i]
	}
	least := 0
	for _, n := range w.nodes {
		cost := len(n.pods)
		if best != nil && cost >= least {
			continue
		}
		for _, other := range n.pods {
			if other.app == p.app {
				cost += 1000
			}
		}
		if (best == nil || cost < least) && p.fits(n) {
			best, least = n, cost
		}
	}
	return best
}

func (p *pod) fits(n *node) bool {
	barred := n.Spec.Unschedulable || (len(n.Spec.Taints) > 0 && len(p.Spec.Tolerations) == 0)
	return n.ready() && !barred && int64(len(n.pods)) < n.Status.Allocatable.Pods().Value() &&
		labels.SelectorFromSet(p.Spec.NodeSelector).Matches(labels.Set(n.Labels))
}
