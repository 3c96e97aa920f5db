package diagnose

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// failure is a pod that fails with no cause ahead of Node to explain it.
type failure struct {
	ailment
	of    *chart
	began time.Time
	// countsAt is when it becomes evidence against its node. It is zero where time alone will not make it so.
	countsAt time.Time
	// crashed is true of one that has just crashed, though it may be Ready again.
	crashed bool
	// followed is true of one that took the place of a sick pod on another node, and has brought its trouble along.
	followed bool
}

func (f failure) counts() bool { return !f.countsAt.IsZero() && !f.of.now.Before(f.countsAt) }

// ripe is true of one that counts, and that nothing which Suture is about to read could explain.
func (f failure) ripe() bool { return f.counts() && f.of.Wiring.Awaiting == model.Subject{} }

// failures gives the workload's. Jobs fail every day, and are left out.
func (c *chart) failures() (all []failure) {
	if c.Kind == model.KindJob {
		return nil
	}
	for _, g := range c.groups {
		for _, a := range g.ailments {
			unexplained := g.cause == v1alpha1.CausePod || g.cause == v1alpha1.CauseUnknown
			if (unexplained || (a.pod.ImageRuns && c.proven(a.pod.Revision))) && (!a.pod.Ready || c.justCrashed(a.pod)) {
				all = append(all, failure{a, c, a.onset().at, c.sharedAt(a), c.justCrashed(a.pod), c.followed(a.pod)})
			}
		}
	}
	for i := range c.Pods {
		p := &c.Pods[i]
		ailing := slices.ContainsFunc(c.ailments, func(a ailment) bool { return a.pod == p })
		if !ailing && c.justCrashed(p) && c.proven(p.Revision) && !c.lacking() && !c.drowsy() {
			all = append(all, failure{ailment: ailment{pod: p}, of: c, began: p.Timers.Since, crashed: true})
		}
	}
	return all
}

// followed matters since the scheduler sends every canary to the emptiest node. A move that fails beside steady siblings may
// have met a second bad node, unless it is the registry that fails it.
func (c *chart) followed(p *model.Pod) bool {
	if c.hasBeenSteady(p) {
		return false
	}
	return some(c.Record.Journal, func(e *model.Entry) bool {
		recent := e.Time.Before(p.Timers.Scheduled.Add(time.Second)) && p.Timers.Scheduled.Sub(e.Time) < policy.Memory
		return recent && (e.Cause != v1alpha1.CauseNode || c.steady == 0 || p.ImageRuns) && some(e.Targets, func(t *model.Target) bool {
			return t.Node != p.Node && slices.Contains([]model.Outcome{model.Replacing, model.Failed, model.Premature}, t.Outcome)
		})
	})
}

func (c *chart) justCrashed(p *model.Pod) bool {
	return some(p.Containers, func(container *model.Container) bool {
		crashes := container.Timers.Crashes
		return !container.Init && len(crashes) > 0 && c.now.Sub(crashes[len(crashes)-1].At) <= policy.BurstWindow
	})
}

// sharedAt is when a pod is sick if others on its node fail too, which is sooner than if it fails alone.
func (c *chart) sharedAt(a ailment) time.Time {
	switch o := a.pod.Obstacle; {
	case a.inLoop():
		return model.Later(a.loop[1].At, a.onset().at.Add(policy.SharedWait))
	case a.symptom == wedged:
		return a.sickAt.Add(policy.SharedWait - c.settings.UnreadyFor)
	case a.symptom == neverReady && o != nil && o.Passing:
		return a.pod.Timers.Scheduled.Add(policy.StalledWait)
	case a.symptom == neverReady && o != nil:
		return a.pod.Timers.Scheduled.Add(policy.SharedWait)
	case a.symptom == down || a.symptom == heldOut:
		return a.pod.Timers.Since.Add(policy.StalledWait)
	default:
		return a.sickAt
	}
}

func (c *chart) hasBeenSteady(p *model.Pod) bool {
	return max(p.Timers.LongestReady, p.ReadyFor(c.now)) >= c.settings.SteadyAfter
}

func (c *chart) steadyBeyond(node string) bool {
	return some(c.Pods, func(p *model.Pod) bool { return p.Node != node && !p.Unheard && steady(p, c.settings, c.now) })
}

func (c *chart) podsOn(node string) (n int) {
	for i := range c.Pods {
		if c.Pods[i].Node == node {
			n++
		}
	}
	return n
}

// relatedTo is true if either workload depends on the other.
func (c *chart) relatedTo(other *chart) bool {
	needs := func(client, server *chart) bool {
		return some(client.needs, func(n *model.Need) bool { return slices.Contains(n.Backers, server.Subject) })
	}
	return needs(c, other) || needs(other, c)
}
