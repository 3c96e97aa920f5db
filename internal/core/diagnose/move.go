package diagnose

import (
	"fmt"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// noteStarters finds the pods that run on a blamed node and do not turn Ready. There, they have no more time than one that lapses.
func (c *chart) noteStarters() {
	for i := range c.Pods {
		a := examine(&c.Pods[i], c.settings, c.now)
		noted := slices.ContainsFunc(c.ailments, func(other ailment) bool { return other.pod == a.pod })
		if noted || c.overlooks(a) || a.pod.Ready || !a.ran() || c.ward.blamedHost(a.pod.Node) == nil {
			continue
		}
		a.symptom, a.sickAt = neverReady, a.sickAt.Add(c.settings.UnreadyFor-c.settings.StartWithin)
		if c.wakeAt(a.sickAt); a.sick(c.now) {
			c.ailments = append(c.ailments, a)
		}
	}
}

// onBlamedNode explains a pod that fails on a blamed node, unless it would surely fail on any other.
func onBlamedNode(c *chart, a ailment) (ailment, bool) {
	h := c.ward.blamedHost(a.pod.Node)
	if h == nil || (a.symptom != stranded && c.failsAnywhere(a)) {
		return a, false
	}
	if shared := c.sharedAt(a); !a.inLoop() && shared.Before(a.sickAt) {
		a.sickAt = shared
	}
	c.wakeAt(a.sickAt)
	a.host, a.hold = h, c.immovable(a.pod, h)
	return a, true
}

func (c *chart) failsAnywhere(a ailment) bool {
	if o := a.pod.Obstacle; o != nil && o.Cause != "" && !o.Local {
		return o.Killed == "" || c.stopsEveryPod(a)
	}
	failsElsewhere := func(other ailment) bool {
		return other.pod.Revision == a.pod.Revision && other.pod.Node != "" && c.ward.blamedHost(other.pod.Node) == nil
	}
	return (c.lacking() && a.ran()) || (!c.proven(a.pod.Revision) && slices.ContainsFunc(c.ailments, failsElsewhere))
}

// immovable holds a pod that may still be running on a node that would not stop it, where two of it would do harm.
func (c *chart) immovable(p *model.Pod, h *host) model.Verdict {
	var why string
	heard := !p.Stranded && h.Ready && h.Unreachable.IsZero()
	switch {
	case heard || c.Kind == model.KindDaemonSet || c.Kind == model.KindJob || c.Kind == model.KindPod: // a gate says why those stay
		return model.Verdict{}
	case len(p.Claims) > 0:
		why = "it has a PersistentVolumeClaim"
	case c.Recreate:
		why = "its workload has the strategy Recreate"
	case c.Ordinals != nil:
		why = "its StatefulSet makes no other until it is gone"
	default:
		return model.Verdict{}
	}
	return model.Verdict{Reason: model.ReasonCannotMove, Message: fmt.Sprintf(
		"Pod %s may still be running, and %s, so Suture does not move it. Bring node %s back, or power it off and delete it.", p.Name, why, p.Node)}
}

func blameNode(_ *chart, a ailment) (model.Subject, string) {
	return a.host.Subject, fmt.Sprintf("Pod %s is on node %s, which is at fault. %s", a.pod.Name, a.host.Name, a.host.summary())
}

// movableFirst puts first the pods that can go now. An attempt has one pace, and so the pods of one node.
func movableFirst(a, b ailment) int {
	rank := func(a ailment) int {
		switch {
		case a.host == nil:
			return 0
		case a.hold.Holds() || !a.curable():
			return 3
		case !a.host.Tainted:
			return 2
		case a.pod.Room != model.HasRoom:
			return 1
		default:
			return 0
		}
	}
	return rank(a) - rank(b)
}

// blameLingerer gives a blamed node the pod that is stuck terminating on it.
func (c *chart) blameLingerer(f *model.Finding) {
	if c.Obstacle == nil {
		return
	}
	if h := c.ward.blamedHost(c.Obstacle.Node); h != nil {
		f.Cause, f.Culprit, f.Summary = v1alpha1.CauseNode, h.Subject, fmt.Sprintf("%s Node %s is at fault. %s", f.Summary, h.Name, h.summary())
	}
}
