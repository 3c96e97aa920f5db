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

// obstructedBy is the row of a cause that Kubernetes itself reports, and that no restart cures.
func obstructedBy(cause v1alpha1.Cause) row {
	claim := func(c *chart, a ailment) (ailment, bool) {
		o := a.pod.Obstacle
		if o == nil || o.Cause != cause || !c.stopsEveryPod(a) {
			return a, false
		}
		if a.stuck() {
			// What stops one pod alone may still turn out to spare a sibling that is on its way.
			passing := o.Passing || (o.Local && c.anySibling(a.pod, onItsWay))
			a.sickAt = c.lastingAt(passing, model.Later(a.pod.Timers.Since, a.pod.Timers.Scheduled))
		}
		a.hold = c.advise(o, a.sickAt)
		return a, true
	}
	return row{cause, claim, func(c *chart, a ailment) (model.Subject, string) {
		return cmp.Or(a.pod.Obstacle.Culprit, c.Subject), a.pod.Obstacle.Summary
	}}
}

// stopsEveryPod is false where a pod's obstacle may be its own bad luck, which a later row is to judge.
// A DaemonSet's next pod would have the same node, and so the same luck.
func (c *chart) stopsEveryPod(a ailment) bool {
	o := a.pod.Obstacle
	if o.Killed == "" {
		return !o.Local || c.Kind == model.KindDaemonSet || !c.anySibling(a.pod, isReady)
	}
	spared := func(p *model.Pod) bool {
		return p.Node != "" && (p.Obstacle == nil || p.Obstacle.Killed != o.Killed || steady(p, c.settings, c.now))
	}
	return a.inLoop() && a.container.Name == o.Killed && !c.anySibling(a.pod, spared)
}

func (c *chart) anySibling(p *model.Pod, is func(*model.Pod) bool) bool {
	for i := range c.Pods {
		if sibling := &c.Pods[i]; sibling != p && sibling.Revision == p.Revision && is(sibling) {
			return true
		}
	}
	return false
}

func isReady(p *model.Pod) bool { return p.Ready }

func onItsWay(p *model.Pod) bool { return p.Node != "" && p.Obstacle == nil }

// stuck is true of a pod that the obstacle itself holds up. One that runs or loops is sick by the usual timers.
func (a ailment) stuck() bool {
	waits := func(c model.Container) bool { return !c.Running && !c.Ready }
	return a.symptom == unscheduled || (!a.inLoop() && slices.ContainsFunc(a.pod.Containers, waits))
}

// lastingAt is the time from which an obstacle is not expected to go by itself.
func (c *chart) lastingAt(passing bool, since time.Time) time.Time {
	if passing {
		return since.Add(c.settings.StartWithin)
	}
	return since.Add(policy.ObstacleWait)
}

// advise calls for a person once an obstacle has lasted, and gives the same advice before that.
func (c *chart) advise(o *model.Obstacle, lastingAt time.Time) model.Verdict {
	if lastingAt.IsZero() || c.now.Before(lastingAt) {
		c.wakeAt(lastingAt)
		return model.Verdict{Reason: model.ReasonNotSickYet, Message: "This may yet pass. If it does not: " + o.Advice, Until: lastingAt}
	}
	return model.Verdict{Reason: model.ReasonNoCure, Message: o.Advice}
}

// podless is the finding that rests on no pod: on the workload's own obstacle, or on pods that it lacks.
func (c *chart) podless() (*model.Finding, model.Verdict) {
	o := c.Obstacle
	switch {
	case c.drowsy():
		return nil, model.Verdict{}
	case o == nil:
		return c.missingPods()
	}
	word := c.advise(o, c.lastingAt(o.Passing, o.Since))
	// Until it has lasted, a wait for the scheduler is no trouble, and any other is less than that of a sick pod.
	if word.Reason != model.ReasonNoCure && (o.Awaits == model.AwaitsScheduler || slices.ContainsFunc(c.ailments, func(a ailment) bool { return a.sick(c.now) })) {
		return nil, model.Verdict{}
	}
	return &model.Finding{
		Cause: o.Cause, Culprit: cmp.Or(o.Culprit, c.Subject), Summary: o.Summary, Evidence: slices.Clone(o.Words),
		Sick: word.Reason == model.ReasonNoCure, Step: model.StepNone,
	}, word
}

// missingPods is the finding on a workload whose controller does not create the pods that it lacks, and does not say why.
func (c *chart) missingPods() (*model.Finding, model.Verdict) {
	if len(c.Pods) >= c.Desired || c.ShortSince.IsZero() {
		return nil, model.Verdict{}
	}
	overdue := c.ShortSince.Add(c.settings.StartWithin)
	for i := range c.Pods {
		p := &c.Pods[i]
		if !p.Ready { // a controller that starts pods in order waits for each to turn Ready
			return nil, model.Verdict{}
		}
		overdue = model.Later(overdue, p.Timers.Since.Add(c.settings.StartWithin))
	}
	if c.now.Before(overdue) {
		c.wakeAt(overdue)
		return nil, model.Verdict{}
	}
	return &model.Finding{
		Cause: v1alpha1.CauseUnknown, Culprit: c.Subject, Sick: true, Step: model.StepNone,
		Summary:  fmt.Sprintf("It has %d of the %d pods that it wants.", len(c.Pods), c.Desired),
		Evidence: []string{"Its controller has not created the rest, and has not said why."},
	}, model.Verdict{Reason: model.ReasonNoCure, Message: "There is no pod to replace. See: kubectl describe " + c.Args()}
}
