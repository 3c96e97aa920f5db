package topology

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// brood is the pods of one direct owner, and what its revisions have shown, which outlasts the pods.
type brood struct {
	pods      map[string]*model.Pod
	revisions map[string]model.Revision
}

func (b *brood) credit(revision string, ready time.Duration) {
	r := b.revisions[revision]
	r.Name, r.LongestReady = revision, max(r.LongestReady, ready)
	b.revisions[revision] = r
}

// retire keeps what a pod that is leaving has shown of its revision.
func (b *brood) retire(p *model.Pod, now time.Time) {
	if b.credit(p.Revision, p.ReadyFor(now)); p.ReadyFor(now) >= policy.OptionalAfter {
		r := b.revisions[p.Revision]
		r.ServedUntil = now
		b.revisions[p.Revision] = r
	}
}

func (g *Graph) seePod(p *model.Pod, now time.Time) (urgent bool) {
	old := g.pods[p.UID]
	if old == nil {
		startTimers(p, now, g.warm)
	} else {
		urgent = advanceTimers(old, p, now)
		if old.Owner.Subject != p.Owner.Subject {
			g.dropPod(old.UID, now)
		} else {
			g.lodge(old, -1)
		}
	}
	if g.lodge(p, 1); old == nil || old.Node == "" {
		g.noteRoll(p, now)
	}
	if old == nil || urgent {
		g.stirPod(p, now)
	}
	b := g.broodOf(p.Owner.Subject)
	g.pods[p.UID], b.pods[p.UID] = p, p
	g.named.put(p.Namespace, p.Name, p)
	b.credit(p.Revision, p.Timers.LongestReady)
	if !p.Ready || crashed(p) {
		g.unsteady[p.UID] = p
	} else {
		delete(g.unsteady, p.UID)
	}
	return urgent
}

func crashed(p *model.Pod) bool {
	return slices.ContainsFunc(p.Containers, func(c model.Container) bool { return !c.Init && len(c.Timers.Crashes) > 0 })
}

func (g *Graph) dropPod(uid string, now time.Time) {
	p := g.pods[uid]
	if p == nil {
		return
	}
	owner := p.Owner.Subject
	g.broods[owner].retire(p, now)
	delete(g.broods[owner].pods, uid)
	if delete(g.pods, uid); g.named[p.Namespace][p.Name] == p { // a StatefulSet's next pod may have its name already
		g.named.drop(p.Namespace, p.Name)
	}
	delete(g.unsteady, uid)
	g.stirPod(p, now)
	g.noteRoll(p, now)
	g.noteDeparture(p, now)
	g.lodge(p, -1)
	if _, linked := g.replicaSets[owner]; !linked && g.workloads[owner] == nil {
		g.forgetBrood(owner)
	}
}

func (g *Graph) broodOf(owner model.Subject) *brood {
	if g.broods[owner] == nil {
		g.broods[owner] = &brood{pods: map[string]*model.Pod{}, revisions: map[string]model.Revision{}}
	}
	return g.broods[owner]
}

// forgetBrood forgets an owner that is gone, unless pods of its are left.
func (g *Graph) forgetBrood(owner model.Subject) {
	if b := g.broods[owner]; b != nil && len(b.pods) == 0 {
		delete(g.broods, owner)
		g.dropTemplate(owner)
	}
}

// pruneRevisions forgets those of a workload's own revisions that no pod is on or could return on.
func (g *Graph) pruneRevisions(w *model.Workload) {
	b := g.broods[w.Subject]
	if b == nil || len(b.revisions) < 2 {
		return
	}
	inUse := map[string]bool{w.Latest: true}
	if w.Ordinals != nil {
		inUse[w.Ordinals.Current] = true
	}
	for _, p := range b.pods {
		inUse[p.Revision] = true
	}
	maps.DeleteFunc(b.revisions, func(name string, _ model.Revision) bool { return !inUse[name] })
}

// establish marks the revisions that were rolled out before Suture began to watch. A workload
// that reports on its rollout has the word on its latest revision. For any other, it is enough
// that one of its pods has been Ready.
func (g *Graph) establish(fresh Sight) {
	mark := func(owner model.Subject, revision string) {
		if !fresh.covers(owner) {
			return
		}
		b := g.broodOf(owner)
		r := b.revisions[revision]
		r.Name, r.Established = revision, true
		b.revisions[revision] = r
	}
	for _, p := range g.pods {
		if w, linked := g.workloadOf(p); linked && p.Timers.BeenReady && !g.rollingOut(w.Subject, p.Revision) {
			mark(p.Owner.Subject, p.Revision)
		}
	}
	for rs, link := range g.replicaSets {
		if w := g.workloads[link.Owner.Subject]; w != nil && w.Rollout == model.RolloutComplete && !w.EditedAsleep && g.latest(w) == rs.Name {
			mark(rs, rs.Name)
		}
	}
	g.establishSleepers(mark)
}

func (g *Graph) rollingOut(subject model.Subject, revision string) bool {
	w := g.workloads[subject]
	if w == nil || g.latest(w) != revision {
		return false
	}
	if w.Ordinals != nil {
		return w.Ordinals.Current != revision
	}
	return w.Rollout != model.RolloutUnreported && w.Rollout != model.RolloutComplete
}
