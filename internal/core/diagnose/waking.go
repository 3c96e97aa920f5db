package diagnose

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// timeToWake gives the end of the time that a workload has to start after it wakes. That begins anew when a woken Service
// of its namespace comes up in it: the workload may need that one, and by then sit in a long back-off.
func (c *chart) timeToWake() time.Time {
	until := c.Woke.Add(c.settings.StartWithin)
	for range policy.WakingRenewals {
		inTime := until
		for _, d := range c.ward.sleepers[c.Namespace] {
			if d.State == model.Up && d.Since.Before(inTime) && c.slept(d) && !slices.Contains(d.Backers, c.Subject) {
				until = model.Later(until, d.Since.Add(c.settings.StartWithin))
			}
		}
	}
	return until
}

// isWaking is true from a wake until that time is up, or the workload has had all its pods steady. Everything starts
// at once in the morning, often on new nodes, so a crash or a wait says nothing yet.
func (c *chart) isWaking() bool {
	if c.Woke.IsZero() || !c.now.Before(c.wakingUntil) {
		return false
	}
	proved := 0
	for i := range c.Pods {
		if p := &c.Pods[i]; max(p.Timers.LongestReady, p.ReadyFor(c.now)) >= c.settings.SteadyAfter {
			proved++
		}
	}
	if proved >= c.Desired {
		return false
	}
	c.wakeAt(c.wakingUntil)
	return true
}

// afterWaking puts a repair off for a moment as the time to start runs out. All that woke together are judged
// at that instant, so a wider cause has had no chance to show itself.
func (c *chart) afterWaking(due time.Time) time.Time {
	if due.IsZero() || c.now.Before(c.wakingUntil) {
		return due
	}
	return model.Later(due, c.wakingUntil.Add(policy.CrashLoopWait))
}

// drowsy is true of a workload whose pods are not judged, as they are on their way out or in.
func (c *chart) drowsy() bool { return c.Asleep || c.waking }

// overlooks is false of a pod on a lost node, which no amount of time will start.
func (c *chart) overlooks(a ailment) bool { return c.Asleep || (c.waking && a.symptom != stranded) }

func (c *chart) drowsyWord() model.Verdict {
	switch {
	case c.Kind == model.KindService:
		return model.Verdict{Reason: model.ReasonAsleep, Message: "What is behind it is asleep."}
	case c.Asleep:
		return model.Verdict{Reason: model.ReasonAsleep, Message: "It is asleep. See: suture sleep status -n " + c.Namespace}
	default:
		return model.Verdict{Reason: model.ReasonWaking, Until: c.wakingUntil, Message: fmt.Sprintf(
			"It is waking from sleep. Its pods have %s to start, and until they are steady a crash or a wait is no trouble.", model.Span(c.settings.StartWithin))}
	}
}

// sleptSince says why an attempt cannot be judged, if sleep has come between.
func (c *chart) sleptSince(attempt model.Entry) string {
	switch {
	case c.Asleep || c.Woke.After(attempt.Time):
		return "the workload went to sleep"
	case c.lull != nil && c.lull.State == model.Down:
		return c.name(c.lull.Subject) + " went to sleep"
	default:
		return ""
	}
}

// sleepsItOff ends an incident that sleep has cut short. What is still wrong in the morning is a new one.
func (c *chart) sleepsItOff(e model.Entry) model.Entry {
	e.Outcome, e.Reason, e.Message = model.Superseded, model.ReasonAsleep, "The workload has gone to sleep, and is judged afresh once it has woken."
	switch {
	case c.Kind == model.KindService:
		e.Message = "What is behind the Service has gone to sleep."
	case c.lull != nil:
		e.Reason, e.Message = model.ReasonDependencyAsleep, c.lullSummary()+" The workload is judged afresh once that is back."
	}
	return e
}
