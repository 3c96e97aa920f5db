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

// reviveNeeds gives the optional needs that have slept, where nothing else explains the workload. A client may
// outlast its dependency for hours of a quiet night, and fall at the first request.
func (c *chart) reviveNeeds(required []model.Need) []model.Need {
	explains := func(n model.Need) bool {
		return n.State == model.Down || (!n.Fell.IsZero() && c.outlasted(n.Dependency))
	}
	slept := func(n model.Need) bool { return c.slept(n.Dependency) }
	if c.steady > 0 || !slices.ContainsFunc(c.Wiring.Needs, slept) || !c.proven(c.Latest) || slices.ContainsFunc(required, explains) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Wiring.Needs), func(n model.Need) bool {
		return !c.slept(n.Dependency) || c.shelved(n.Dependency) || !c.optional(n)
	})
}

// badBefore is true of an inferred need that has slept since the workload's revision was found bad, which it does not excuse.
func (c *chart) badBefore(n model.Need) bool {
	stored := &c.Record.Status
	bad := stored.Reason == string(model.ReasonBadRelease) && stored.Revision == c.Latest && !c.proven(c.Latest)
	return bad && n.Source == v1alpha1.Inferred && c.slept(n.Dependency)
}

// shelved is true of a Service that may never wake, so that a mere guess at it could hide a failure for good.
func (c *chart) shelved(d model.Dependency) bool {
	return d.Asleep && c.now.Sub(d.Fell) >= policy.LongestNight
}

// owedATry is true if something that the workload may need has woken, and none of its pods has been started since and
// failed. What sleeps on may have nothing to do with it. A wake goes in order, so the rest first have time to follow.
func (c *chart) owedATry() bool {
	var release time.Time
	for _, n := range c.needs {
		if c.justWoke(n.Dependency) {
			return false
		}
		if c.slept(n.Dependency) && c.outlasted(n.Dependency) {
			release = model.Later(release, releaseAt(n.Dependency))
		}
	}
	return !release.IsZero() && !slices.ContainsFunc(c.ailments, func(a ailment) bool {
		return a.pod.Timers.Scheduled.After(release) || (a.inLoop() && a.triedAt().After(release))
	})
}

// guessNeeds gives the Services of its namespace that went to sleep as the workload fell, or slept on as it woke, where no known need explains it.
// Nothing is written at night, so the guess rests on the pods alone: it stands unless one has served on through the sleep.
func (c *chart) guessNeeds(known []model.Need) (guessed []model.Need) {
	candidates := c.ward.sleepers[c.Namespace]
	explains := func(n model.Need) bool {
		return n.State == model.Down || (c.slept(n.Dependency) && c.outlasted(n.Dependency))
	}
	if len(candidates) == 0 || len(c.Pods) == 0 || !c.proven(c.Latest) || slices.ContainsFunc(known, explains) {
		return nil
	}
	stored := &c.Record.Status
	upheld := stored.Cause == v1alpha1.CauseDependency && slices.ContainsFunc(candidates, func(d model.Dependency) bool { return d.Subject == model.SubjectOf(stored.Culprit) })
	for _, d := range candidates {
		overdue := d.State == model.Down && !d.Asleep && !c.justWoke(d)
		switch sleptToo := c.Woke.After(d.Fell.Add(-c.settings.StartWithin)); {
		case !c.slept(d) || overdue || c.shelved(d) || !c.mayHint(&hint{Dependency: d}):
		case !sleptToo && (upheld || c.fellWith(d)):
			guessed = append(guessed, model.Need{Dependency: d, Source: v1alpha1.Timing, Via: "its going to sleep as the workload fell"})
		case sleptToo && c.wokeBefore(d) && (upheld || !c.servedWithout(d)):
			guessed = append(guessed, model.Need{Dependency: d, Source: v1alpha1.Timing, Via: "its sleeping on after the workload woke"})
		}
	}
	return guessed
}

func (c *chart) fellWith(d model.Dependency) bool {
	switch undated := !d.Asleep && !d.Fell.Before(d.Woke); {
	case c.inTrouble() && !c.onset.follows(d.Fell, policy.Together, policy.Together):
		return false
	case !undated && !c.onset.at.IsZero() && d.Fell.Sub(c.onset.at) > policy.Together+c.onset.doubt:
		return false
	default:
		return !c.servedWithout(d)
	}
}

// wokeBefore is true of a Service that was not back in the time that the workload had to start. Any failure in the
// morning looks like that, so the wait for it is short.
func (c *chart) wokeBefore(d model.Dependency) bool {
	if d.Asleep {
		return c.now.Sub(c.Woke) < policy.LieIn
	}
	return d.Woke.Sub(c.Woke) < policy.LieIn && (d.State == model.Down || !d.Since.Before(c.wakingUntil))
}

func (c *chart) servedWithout(d model.Dependency) bool {
	return c.servedUntil().Sub(d.Fell) >= policy.OptionalAfter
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
	for i := range p.Containers {
		if loop := loopOf(&p.Containers[i], c.settings); len(loop) > 0 {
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
