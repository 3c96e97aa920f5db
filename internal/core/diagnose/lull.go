package diagnose

import (
	"fmt"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// A lull is a workload's wait for a dependency that sleep has taken away. It has a finding, and is no incident.

// findLulls goes round until it finds no more, since a client that waits takes its own Service down.
func (w *ward) findLulls() {
	for found := true; found; {
		found = false
		for _, c := range w.charts {
			if c.lull == nil {
				c.lull = c.findLull()
				found = found || c.lull != nil
			}
		}
	}
}

func (c *chart) findLull() *model.Need {
	blamed := c.blamed()
	if blamed == nil {
		return nil
	}
	if obstructed, _ := c.podless(); obstructed != nil {
		return nil
	}
	if i := slices.IndexFunc(c.needs, func(n model.Need) bool { return c.resting(n.Dependency) }); i >= 0 {
		return &c.needs[i]
	}
	// One that runs on has its time to reconnect. Most do, and should not have an incident each morning.
	if lead, _ := c.lead(); blamed.State == model.Up && c.slept(blamed.Dependency) && !c.inTrouble() && !lead.ailments[0].sick(c.now) {
		return blamed
	}
	return nil
}

// resting is true of a dependency that is down for sleep alone. One that is waking may come and go, so it does not end
// the incident that its first return began.
func (c *chart) resting(d model.Dependency) bool {
	if d.Asleep || d.State != model.Down {
		return d.Asleep
	}
	resting := c.justWoke(d) && !c.inTrouble() // a backer with all its pods is no patient, and its endpoints are about to follow
	for _, subject := range d.Backers {
		switch backer := c.ward.bySubject[subject]; {
		case backer == nil || backer.Desired == 0:
		case backer.lull != nil || (backer.waking && !c.inTrouble()):
			resting = true
		default:
			return false
		}
	}
	return resting
}

func (c *chart) justWoke(d model.Dependency) bool {
	return !d.Woke.IsZero() && c.now.Before(d.Woke.Add(c.settings.StartWithin))
}

// slept is true if a dependency's latest outage is, or was, its sleep. A cold start in the morning dates that from the wake.
func (c *chart) slept(d model.Dependency) bool {
	return d.Asleep || (!d.Woke.IsZero() && !d.Fell.IsZero() && d.Fell.Before(d.Woke.Add(c.settings.StartWithin)))
}

// inTrouble goes by the record as it is stored.
func (c *chart) inTrouble() bool {
	phase := c.Record.Status.Phase
	return c.state.Incident || (phase != "" && phase != v1alpha1.Healthy)
}

// awaitWake turns the finding of a workload in a lull into one that calls for nothing.
func (c *chart) awaitWake(p *model.Proposal) {
	p.Actions, p.Finding.Sick, p.Finding.Step = nil, false, model.StepNone
	p.Standing = model.Verdict{Reason: model.ReasonDependencyAsleep, Message: fmt.Sprintf(
		"That is no outage, so Suture replaces no pod and calls nobody. Once %s is back, pods that sit in back-off are released.", c.name(c.lull.Subject))}
	if c.lull.State == model.Up {
		p.Standing.Message = "It has its time to reconnect."
	} else if c.lull.Asleep {
		p.Standing.Message += " To wake it now: suture sleep wake -n " + c.lull.Namespace + " --for 2h"
	}
	c.wakeAt(c.lull.Woke.Add(c.settings.StartWithin))
}

func (c *chart) lullSummary() string {
	state := "waits in turn for one that is asleep"
	switch d := c.lull.Dependency; {
	case d.Asleep:
		state = "is asleep"
	case d.State == model.Up:
		state = "has just woken"
	case c.slept(d):
		state = "is waking"
	}
	if c.lull.Source == v1alpha1.Timing {
		return fmt.Sprintf("It may need %s, which %s.", c.name(c.lull.Subject), state)
	}
	return fmt.Sprintf("The dependency %s %s.", c.name(c.lull.Subject), state)
}
