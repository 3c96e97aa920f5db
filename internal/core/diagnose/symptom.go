package diagnose

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// symptom is the way in which a pod fails.
type symptom int

const (
	none        symptom = iota // Ready, or starting in good time
	looping                    // unready after two crashes with no steady spell between
	rallying                   // as looping, but running for the moment
	neverReady                 // scheduled, and not once Ready
	wedged                     // a running container is unready, and the pod has been Ready
	down                       // a container does not run, and it is for the kubelet to start it
	heldOut                    // its containers are Ready, and a readiness gate or its node keeps it unready
	stranded                   // its node is lost
	unscheduled                // no node takes it
)

// curable is true where a new pod could do better.
func (s symptom) curable() bool {
	return s == looping || s == rallying || s == neverReady || s == wedged || s == stranded
}

// ailment is a pod's symptom, and the time from which it counts as sick.
type ailment struct {
	pod     *model.Pod
	symptom symptom
	// container is nil where none is to blame.
	container *model.Container
	// sickAt is zero where time alone will not make it so.
	sickAt time.Time
	// loop is the crashes of its loop, oldest first.
	loop []model.Crash
	// need is the dependency that explains it.
	need *model.Need
	// host is the blamed node that explains it.
	host *host
	// hold is its cause's word on why a new pod would do no better.
	hold model.Verdict
}

// curable also covers a pod that its blamed node cannot run, if the kubelet is there to stop it.
func (a ailment) curable() bool {
	if a.host == nil || a.host.ward.now.Sub(a.host.Renewed) >= policy.LeaseOverdue {
		return a.symptom.curable()
	}
	return a.symptom.curable() || a.symptom == down || (a.symptom == heldOut && !a.host.Ready)
}

func (a ailment) sick(now time.Time) bool { return !a.sickAt.IsZero() && !now.Before(a.sickAt) }

// ran is true if the pod's own code has run, so that something that it needs may be what stops it.
func (a ailment) ran() bool {
	return a.symptom != heldOut && a.symptom != stranded && some(a.pod.Containers, func(c *model.Container) bool {
		exited := c.LastExit != nil && !c.LastExit.NeverStarted && c.Waiting == ""
		return (!c.Ready || a.symptom == rallying) && (c.Running || exited)
	})
}

func steady(p *model.Pod, s *policy.Settings, now time.Time) bool {
	return p.ReadyFor(now) >= s.SteadyAfter
}

// lapsed is true of a pod that has been Ready and lost it, though it may have it again.
func lapsed(p *model.Pod) bool { return p.Timers.BeenReady && (!p.Ready || p.Timers.LongestReady > 0) }

func examine(p *model.Pod, s *policy.Settings, now time.Time) ailment {
	if steady(p, s, now) {
		return ailment{pod: p}
	}
	if p.Stranded {
		return ailment{pod: p, symptom: stranded, sickAt: p.Timers.Since}
	}
	loop := crashLoop(p, s, now)
	if p.Ready || loop.symptom == looping {
		return loop
	}
	var a ailment
	switch {
	case p.Node == "":
		a = unplaced(p, s)
	case !p.Timers.BeenReady:
		a = starting(p, s, now)
	default:
		a = relapsed(p, s)
	}
	if loop.symptom == rallying && !a.sick(now) {
		return loop
	}
	return a
}

// crashLoop finds a container in a crash loop. One that is running counts only once it has had
// the time that its probes allow: this run may be the one that works.
func crashLoop(p *model.Pod, s *policy.Settings, now time.Time) ailment {
	found := ailment{pod: p}
	for i := range p.Containers {
		c := &p.Containers[i]
		loop := loopOf(c, s)
		switch {
		case len(loop) < 2:
		case c.Ready || (c.Running && !c.Timers.BeenReady && now.Before(timersBegin(c))):
			found = ailment{pod: p, symptom: rallying, container: c, loop: loop}
		case !p.Ready:
			return ailment{pod: p, symptom: looping, container: c, loop: loop, sickAt: loop[1].At}
		}
	}
	return found
}

// loopOf gives a container's latest crashes that have no steady spell between or after them.
func loopOf(c *model.Container, s *policy.Settings) []model.Crash {
	crashes := c.Timers.Crashes
	if len(crashes) == 0 || (c.Init && c.Ready) || c.Timers.Calm >= s.SteadyAfter {
		return nil
	}
	first := len(crashes) - 1
	for first > 0 && crashes[first].Calm < s.SteadyAfter {
		first--
	}
	return crashes[first:]
}

// timersBegin is the end of a container's allowance, which it spends by turning Ready, or its last turn if that is later.
func timersBegin(c *model.Container) time.Time {
	if c.Timers.BeenReady || c.Ready {
		return model.Later(c.Timers.Started, c.Timers.Since)
	}
	return c.Timers.Started.Add(c.Allowance)
}

func unplaced(p *model.Pod, s *policy.Settings) ailment {
	if p.Trouble == "" && p.Obstacle == nil {
		return ailment{pod: p}
	}
	return ailment{pod: p, symptom: unscheduled, sickAt: p.Timers.Since.Add(s.StartWithin)}
}

// starting gives no symptom to a pod that is within its time and has shown no sign of trouble.
func starting(p *model.Pod, s *policy.Settings, now time.Time) ailment {
	a, begin := ailment{pod: p}, p.Timers.Scheduled
	for i := range p.Containers {
		c := &p.Containers[i]
		begin = model.Later(begin, timersBegin(c))
		if !c.Ready && a.symptom == none && (c.Waiting != "" || c.LastExit != nil) {
			a.symptom, a.container = neverReady, c
		}
	}
	if a.sickAt = begin.Add(s.StartWithin); a.sick(now) || p.Obstacle != nil {
		a.symptom = neverReady
	}
	return a
}

func relapsed(p *model.Pod, s *policy.Settings) ailment {
	a := ailment{pod: p, symptom: heldOut, sickAt: p.Timers.Since.Add(s.StartWithin)}
	if i := slices.IndexFunc(p.Containers, func(c model.Container) bool { return !c.Ready && !c.Running }); i >= 0 {
		a.symptom, a.container = down, &p.Containers[i]
	}
	// Containers often wait for one another, so the pod has the time of the slowest.
	begin := p.Timers.Since
	for i := range p.Containers {
		c := &p.Containers[i]
		if c.Running && !c.Ready && !c.Init {
			begin = model.Later(begin, timersBegin(c))
			a.symptom, a.container, a.sickAt = wedged, c, begin.Add(s.UnreadyFor)
		}
	}
	return a
}
