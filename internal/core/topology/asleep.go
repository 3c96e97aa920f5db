package topology

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// wokeAt prefers a wake that this replica has seen, leader or not, to the time that the workload's object gives.
func wokeAt(old, w *model.Workload, now time.Time) time.Time {
	told := w.Woke
	if told.After(now) {
		told = now
	}
	switch {
	case w.Asleep || w.Desired == 0:
		return time.Time{}
	case old == nil || old.UID != w.UID:
		return told
	case old.Asleep:
		return now
	default:
		return model.Later(old.Woke, told)
	}
}

// noteSleep says whether all that is behind a Service is asleep, and when the last of it woke. A workload that is merely scaled to zero has no say.
func (g *Graph) noteSleep(d *model.Dependency) {
	for _, backer := range d.Backers {
		if w := g.workloads[backer]; w != nil {
			d.Woke = model.Later(d.Woke, w.Woke)
		}
	}
	if i := slices.IndexFunc(d.Backers, g.asleep); i >= 0 && d.State == model.Down && !slices.ContainsFunc(d.Backers, g.wantsPods) {
		d.Asleep, d.Words = true, "it has no ready endpoint, as "+d.Backers[i].Short()+" is asleep"
	}
}

func (g *Graph) asleep(workload model.Subject) bool {
	w := g.workloads[workload]
	return w != nil && w.Asleep
}

// unpeopled is true of a workload that sleep has left without the pods which would show their labels.
func (g *Graph) unpeopled(workload model.Subject) bool {
	w := g.workloads[workload]
	return w != nil && (w.Asleep || (!w.Woke.IsZero() && w.ReadyPods < w.Desired))
}

// overnight is true of a Service that has been down since it went to sleep, however long ago that was.
func (v *survey) overnight(subject model.Subject) bool {
	d := v.service(subject)
	return d.Asleep || (d.State == model.Down && v.now.Sub(d.Woke) <= policy.Memory)
}

// starting is true of a workload that woke within the time that its pods have to start.
func (c *census) starting(workload model.Subject, book *policy.Book) bool {
	w := c.workloads[workload]
	if w == nil || w.Woke.IsZero() {
		return false
	}
	return c.now.Sub(w.Woke) < book.For(&model.Patient{Workload: *w, NamespaceLabels: c.namespaces[w.Namespace].Labels}).StartWithin
}

// establishSleepers marks the revision of each StatefulSet that a cold start finds asleep or woken, and not in a rollout.
// It may have no pod that has been Ready, and unlike a Deployment it does not say that it once had.
func (g *Graph) establishSleepers(mark func(owner model.Subject, revision string)) {
	for subject, w := range g.workloads {
		if (w.Asleep || !w.Woke.IsZero()) && !w.EditedAsleep && w.Ordinals != nil && w.Latest != "" && w.Ordinals.Current == w.Latest {
			mark(subject, w.Latest)
		}
	}
}
