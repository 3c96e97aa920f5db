package topology

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// revision finds one of an owner's, or adds it.
func (o *owner) revision(name string) *model.Revision {
	for i := range o.revisions {
		if o.revisions[i].Name == name {
			return &o.revisions[i]
		}
	}
	if name == o.Name { // as a ReplicaSet's is, so one string does for both
		name = o.Name
	}
	o.revisions = append(o.revisions, model.Revision{Name: name})
	return &o.revisions[len(o.revisions)-1]
}

func (o *owner) credit(revision string, ready time.Duration) {
	r := o.revision(revision)
	r.LongestReady = max(r.LongestReady, ready)
}

// retire keeps what a pod that is leaving has shown of its revision.
func (o *owner) retire(p *model.Pod, now time.Time) {
	if o.credit(p.Revision, p.ReadyFor(now)); p.ReadyFor(now) >= policy.OptionalAfter {
		o.revision(p.Revision).ServedUntil = now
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
func (g *Graph) pruneRevisions(o *owner, w *model.Workload) {
	if len(o.revisions) < 2 {
		return
	}
	inUse := map[string]bool{w.Latest: true}
	if w.Ordinals != nil {
		inUse[w.Ordinals.Current] = true
	}
	for _, p := range o.pods {
		inUse[g.unpack(p).Revision] = true
	}
	o.revisions = slices.DeleteFunc(o.revisions, func(r model.Revision) bool { return !inUse[r.Name] })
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
				direct.revision(direct.Name).Established = true
			}
			for p := range g.moulds(slices.DeleteFunc(slices.Clone(direct.pods), func(p *pod) bool { return !p.beenReady })) {
				if !rollingOut(w, p.Revision) {
					direct.revision(p.Revision).Established = true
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
