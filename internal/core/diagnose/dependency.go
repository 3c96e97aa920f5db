package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// required gives the needs that may explain a failure: those that are down first, the longest down
// foremost, and then the latest to have come up.
func (c *chart) required() []model.Need {
	needs := slices.DeleteFunc(slices.Clone(c.Wiring.Needs), c.optional)
	slices.SortStableFunc(needs, func(a, b model.Need) int {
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
	return needs
}

// optional is true of an inferred need once one of the workload's pods has stayed Ready through enough of its outage.
func (c *chart) optional(n model.Need) bool {
	if n.Source != v1alpha1.Inferred || n.Fell.IsZero() {
		return false
	}
	stored := c.Record.Status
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
		slices.ContainsFunc(c.Pods, func(p model.Pod) bool {
			if p.Ready && outlived(p.Timers.Since, c.now) {
				return true
			}
			return p.Timers.BeenReady && !c.onset.at.IsZero() && outlived(p.Timers.Scheduled, c.onset.at.Add(-c.onset.doubt))
		})
}

func (c *chart) lacking() bool { return len(c.needs) > 0 && c.needs[0].State == model.Down }

// noteWaiters finds the pods that wait in silence for a dependency, as an init container does.
func (c *chart) noteWaiters() {
	for i := range c.Pods {
		a := examine(&c.Pods[i], c.settings, c.now)
		if a.symptom != none || a.pod.Ready || !a.ran() || !c.lacking() {
			continue
		}
		overdue := a.sickAt.Add(c.settings.UnreadyFor - c.settings.StartWithin)
		if c.wakeAt(overdue); !c.now.Before(overdue) {
			a.symptom = neverReady
			c.ailments = append(c.ailments, a)
		}
	}
}

// forWantOfDependency explains a pod that fails while something that it needs is down, or has only just come back.
func forWantOfDependency(c *chart, a ailment) (ailment, bool) {
	if !a.ran() {
		return a, false
	}
	for i := range c.needs {
		a.need = &c.needs[i]
		if a.need.State == model.Down {
			a.hold = model.Verdict{Reason: model.ReasonDependencyDown, Message: fmt.Sprintf(
				"A new pod would fail too, so Suture replaces none until %s is back. %s", c.name(a.need.Subject), lookAt(a.need.Dependency))}
			return a, true
		}
		if recovering, explained := c.afterReturn(a); explained {
			return recovering, true
		}
	}
	return a, false
}

func lookAt(d model.Dependency) string {
	if d.Kind == model.KindAddress {
		return "It probes that address every few seconds."
	}
	if len(d.Backers) > 0 {
		return "See: kubectl describe " + d.Backers[0].Args()
	}
	return "See: kubectl describe " + d.Args()
}

// afterReturn explains a pod that has had no fair try since its need came back.
func (c *chart) afterReturn(a ailment) (ailment, bool) {
	if !c.outlasted(a.need.Dependency) {
		return a, false
	}
	release := a.need.Since.Add(policy.ReturnWait)
	switch {
	case a.inLoop() && a.triedAt().After(release) && !c.mayNotServe(a):
		return a, false
	case !a.inLoop():
		// It runs on, and may reconnect. If it does not, it is sick in its own right.
		if a.sickAt = model.Later(a.sickAt, release.Add(c.patience(a))); a.sick(c.now) {
			return a, false
		}
		c.wakeAt(a.sickAt)
	}
	if c.wakeAt(release); c.now.Before(release) {
		a.hold = model.Verdict{Reason: model.ReasonDependencyDown, Until: release, Message: fmt.Sprintf(
			"Its clients are released once %s has stayed up for %s.", c.name(a.need.Subject), model.Span(policy.ReturnWait))}
	}
	return a, true
}

// outlasted is true if the workload's trouble began before a dependency came back. Where Suture saw the outage, it may
// have begun just after, since a failure takes a moment to show.
func (c *chart) outlasted(d model.Dependency) bool {
	limit := d.Since
	if !d.Fell.IsZero() {
		limit = limit.Add(policy.ReturnWait + policy.ProofAfter)
	}
	return d.State == model.Up && !c.onset.at.IsZero() && c.onset.at.Before(limit)
}

func (c *chart) patience(a ailment) time.Duration {
	if a.symptom == wedged {
		return c.settings.UnreadyFor
	}
	return c.settings.StartWithin
}

// mayNotServe is true while a need's endpoints may have come back before it did, as most databases' do.
// It has as long to serve as a pod has to start, unless another client shows that it does.
func (c *chart) mayNotServe(a ailment) bool {
	stored, until := c.Record.Status, a.need.Since.Add(c.settings.StartWithin)
	cleared := stored.Cause != "" && stored.Cause != v1alpha1.CauseDependency && stored.UpdatedAt.After(a.need.Since.Add(policy.ReturnWait))
	longest := c.Revision(a.pod.Revision).LongestReady
	worked := c.proven(a.pod.Revision) || longest >= policy.ProofAfter || (a.pod.Probed && longest > 0)
	c.wakeAt(until)
	return !a.need.Fell.IsZero() && c.now.Before(until) && worked && !cleared && !c.ward.clients[a.need.Subject].refutedBy(a)
}

func blameDependency(c *chart, a ailment) (model.Subject, string) {
	name := c.name(a.need.Subject)
	switch {
	case c.cycle != nil:
		return a.need.Subject, fmt.Sprintf("The dependency %s is down, and waits in turn for its own client.", name)
	case a.need.State == model.Down:
		return a.need.Subject, fmt.Sprintf("The dependency %s is down: %s.", name, a.need.Words)
	case a.inLoop() && a.triedAt().After(a.need.Since.Add(policy.ReturnWait)):
		return a.need.Subject, fmt.Sprintf("The dependency %s is back, and may not be serving yet.", name)
	default:
		return a.need.Subject, fmt.Sprintf("The dependency %s is back after an outage.", name)
	}
}

// name gives a subject as it is called from the workload's namespace.
func (c *chart) name(s model.Subject) string {
	switch {
	case s.Kind == model.KindAddress:
		return s.Name
	case s.Namespace == c.Namespace:
		return s.Short()
	default:
		return s.String()
	}
}

// blamed is the need that explains the workload's pods, if one does.
func (c *chart) blamed() *model.Need {
	if lead, found := c.lead(); found {
		return lead.ailments[0].need
	}
	return nil
}

// gatherClients makes a cohort of the patients that need each dependency that is up.
func (w *ward) gatherClients() {
	for _, c := range w.charts {
		for _, n := range c.needs {
			if n.State != model.Up || n.Since.IsZero() {
				continue
			}
			if w.clients[n.Subject] == nil {
				w.clients[n.Subject] = &cohort{key: n.Subject, cause: v1alpha1.CauseDependency, now: w.now, began: n.Since}
				w.clients[n.Subject].heed(n.Dependency)
			}
			w.clients[n.Subject].members = append(w.clients[n.Subject].members, c)
		}
	}
	for _, k := range w.clients {
		k.weigh()
	}
}

// news gives the latest return, and the latest change of any kind, of the things that the workload may need.
func (c *chart) news() (returned, changed time.Time) {
	for _, d := range c.mayNeed() {
		release := d.Since.Add(policy.ReturnWait)
		if c.wakeAt(release); c.outlasted(d) && !c.now.Before(release) && (!d.Fell.IsZero() || c.blamed() != nil) {
			returned = model.Later(returned, release)
		}
		if d.State == model.Up {
			changed = model.Later(changed, d.Changed)
		}
	}
	return returned, model.Later(returned, changed)
}

func (c *chart) mayNeed() []model.Dependency {
	var all []model.Dependency
	for _, n := range c.needs {
		all = append(all, n.Dependency)
	}
	if c.hint != nil {
		all = append(all, c.hint.Dependency)
	}
	return all
}

// excused is true of an attempt whose replacement had no fair chance.
func (c *chart) excused(attempt model.Entry) bool {
	turned := func(d model.Dependency) bool {
		return !d.Fell.IsZero() && (d.Fell.After(attempt.Time) || (d.State == model.Up && attempt.Time.Sub(d.Since) <= policy.ChangeBuysFor))
	}
	return attempt.Cause == v1alpha1.CauseDependency || attempt.Outage != "" || c.outage != nil || c.lacking() || slices.ContainsFunc(c.mayNeed(), turned)
}

// dependencies are the edges as the status shows them. What timing has suggested stays until it suggests something else.
func (c *chart) dependencies() []v1alpha1.Dependency {
	var all []v1alpha1.Dependency
	for _, n := range c.Wiring.Needs {
		all = append(all, v1alpha1.Dependency{Culprit: n.Stored(), Source: n.Source, Via: n.Via, Optional: c.optional(n)})
	}
	if h := cmp.Or(c.hint, c.rememberedHint()); h != nil {
		all = append(all, h.stored())
	}
	return all
}
