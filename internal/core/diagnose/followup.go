package diagnose

import (
	"fmt"
	"slices"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// followUp brings the journal up to date with what has happened since it was written.
func (c *chart) followUp(settled bool) model.Journal {
	j := c.Record.Journal
	if c.Record.Unreadable != "" {
		return j
	}
	for _, attempt := range journal.OpenAttempts(j) {
		if judged := c.judge(attempt, j); !slices.EqualFunc(judged.Targets, attempt.Targets, sameTarget) {
			j = journal.Amend(j, judged, c.now)
		}
	}
	s := c.state
	if !j.Equal(c.Record.Journal) {
		s = journal.Read(j, c.now)
	}
	note := func(e model.Entry) {
		e.Revision = c.Latest
		j = journal.Append(j, e, c.now)
		s = journal.Read(j, c.now)
	}
	if c.Latest != "" && s.Revision != "" && c.Latest != s.Revision && (s.Incident || s.Latched || len(s.Failures) > 0) {
		note(c.newRevision(s))
	}
	if !s.Latched && (s.TrialFailed || len(s.Failures) >= c.settings.FailuresToLatch) {
		note(c.latch(s))
	}
	if c.Record.Override {
		note(c.override(s))
	}
	if settled && s.Incident && s.Open == 0 {
		note(c.resolution(s))
	}
	return j
}

func sameTarget(a, b model.Target) bool {
	if a.Replacement != nil && b.Replacement != nil && *a.Replacement == *b.Replacement {
		a.Replacement = b.Replacement
	}
	return a == b
}

func (c *chart) newRevision(s journal.State) model.Entry {
	return model.Entry{
		Action: model.StepNewRevision, Outcome: model.Reset, Reason: model.ReasonNewRevision,
		Message: fmt.Sprintf("Revision %s follows %s, and starts with a clean slate.", c.Latest, s.Revision),
	}
}

func (c *chart) latch(s journal.State) model.Entry {
	why := fmt.Sprintf("%d attempts in a row have failed", len(s.Failures))
	switch {
	case s.TrialFailed:
		why = "The attempt that the override allowed has failed"
	case len(s.Failures) == 1:
		why = "An attempt has failed"
	}
	return model.Entry{
		Action: model.StepLatch, Outcome: model.Latched, Reason: model.ReasonLatched, Cause: c.Record.Status.Cause,
		Message: why + ". " + journal.LatchAdvice(c.Subject),
	}
}

func (c *chart) override(s journal.State) model.Entry {
	message := "A person's override clears the count of failures and the back-off."
	if c.Kind == model.KindOutage {
		message = "A person's override buys one canary now."
	} else if s.Latched {
		message = "A person's override ends the latch, and buys one canary."
	}
	return model.Entry{Action: model.StepOverride, Outcome: model.Reset, Reason: model.ReasonOverridden, Message: message}
}

func (c *chart) resolution(s journal.State) model.Entry {
	e := model.Entry{Action: model.StepResolve, Cause: c.Record.Status.Cause}
	switch {
	case c.Kind == model.KindOutage:
		e.Outcome, e.Reason, e.Message = model.Superseded, model.ReasonOutageOver, "The outage is over: too few of its workloads still fail for it to be one."
	case c.Asleep || c.lull != nil || (c.waking && s.RepairedCause == ""):
		e = c.sleepsItOff(e)
	case c.Kind == model.KindService && !c.Gone():
		e.Outcome, e.Reason, e.Message = model.RecoveredByItself, model.ReasonRecovered, "The Service leads to its pods again."
	case c.Gone() || c.Desired == 0:
		e.Outcome, e.Reason, e.Message = model.Superseded, model.ReasonWorkloadGone, "The workload has no pods left to heal."
	case s.RepairedCause != "":
		e.Outcome, e.Reason, e.Message = model.Healed, model.ReasonHealed, "The workload is steady again after its repair."
		e.Cause = s.RepairedCause // the status may by now be about the wait for the replacement
	default:
		e.Outcome, e.Reason, e.Message = model.RecoveredByItself, model.ReasonRecovered, "The workload is steady again, with no repair of Suture's to thank."
	}
	return e
}
