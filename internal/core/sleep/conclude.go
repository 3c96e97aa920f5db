package sleep

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Conclusion is a dormitory's decision, with what is to be asked for the next.
type Conclusion struct {
	model.SleepDecision
	Inquiries []model.Inquiry
	// Next is the earliest time at which a turn comes or a wait ends.
	Next time.Time
}

// Conclude follows the gates, which have set each wish's Held.
func (p *Proposal) Conclude() Conclusion {
	n := p.night
	c := Conclusion{SleepDecision: model.SleepDecision{Dormitory: p.Dormitory}}
	for _, w := range p.Wishes {
		if c.Next = model.Sooner(n.now, c.Next, w.Held.Until); !w.Held.Holds() {
			c.Moves = append(c.Moves, w.Move)
		}
	}
	for _, b := range n.beds {
		n.noteWish(b)
		if n.overdue(b) {
			c.Overdue++
		}
	}
	for _, s := range n.Sleepers {
		c.Saving = c.Saving.Plus(Spared(s))
	}
	n.noteListings()
	c.Overdue += n.overdueKinds()
	// What is being waited for may change all of it, and a sick control plane is spared every write but a wake.
	writes := !n.awaiting && !n.Errand.Running && n.snapshot.ControlPlane.Sick == ""
	for _, w := range n.schedules {
		n.closeFiring(w)
		standing := n.standing(w)
		standing.Changed = writes && !equality.Semantic.DeepEqual(standing.Status, w.Status)
		c.Standings = append(c.Standings, standing)
		c.Next = model.Sooner(n.now, c.Next, w.due.Next.At)
	}
	record, needed := n.record()
	switch stored := n.Record; {
	case !writes || !n.readable() || n.now.Before(n.Tries[n.Subject].At.Add(firstRetry)):
	case !needed:
		c.RemoveRecord = stored.Version != ""
	case !equality.Semantic.DeepEqual(record, stored.Spec):
		about := model.Ref{Subject: n.Subject, APIVersion: v1alpha1.GroupVersion.String(), UID: stored.UID}
		c.Record, c.News = &record, n.strays.news(about, stored.Spec.Notes)
	}
	c.Inquiries = n.inquiries(slices.ContainsFunc(record.Kinds, func(k v1alpha1.PatchedKind) bool { return !k.IdleSince.IsZero() }))
	return c
}

// noteWish says why a wish has not come true, unless it is just about to.
func (n *night) noteWish(b *bed) {
	w := b.wish
	if w == nil {
		return
	}
	switch r := n.remarksOn(b); {
	case w.failure.Holds() && (w.failure.Reason.NeedsPerson() || w.tries >= policy.MaxNotDone):
		r.stall(b.Short(), w.failure.Reason, w.failure.Message)
	case w.failure.Holds():
		r.add(passing, b.Short(), w.failure.Reason, w.failure.Message)
	case w.Held.Reason == model.ReasonAwaitingNeed:
		r.add(passing, b.Short(), w.Held.Reason, w.Held.Message)
	case w.Held.Reason == model.ReasonProtected:
		r.warn("", w.Held.Reason, w.Held.Message)
	case w.Held.Reason.NeedsPerson():
		r.stall("", w.Held.Reason, w.Held.Message)
	case w.Held.Reason == model.ReasonPaused, w.Held.Reason == model.ReasonMaintenance:
		r.add(passing, "", w.Held.Reason, w.Held.Message)
	}
}

func (n *night) overdue(b *bed) bool {
	switch {
	case b.wish != nil:
		return b.wish.Way == model.ToWake && b.wish.failure.Holds()
	case b.Unreadable != "", b.bereft:
		return !slices.ContainsFunc(b.schedules, (*schedule).sleeping)
	default:
		return b.Saved != nil && !b.held()
	}
}

// overdueKinds counts one for each kind that was asleep, should be awake, and cannot be listed. A watched kind's objects count for themselves.
func (n *night) overdueKinds() (count int) {
	for _, k := range n.Record.Spec.Kinds {
		_, watched := builtIns[kindOf(k.Target)]
		l, asked := n.listings[k.Target]
		held := slices.ContainsFunc(n.schedules, func(w *schedule) bool { return w.sleeping() && w.patches[k.Target] != builtIn })
		if asked && !l.Listed && !watched && !held && k.IdleSince.IsZero() {
			count++
		}
	}
	return count
}
