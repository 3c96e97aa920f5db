package topology

import (
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// wokeAt prefers a wake that this replica has seen, leader or not, to the time that the workload's object gives.
func wokeAt(old, w *model.Workload, now time.Time) time.Time {
	told, ahead := w.Woke, w.Woke.After(now)
	if ahead {
		told = now
	}
	switch {
	case w.Asleep || w.Desired == 0:
		return time.Time{}
	case old == nil || old.UID != w.UID:
		return told
	case old.Asleep:
		return now
	case ahead && !old.Woke.IsZero(): // or it would wake anew with each change to its status
		return old.Woke
	default:
		return model.Later(old.Woke, told)
	}
}

// noteSleep says whether all that is behind a Service is asleep, and when the last of it woke. A workload that is merely scaled to zero has no say.
func (g *Graph) noteSleep(d *model.Dependency, backers []*owner, idle bool) {
	for _, backer := range backers {
		w := g.sleeper(backer)
		if w == nil {
			continue
		}
		if d.Woke = model.Later(d.Woke, w.Woke); w.Asleep && idle && !d.Asleep {
			d.Asleep, d.Words = true, "it has no ready endpoint, as "+backer.Short()+" is asleep"
		}
	}
}

// sleeper gives a workload if it sleeps or has woken, and otherwise nil.
func (g *Graph) sleeper(o *owner) *model.Workload {
	if !o.watched() || !o.head.slept {
		return nil
	}
	return g.file(o).workload
}

// unpeopled is true of a workload that sleep has left without the pods which would show their labels.
func (g *Graph) unpeopled(o *owner) bool {
	w := g.sleeper(o)
	return w != nil && (w.Asleep || (!w.Woke.IsZero() && w.ReadyPods < w.Desired))
}

// overnight is true of a Service that has been down since it went to sleep, however long ago that was.
func (v *survey) overnight(s *service) bool {
	d := v.describe(s)
	return d.Asleep || (d.State == model.Down && v.now.Sub(d.Woke) <= policy.Memory)
}

// starting is true of a workload that woke within the time that its pods have to start.
func (c *census) starting(o *owner) bool {
	w := c.sleeper(o)
	if w == nil || w.Woke.IsZero() {
		return false
	}
	return c.now.Sub(w.Woke) < c.policies().For(&model.Patient{Workload: *w, NamespaceLabels: c.namespaces[w.Namespace].Labels}).StartWithin
}

// establishSleeper marks the revision of a StatefulSet that a cold start finds asleep or woken, and not in a rollout.
// It may have no pod that has been Ready, and unlike a Deployment it does not say that it once had.
func establishSleeper(o *owner, w *model.Workload) {
	if o.head.slept && !w.EditedAsleep && w.Ordinals != nil && w.Latest != "" && w.Ordinals.Current == w.Latest {
		o.revision(w.Latest).established = true
	}
}
