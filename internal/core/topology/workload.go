package topology

import (
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/packed"
)

// object gives a workload as it was last seen, or nil if it is not watched.
func (g *Graph) object(o *owner) *model.Workload {
	if !o.watched() {
		return nil
	}
	w := o.head.object.Unpack(&g.packer)
	w.Subject = o.Subject
	return w
}

func (g *Graph) seeWorkload(e WorkloadSeen, now time.Time) (urgent bool) {
	o, w := g.ownerNamed(e.Workload.Subject), e.Workload
	old := g.object(o)
	if old != nil && old.Desired > 0 {
		g.wanting--
	}
	if w.Desired > 0 {
		g.wanting++
	}
	w.Woke = wokeAt(old, &w, now)
	g.noteWants(&w, now)
	o.pruneRevisions(&w)
	if old == nil {
		g.dropTemplate(o) // a pod's, which declares nothing even if it is the same
	}
	h := o.headed()
	h.idle, h.slept, w.Subject = w.Desired == 0, w.Asleep || !w.Woke.IsZero(), model.Subject{}
	h.object = packed.Pack(&g.packer, &w)
	g.putTemplate(o, &e.Template)
	g.changed(o)
	return old != nil && (old.Latest != w.Latest || old.Number != w.Number) && g.records.all[o.Subject] != nil
}

func (g *Graph) noteWants(w *model.Workload, now time.Time) {
	if _, short := g.short[w.Subject]; w.ReadyPods >= w.Desired {
		delete(g.short, w.Subject)
	} else if !short && (g.warm || w.Written.IsZero() || w.Written.After(now)) {
		g.short[w.Subject] = now
	} else if !short {
		g.short[w.Subject] = w.Written
	}
	if delete(g.refused, w.Subject); w.Obstacle != nil {
		g.refused[w.Subject] = true
	}
	if delete(g.outdated, w.Subject); w.Outdated > 0 && w.ReadyPods >= w.Desired {
		g.outdated[w.Subject] = true
	}
}

func (g *Graph) dropWorkload(subject model.Subject) {
	o := g.owner(subject)
	if o == nil {
		return
	}
	if o.watched() && o.wantsPods() {
		g.wanting--
	}
	delete(g.short, subject)
	delete(g.refused, subject)
	delete(g.outdated, subject)
	g.dropTemplate(o)
	*o.headed() = head{replicaSets: o.headed().replicaSets}
	g.forgetBrood(o)
}

// latest names a workload's latest revision. Where the workload and its ReplicaSets do not yet
// agree, it gives none: to name an older one would pass for a new release, and end a latch.
func (g *Graph) latest(o *owner, w *model.Workload) string {
	if w.Number == 0 {
		return w.Latest
	}
	name, highest := "", int64(0)
	for _, rs := range o.head.replicaSets {
		if link := rs.link.Unpack(&g.packer); link.UID == w.UID && link.Number > highest {
			name, highest = rs.Name, link.Number
		}
	}
	if highest != w.Number {
		return ""
	}
	return name
}

// presence is that of a subject, whose owner is nil if nothing is known under its name.
func presence(subject model.Subject, o *owner) model.Presence {
	switch {
	case o.watched():
		return model.Watched
	case subject.Kind == model.KindDeployment, subject.Kind == model.KindStatefulSet, subject.Kind == model.KindDaemonSet:
		return model.Deleted
	default:
		return model.Inferred
	}
}

// lives is false of a workload that is unknown or deleted, though pods of its are left.
func (o *owner) lives() bool { return o != nil && presence(o.Subject, o) != model.Deleted }

// Wanting gives the workloads that a Snapshot counts, in no order.
func (g *Graph) Wanting() (subjects []model.Subject) {
	for _, o := range g.owners {
		if o.watched() && o.wantsPods() {
			subjects = append(subjects, o.Subject)
		}
	}
	return subjects
}
