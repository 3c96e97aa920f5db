package diagnose

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// sleepers gives the Services that sleep has taken down, or has lately given back, by namespace.
func sleepers(fallen []model.Dependency) map[string][]model.Dependency {
	found := map[string][]model.Dependency{}
	for _, d := range fallen {
		if d.Asleep || !d.Woke.IsZero() {
			found[d.Namespace] = append(found[d.Namespace], d)
		}
	}
	return found
}

// guessNeeds gives the Services of its namespace that went to sleep as the workload fell, where no known need explains that.
// Nothing is written at night, so the guess rests on the pods alone: it stands unless one has served on through the sleep.
// Any of them may be the one, so the workload waits for them all.
func (c *chart) guessNeeds(known []model.Need) (guessed []model.Need) {
	candidates := c.ward.sleepers[c.Namespace]
	explains := func(n model.Need) bool {
		return n.State == model.Down || (c.slept(n.Dependency) && c.outlasted(n.Dependency))
	}
	if len(candidates) == 0 || len(c.Pods) == 0 || !c.proven(c.Latest) || slices.ContainsFunc(known, explains) {
		return nil
	}
	stored := c.Record.Status
	upheld := stored.Cause == v1alpha1.CauseDependency && slices.ContainsFunc(candidates, func(d model.Dependency) bool { return d.Subject == model.SubjectOf(stored.Culprit) })
	for _, d := range candidates {
		overdue := d.State == model.Down && !d.Asleep && !c.justWoke(d)
		if c.slept(d) && !overdue && c.mayHint(hint{Dependency: d}) && (upheld || c.fellWith(d)) {
			guessed = append(guessed, model.Need{Dependency: d, Source: v1alpha1.Timing, Via: "its going to sleep as the workload fell"})
		}
	}
	return guessed
}

func (c *chart) fellWith(d model.Dependency) bool {
	switch undated := !d.Asleep && !d.Fell.Before(d.Woke); {
	case c.Woke.After(d.Fell.Add(-c.settings.StartWithin)): // it has slept too
		return false
	case c.inTrouble() && !c.onset.follows(d.Fell, policy.Together, policy.Together):
		return false
	case !undated && !c.onset.at.IsZero() && d.Fell.Sub(c.onset.at) > policy.Together+c.onset.doubt:
		return false
	default:
		return c.servedUntil().Sub(d.Fell) < policy.OptionalAfter
	}
}

// servedUntil is the end of the latest steady spell that any of the workload's pods is known to have had.
func (c *chart) servedUntil() (until time.Time) {
	for _, r := range c.Revisions {
		until = model.Later(until, r.ServedUntil)
	}
	for i := range c.Pods {
		until = model.Later(until, c.steadyUntil(&c.Pods[i]))
	}
	return until
}

func (c *chart) steadyUntil(p *model.Pod) (until time.Time) {
	if steady(p, c.settings, c.now) {
		return c.now
	}
	// With no readiness probe it is Ready between its crashes, and its last turn says nothing of its first.
	flickers := false
	for _, container := range p.Containers {
		if loop := loopOf(container, c.settings); len(loop) > 0 {
			if flickers = flickers || loop[0].At.Before(p.Timers.Since); loop[0].Calm >= c.settings.SteadyAfter {
				until = model.Later(until, loop[0].At)
			}
		}
	}
	if !p.Ready && !flickers && p.Timers.BeenReady && p.Timers.Since.Sub(p.Timers.Scheduled) >= c.settings.SteadyAfter {
		return p.Timers.Since
	}
	return until
}
