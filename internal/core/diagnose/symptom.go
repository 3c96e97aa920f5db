package diagnose

import (
	"cmp"
	"fmt"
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
	unscheduled                // no node takes it
)

// curable is true where a new pod could do better.
func (s symptom) curable() bool {
	return s == looping || s == rallying || s == neverReady || s == wedged
}

// ailment is a pod's symptom, and the time from which it counts as sick.
type ailment struct {
	pod       *model.Pod
	symptom   symptom
	container model.Container
	// sickAt is zero where time alone will not make it so.
	sickAt time.Time
	// hold is its cause's word on why a new pod would do no better.
	hold model.Verdict
}

func (a ailment) sick(now time.Time) bool { return !a.sickAt.IsZero() && !now.Before(a.sickAt) }

func steady(p *model.Pod, s policy.Settings, now time.Time) bool {
	return p.ReadyFor(now) >= s.SteadyAfter
}

// lapsed is true of a pod that has been Ready and lost it, though it may have it again.
func lapsed(p *model.Pod) bool { return p.Timers.BeenReady && (!p.Ready || p.Timers.LongestReady > 0) }

func examine(p *model.Pod, s policy.Settings, now time.Time) ailment {
	if steady(p, s, now) {
		return ailment{pod: p}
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
func crashLoop(p *model.Pod, s policy.Settings, now time.Time) ailment {
	found := ailment{pod: p}
	for _, c := range p.Containers {
		since, loops := loopingSince(c, s)
		switch {
		case !loops:
		case c.Ready || (c.Running && !c.Timers.BeenReady && now.Before(timersBegin(c))):
			found = ailment{pod: p, symptom: rallying, container: c}
		case !p.Ready:
			return ailment{pod: p, symptom: looping, container: c, sickAt: since}
		}
	}
	return found
}

// loopingSince gives the time of the second crash of an unbroken series.
func loopingSince(c model.Container, s policy.Settings) (since time.Time, loops bool) {
	if (c.Init && c.Ready) || c.Timers.Calm >= s.SteadyAfter {
		return since, false
	}
	crashes := c.Timers.Crashes
	for i := len(crashes) - 1; i > 0 && crashes[i].Calm < s.SteadyAfter; i-- {
		since, loops = crashes[i].At, true
	}
	return since, loops
}

// timersBegin is the end of a container's allowance, which it spends by turning Ready, or its last turn if that is later.
func timersBegin(c model.Container) time.Time {
	if c.Timers.BeenReady || c.Ready {
		return later(c.Timers.Started, c.Timers.Since)
	}
	return c.Timers.Started.Add(c.Allowance)
}

func unplaced(p *model.Pod, s policy.Settings) ailment {
	if p.Trouble == "" && p.Obstacle == nil {
		return ailment{pod: p}
	}
	return ailment{pod: p, symptom: unscheduled, sickAt: p.Timers.Since.Add(s.StartWithin)}
}

// starting gives no symptom to a pod that is within its time and has shown no sign of trouble.
func starting(p *model.Pod, s policy.Settings, now time.Time) ailment {
	a, begin := ailment{pod: p}, p.Timers.Scheduled
	for _, c := range p.Containers {
		begin = later(begin, timersBegin(c))
		if !c.Ready && a.symptom == none && (c.Waiting != "" || c.LastExit != nil) {
			a.symptom, a.container = neverReady, c
		}
	}
	if a.sickAt = begin.Add(s.StartWithin); a.sick(now) || p.Obstacle != nil {
		a.symptom = neverReady
	}
	return a
}

func relapsed(p *model.Pod, s policy.Settings) ailment {
	a := ailment{pod: p, symptom: heldOut, sickAt: p.Timers.Since.Add(s.StartWithin)}
	if i := slices.IndexFunc(p.Containers, func(c model.Container) bool { return !c.Ready && !c.Running }); i >= 0 {
		a.symptom, a.container = down, p.Containers[i]
	}
	// Containers often wait for one another, so the pod has the time of the slowest.
	begin := p.Timers.Since
	for _, c := range p.Containers {
		if c.Running && !c.Ready && !c.Init {
			begin = later(begin, timersBegin(c))
			a.symptom, a.container, a.sickAt = wedged, c, begin.Add(s.UnreadyFor)
		}
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// describe gives the evidence, in Kubernetes' own words where it has any. It holds nothing that
// changes with the mere passing of time, or the status would be written without end.
func (a ailment) describe() []string {
	pod := "pod " + a.pod.Name
	if a.pod.Node != "" {
		pod += " on " + a.pod.Node
	}
	if a.pod.Obstacle == nil || len(a.pod.Obstacle.Words) == 0 {
		return []string{a.describeSymptom(pod)}
	}
	lines := slices.Clone(a.pod.Obstacle.Words)
	lines[0] = pod + ": " + lines[0]
	return lines
}

func (a ailment) describeSymptom(pod string) string {
	c := a.container
	switch a.symptom {
	case looping, rallying:
		return fmt.Sprintf("%s: container %s is in a crash loop; %s", pod, c.Name, lastExit(c))
	case wedged:
		return fmt.Sprintf("%s: container %s is running, and no longer Ready", pod, c.Name)
	case down, neverReady:
		if c.Waiting != "" {
			return fmt.Sprintf("%s: container %s is waiting: %s", pod, c.Name, c.Waiting)
		}
		if c.LastExit != nil {
			return fmt.Sprintf("%s: container %s is not Ready; %s", pod, c.Name, lastExit(c))
		}
	}
	return fmt.Sprintf("%s is not Ready: %s", pod, cmp.Or(a.pod.Trouble, "its node has reported nothing"))
}

func lastExit(c model.Container) string {
	return fmt.Sprintf("it last exited with code %d (%s)", c.LastExit.Code, c.LastExit.Reason)
}
