package topology

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// revision is a model.Revision, less the number that its ReplicaSet has.
type revision struct {
	name         string
	longestReady time.Duration
	servedUntil  time.Time
	established  bool
	// pods counts those that are on it.
	pods int32
}

func (r *revision) describe(number int64) model.Revision {
	return model.Revision{Name: r.name, Number: number, LongestReady: r.longestReady, ServedUntil: r.servedUntil, Established: r.established}
}

// revision finds one of an owner's, or adds it.
func (o *owner) revision(name string) *revision {
	for i := range o.revisions {
		if o.revisions[i].name == name {
			return &o.revisions[i]
		}
	}
	if name == o.Name { // as a ReplicaSet's is, so one string does for both
		name = o.Name
	}
	o.revisions = append(o.revisions, revision{name: name})
	return &o.revisions[len(o.revisions)-1]
}

func (r *revision) credit(ready time.Duration) { r.longestReady = max(r.longestReady, ready) }

// admit counts a pod on its revision.
func (r *revision) admit(p *model.Pod) {
	r.pods++
	r.credit(p.Timers.LongestReady)
}

// retire keeps what a pod that is leaving has shown of its revision.
func (r *revision) retire(p *model.Pod, now time.Time) {
	r.pods--
	r.credit(p.ReadyFor(now))
	if p.ReadyFor(now) >= policy.OptionalAfter {
		r.servedUntil = now
	}
}

// forgetBrood forgets what the pods of an owner that is gone have shown, unless some are left.
func (g *Graph) forgetBrood(o *owner) {
	if o.revisions != nil && len(o.pods) == 0 {
		o.revisions = nil
		g.dropTemplate(o)
	}
	g.changed(o)
}

// pruneRevisions forgets those of a workload's own revisions that no pod is on or could return on.
func (o *owner) pruneRevisions(w *model.Workload) {
	if len(o.revisions) < 2 {
		return
	}
	o.revisions = slices.DeleteFunc(o.revisions, func(r revision) bool {
		return r.pods == 0 && r.name != w.Latest && (w.Ordinals == nil || r.name != w.Ordinals.Current)
	})
}

// establish marks the revisions that were rolled out before Suture began to watch. A workload
// that reports on its rollout has the word on its latest revision. For any other, it is enough
// that one of its pods has been Ready.
func (g *Graph) establish(fresh Sight) {
	for _, o := range g.owners {
		if o.workload() != o || !fresh.covers(o.Subject) {
			continue
		}
		w := g.object(o)
		if w != nil {
			w.Latest = g.latest(o, w)
			establishSleeper(o, w)
		}
		for direct := range o.family {
			if w != nil && direct.parent == o && direct.Name == w.Latest && w.Rollout == model.RolloutComplete && !w.EditedAsleep {
				direct.revision(direct.Name).established = true
			}
			for p := range g.moulds(slices.DeleteFunc(slices.Clone(direct.pods), func(p *pod) bool { return !p.beenReady })) {
				if !rollingOut(w, p.Revision) {
					direct.revision(p.Revision).established = true
				}
			}
		}
	}
}

func rollingOut(w *model.Workload, revision string) bool {
	if w == nil || w.Latest != revision {
		return false
	}
	if w.Ordinals != nil {
		return w.Ordinals.Current != revision
	}
	return w.Rollout != model.RolloutUnreported && w.Rollout != model.RolloutComplete
}
