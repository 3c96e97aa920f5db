package diagnose

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// findNeeds finds those that may explain a failure: those that are down first, the longest down
// foremost, and then the latest to have come up.
func (c *chart) findNeeds() {
	known := slices.DeleteFunc(slices.Clone(c.Wiring.Needs), func(n model.Need) bool { return c.optional(n) || c.badBefore(n) })
	known = append(known, c.reviveNeeds(known)...)
	c.needs, c.guessed = known, c.guessNeeds(known)
	if c.needs = append(c.needs, c.guessed...); c.owedATry() {
		c.needs = slices.DeleteFunc(c.needs, func(n model.Need) bool { return n.Asleep && n.Source != v1alpha1.Declared })
	}
	slices.SortStableFunc(c.needs, func(a, b model.Need) int {
		switch {
		case a.State == model.Down && b.State == model.Down:
			return a.Since.Compare(b.Since)
		case a.State == model.Down:
			return -1
		case b.State == model.Down:
			return 1
		default:
			return b.Since.Compare(a.Since)
		}
	})
	if c.lacking() {
		c.awaiting = c.awaitWords(c.needs[0].Dependency)
	}
}

// optional is true of an inferred need once one of the workload's pods has stayed Ready through enough of its outage.
func (c *chart) optional(n model.Need) bool {
	if n.Source != v1alpha1.Inferred || n.Fell.IsZero() {
		return false
	}
	stored := &c.Record.Status
	if !n.Fell.After(stored.UpdatedAt.Time) && slices.ContainsFunc(stored.Dependencies, func(d v1alpha1.Dependency) bool {
		return d.Optional && model.SubjectOf(d.Culprit) == n.Subject
	}) {
		return true
	}
	outlived := func(from, until time.Time) bool {
		if n.State == model.Up && n.Since.Before(until) {
			until = n.Since
		}
		return until.Sub(model.Later(from, n.Fell)) >= policy.OptionalAfter
	}
	return slices.ContainsFunc(c.Revisions, func(r model.Revision) bool { return outlived(n.Fell, r.ServedUntil) }) ||
		some(c.Pods, func(p *model.Pod) bool {
			if p.Ready && outlived(p.Timers.Since, c.now) {
				return true
			}
			return p.Timers.BeenReady && !c.onset.at.IsZero() && outlived(p.Timers.Scheduled, c.onset.at.Add(-c.onset.doubt))
		})
}

func (c *chart) lacking() bool { return len(c.needs) > 0 && c.needs[0].State == model.Down }

// news gives the latest return, and the latest change of any kind, of the things that the workload may need.
func (c *chart) news() (returned, changed time.Time) {
	for d := range c.withHint(c.Wiring.Needs, c.guessed) { // one that seemed optional may have been needed after all
		release := releaseAt(d)
		if c.wakeAt(release); c.outlasted(d) && !c.now.Before(release) && !d.Fell.IsZero() {
			returned = model.Later(returned, release)
		}
		if d.State == model.Up {
			changed = model.Later(changed, d.Changed)
		}
	}
	return returned, model.Later(returned, changed)
}

func (c *chart) withHint(needs ...[]model.Need) iter.Seq[model.Dependency] {
	return func(yield func(model.Dependency) bool) {
		for _, some := range needs {
			for i := range some {
				if !yield(some[i].Dependency) {
					return
				}
			}
		}
		if c.hint != nil {
			yield(c.hint.Dependency)
		}
	}
}

// excused is true of an attempt whose replacement had no fair chance.
func (c *chart) excused(attempt model.Entry) bool {
	for d := range c.withHint(c.needs) {
		if !d.Fell.IsZero() && (d.Since.After(attempt.Time) || (d.State == model.Up && attempt.Time.Sub(releaseAt(d)) <= policy.ChangeBuysFor)) {
			return true
		}
	}
	return attempt.Cause == v1alpha1.CauseDependency || attempt.Outage != "" || c.outage != nil || c.waking || c.lacking()
}

// dependencies are the edges as the status shows them. What timing has suggested stays until it suggests something else.
func (c *chart) dependencies() []v1alpha1.Dependency {
	all := slices.Grow([]v1alpha1.Dependency(nil), len(c.Wiring.Needs))
	culprit := model.SubjectOf(c.Record.Status.Culprit)
	if need := c.blamed(); need != nil {
		culprit = need.Subject
	}
	for _, n := range c.Wiring.Needs {
		d := v1alpha1.Dependency{Culprit: n.Stored(), Source: n.Source, Via: n.Via, Optional: c.optional(n)}
		if n.Subject == culprit && n.State == model.Up {
			d.ReturnedAt = model.Second(n.Since)
		}
		all = append(all, d)
	}
	if h := cmp.Or(c.hint, c.rememberedHint()); h != nil {
		all = append(all, h.stored())
	}
	return all
}
