package topology

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// volumeFailure is a pod that a volume has held up on its node. It is remembered after the pod has gone.
type volumeFailure struct {
	workload    model.Subject
	first, last time.Time
	words       string
}

func (c *census) noteVolumeFailures() {
	for unsteady := range c.unsteady {
		n, p := unsteady.node, unsteady.whole
		if unsteady.beenReady || n == nil || p.Sandboxed || !n.selected || c.now.Sub(p.Timers.Scheduled) < policy.VolumeWait || c.obstacles.warnings[p.Subject] == nil {
			continue
		}
		complaint, found := c.obstacles.complaint(p.Ref, func(w complaint) bool {
			return (w.Topic == Mount || w.Topic == Attachment) && w.Obstacle.Local && w.Obstacle.Passing && w.fresh(c.now)
		})
		// Each run of a CronJob has another owner, so nothing would show that its fault follows it.
		if w := unsteady.workload(); found && w != nil && w.Kind != model.KindJob && w.Kind != model.KindPod && !c.starting(w) {
			words := fmt.Sprintf("pod %s/%s: %s", p.Namespace, p.Name, cmp.Or(append(slices.Clone(complaint.Obstacle.Words), complaint.Obstacle.Summary)...))
			if n.volumes == nil {
				n.volumes = map[string]volumeFailure{}
			}
			n.volumes[p.UID] = volumeFailure{w.Subject, cmp.Or(n.volumes[p.UID].first, c.now), c.now, words}
			c.watch(n)
		}
	}
	for n := range c.roster.watched {
		if !n.selected || len(n.volumes) == 0 {
			continue
		}
		if c.volumeTrouble == nil {
			c.volumeTrouble = nested[model.Subject, string, struct{}]{}
		}
		maps.DeleteFunc(n.volumes, func(_ string, f volumeFailure) bool { return c.now.Sub(f.last) > policy.Memory })
		for _, f := range n.volumes {
			c.volumeTrouble.put(f.workload, n.name, struct{}{})
		}
	}
}

// volumeSign holds while a volume fails, and another has within the hour. One pod alone, or a workload whose volumes
// fail on other nodes too, says more of its storage than of the node. Failures that come and go count from the first.
func (c *census) volumeSign(n *node) (sign model.Sign, failing bool) {
	sign, pods := model.Sign{Ground: model.GroundVolumes, Since: c.now}, 0
	for _, f := range n.volumes {
		if len(c.volumeTrouble[f.workload]) > 1 {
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
