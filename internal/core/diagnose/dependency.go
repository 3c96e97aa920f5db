package diagnose

import (
	"cmp"
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// noteWaiters finds the pods that wait in silence for a dependency, as an init container does.
func (c *chart) noteWaiters() {
	if !c.lacking() {
		return
	}
	for i := range c.Pods {
		a := examine(&c.Pods[i], c.settings, c.now)
		if a.symptom != none || a.pod.Ready || !a.ran() || c.overlooks(a) {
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
	if c.lacking() {
		a.need, a.hold = &c.needs[0], model.Verdict{Reason: model.ReasonDependencyDown, Message: c.awaiting}
		return a, true
	}
	for i := range c.needs {
		a.need = &c.needs[i]
		if recovering, explained := c.afterReturn(a); explained {
			return recovering, true
		}
	}
	return a, false
}

func (c *chart) awaitWords(d model.Dependency) string {
	return "A new pod would fail too, so Suture replaces none until " + c.name(d.Subject) + " is back. " + lookAt(d)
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

// releaseAt is when a dependency that is up has been so for longer than it was between its own crashes.
func releaseAt(d model.Dependency) time.Time { return d.Since.Add(policy.ReturnWait + d.FalseDawn) }

// afterReturn explains a pod that has had no fair try since its need came back.
func (c *chart) afterReturn(a ailment) (ailment, bool) {
	if !c.outlasted(a.need.Dependency) {
		return a, false
	}
	release := releaseAt(a.need.Dependency)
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
			"Its clients are released once %s has stayed up for %s.", c.name(a.need.Subject), model.Span(release.Sub(a.need.Since)))}
	}
	return a, true
}

// outlasted is true if the workload's trouble began before a dependency came back, or just after, since a failure takes a
// moment to show. Where Suture saw no outage, a rolling update looks the same, so a record of another cause has the last word.
func (c *chart) outlasted(d model.Dependency) bool {
	if d.State != model.Up || c.onset.at.IsZero() {
		return false
	}
	if d.Fell.IsZero() {
		return c.Record.Status.Cause == "" && c.onset.at.Before(d.Since)
	}
	return c.onset.at.Before(releaseAt(d).Add(policy.ProofAfter))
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
	stored, until := &c.Record.Status, a.need.Since.Add(c.settings.StartWithin)
	cleared := stored.Cause != "" && stored.Cause != v1alpha1.CauseDependency && stored.UpdatedAt.After(releaseAt(a.need.Dependency))
	longest := c.Revision(a.pod.Revision).LongestReady
	worked := c.proven(a.pod.Revision) || longest >= policy.ProofAfter || (a.pod.Probed && longest > 0)
	c.wakeAt(until)
	return !a.need.Fell.IsZero() && c.now.Before(until) && worked && !cleared && !c.ward.clients[a.need.Subject].refutedBy(a)
}

func blameDependency(c *chart, a ailment) (model.Subject, string) {
	name := c.name(a.need.Subject)
	switch {
	case c.lull != nil:
		return c.lull.Subject, c.lullSummary()
	case c.cycle != nil:
		return a.need.Subject, fmt.Sprintf("The dependency %s is down, and waits in turn for its own client.", name)
	case a.need.State == model.Down:
		return a.need.Subject, fmt.Sprintf("The dependency %s is down: %s.", name, a.need.Words)
	case a.inLoop() && a.triedAt().After(releaseAt(a.need.Dependency)):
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
		return cmp.Or(c.lull, lead.ailments[0].need)
	}
	return nil
}

// gatherClients makes a cohort of the patients that need each dependency that is up.
func (w *ward) gatherClients() {
	var all []*cohort
	for _, c := range w.charts {
		for i := range c.needs {
			n := &c.needs[i]
			if n.State != model.Up || n.Since.IsZero() {
				continue
			}
			k := w.clients[n.Subject]
			if k == nil {
				k = &cohort{key: n.Subject, cause: v1alpha1.CauseDependency, now: w.now, began: n.Since}
				k.heed(n.Dependency)
				w.clients[n.Subject], all = k, append(all, k)
			}
			k.members = append(k.members, c)
		}
	}
	for _, k := range all {
		k.weigh()
	}
}
