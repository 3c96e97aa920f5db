package topology

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
)

// maxCrashes is enough to span the wait on a crash loop, even where the kubelet's back-off is one second.
const maxCrashes = 16

// startTimers sets the timers of a pod seen for the first time. At a cold start its status seeds
// them; after that they start now, since a node's clock may be wrong and transition times get rewritten.
func startTimers(p *model.Pod, now time.Time, warm bool) {
	for i := range p.Containers {
		seedCrashes(&p.Containers[i], p)
	}
	adopt := func(t *time.Time) {
		if !t.IsZero() && (warm || t.After(now)) {
			*t = now
		}
	}
	p.Timers.Reported = p.Timers.Since
	adopt(&p.Timers.Scheduled)
	adopt(&p.Timers.Since)
	for i := range p.Containers {
		timers := &p.Containers[i].Timers
		adopt(&timers.Started)
		adopt(&timers.Since)
		for c := range timers.Crashes {
			adopt(&timers.Crashes[c].At)
		}
	}
}

// seedCrashes infers the last two crashes from a status, which tells of one. The count of restarts
// says only that there was one before, as the last run began. Where the status leaves room for a
// spell of readiness, the pod is taken to have had it.
func seedCrashes(c *model.Container, p *model.Pod) {
	exit := c.LastExit
	if exit == nil {
		return
	}
	readyUntil := func(t time.Time) time.Time {
		if !p.Ready && p.Timers.Since.Before(t) {
			return p.Timers.Since
		}
		return t
	}
	if exit.Run > 1 {
		c.Timers.Crashes = []model.Crash{{At: exit.Started}}
		c.Timers.Unwatched = int(exit.Run) - 2
	}
	calm := max(0, readyUntil(exit.Finished).Sub(exit.Started))
	c.Timers.Crashes = append(c.Timers.Crashes, model.Crash{At: exit.Finished, Calm: calm})
	if c.Running {
		c.Timers.Calm = max(0, p.Timers.Since.Sub(c.Timers.Started))
	}
}

// advanceTimers carries the timers over to a pod's new state, and says whether it turned or crashed.
func advanceTimers(old, p *model.Pod, now time.Time) (turned bool) {
	reported := p.Timers.Since
	p.Timers = old.Timers
	if p.Timers.Scheduled.IsZero() && p.Node != "" {
		p.Timers.Scheduled = now
	}
	// A quick restart may fall between two statuses that both say Ready.
	turned = old.Ready != p.Ready || (p.Ready && restarted(old, p))
	var spell time.Duration
	if turned {
		spell = old.ReadyFor(now)
		// After a gap in the watch, the news is late. The status tells, to a second, how long the spell really was.
		if told := reported.Sub(old.Timers.Reported); !p.Ready && told >= 0 {
			spell = min(spell, told+time.Second)
		}
		p.Timers.Since, p.Timers.Reported = now, reported
		p.Timers.LongestReady = max(p.Timers.LongestReady, spell)
	}
	p.Timers.BeenReady = p.Timers.BeenReady || p.Ready
	for i := range p.Containers {
		c := &p.Containers[i]
		turned = advanceContainer(containerOf(old, c.Name), c, spell, now) || turned
	}
	return turned
}

func advanceContainer(old model.Container, c *model.Container, spell time.Duration, now time.Time) (crashed bool) {
	c.Timers = old.Timers
	c.Timers.Calm = max(c.Timers.Calm, spell)
	if c.Run != old.Run {
		c.Timers.Started, c.Timers.BeenReady = now, false
	}
	if c.Ready != old.Ready {
		c.Timers.Since = now
	}
	c.Timers.BeenReady = c.Timers.BeenReady || c.Ready
	if c.LastExit == nil || (old.LastExit != nil && c.LastExit.Run == old.LastExit.Run) {
		c.LastExit = old.LastExit
		return false
	}
	fresh := []model.Crash{{At: now, Calm: c.Timers.Calm}}
	if missed := c.LastExit.Run > max(old.Run, 1) && (old.LastExit == nil || c.LastExit.Run > old.LastExit.Run+1); missed {
		fresh = append(fresh, model.Crash{At: now, Calm: c.LastExit.Finished.Sub(c.LastExit.Started)})
	}
	crashes := slices.Concat(c.Timers.Crashes, fresh)
	c.Timers.Crashes, c.Timers.Calm = crashes[max(0, len(crashes)-maxCrashes):], 0
	return true
}

func restarted(old, p *model.Pod) bool {
	return slices.ContainsFunc(p.Containers, func(c model.Container) bool { return c.Run > containerOf(old, c.Name).Run })
}

func containerOf(p *model.Pod, name string) model.Container {
	for _, c := range p.Containers {
		if c.Name == name {
			return c
		}
	}
	return model.Container{}
}
