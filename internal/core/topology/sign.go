package topology

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/score"
)

// faultSignals are the dimensions that a node may be blamed on. Throttling comes of a pod's own limit.
var faultSignals = []model.Dimension{model.MemoryStall, model.InodeExhaustion, model.TransmitDrops, model.TCPRetransmits}

// signs gives the faults that a node shows now, in words that do not change while they last.
func (c *census) signs(n *node) (signs []model.Sign) {
	if c.selected[n.object.Name] == nil {
		return nil
	}
	for _, condition := range n.object.Conditions {
		if c.rules.Faulty(condition) {
			signs = append(signs, model.Sign{Ground: model.ConditionGround(condition.Type), Words: condition.Words, Since: condition.Since})
		}
	}
	for _, d := range faultSignals {
		if since := n.badSince[d]; !since.IsZero() && current(n.signals.Readings[d], c.now).Known {
			signs = append(signs, model.Sign{Ground: model.SignalGround(d), Words: fmt.Sprintf("its %s is over %.0f%%", d, 100*score.Threshold(d)), Since: since})
		}
	}
	if sign, failing := c.volumeSign(n); failing {
		signs = append(signs, sign)
	}
	return signs
}

// volumeFailure is a pod that a volume has held up on its node. It is remembered after the pod has gone.
type volumeFailure struct {
	owner       model.Subject
	first, last time.Time
	words       string
}

func (c *census) noteVolumeFailures() {
	for _, p := range c.unsteady {
		n := c.selected[p.Node]
		if n == nil || p.Sandboxed || p.Timers.BeenReady || c.now.Sub(p.Timers.Scheduled) < policy.VolumeWait || c.obstacles.warnings[p.Subject] == nil {
			continue
		}
		complaint, found := c.obstacles.complaint(p.Ref, func(w complaint) bool {
			return (w.Topic == Mount || w.Topic == Attachment) && w.Obstacle.Local && w.Obstacle.Passing && w.fresh(c.now)
		})
		if found {
			words := fmt.Sprintf("pod %s/%s: %s", p.Namespace, p.Name, cmp.Or(append(slices.Clone(complaint.Obstacle.Words), complaint.Obstacle.Summary)...))
			n.volumes[p.UID] = volumeFailure{p.Owner.Subject, cmp.Or(n.volumes[p.UID].first, c.now), c.now, words}
		}
	}
	c.volumeTrouble = nested[model.Subject, string, struct{}]{}
	for name, n := range c.selected {
		maps.DeleteFunc(n.volumes, func(_ string, f volumeFailure) bool { return c.now.Sub(f.last) > policy.Memory })
		for _, f := range n.volumes {
			c.volumeTrouble.put(f.owner, name, struct{}{})
		}
	}
}

// volumeSign holds while a volume fails, and another has within the hour. One pod alone, or a workload whose volumes
// fail on other nodes too, says more of its storage than of the node. Failures that come and go count from the first.
func (c *census) volumeSign(n *node) (sign model.Sign, failing bool) {
	sign, pods := model.Sign{Ground: model.GroundVolumes, Since: c.now}, 0
	for _, f := range n.volumes {
		if len(c.volumeTrouble[f.owner]) > 1 {
			continue
		}
		if pods++; f.first.Before(sign.Since) {
			sign.Since = f.first
		}
		if f.last.Equal(c.now) {
			sign.Words = max(sign.Words, f.words)
		}
	}
	return sign, pods > 1 && sign.Words != ""
}
