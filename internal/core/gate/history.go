package gate

import (
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// latch lets one canary through each time that a dependency returns, and lets pods leave a tainted node.
// A node's own latch keeps it blamed, and so is no reason not to taint it.
func latch(c *Case) model.Verdict {
	reprieved := c.Proposal.Returned.After(c.State.LastRemoval) && c.State.Open == 0 && len(c.Taken) == 0
	if (reprieved || moves(c) || taints(c)) && c.Patient.Record.Unreadable == "" {
		return pass
	}
	return journal.Latch(c.Patient.Record, c.State)
}

func attemptOpen(c *Case) model.Verdict { return AttemptOpen(c.Proposal, c.State, c.Settings) }

// AttemptOpen holds while an attempt is not yet judged. It is shown whether or not another is proposed.
func AttemptOpen(p *model.Proposal, s journal.State, settings policy.Settings) model.Verdict {
	switch {
	case s.Open == 0:
		return pass
	case p.Patient.Kind.Infrastructure():
		return hold(model.ReasonAttemptOpen, "A change of taint is under way.")
	default:
		return holdUntil(p.JudgedBy, model.ReasonAttemptOpen, "A repair is under way. It succeeds if the replacement stays Ready for %s.", model.Span(settings.SteadyAfter))
	}
}

func pace(c *Case) model.Verdict {
	if len(c.Taken) < c.State.Pace {
		return pass
	}
	return hold(model.ReasonPace, "This attempt has its %d. The next may take twice as many if it succeeds.", c.State.Pace)
}

func fruitlessLimit(c *Case) model.Verdict {
	var leaving []model.Ref
	if c.Proposal.Finding.Cause != v1alpha1.CauseDependency {
		leaving = slices.Concat(c.Taken, []model.Ref{c.Action.Target})
	}
	times := c.State.Fruitless(leaving...)
	if len(times) < policy.MaxFruitless {
		return pass
	}
	return holdUntil(times[len(times)-policy.MaxFruitless].Add(policy.Memory), model.ReasonFruitless,
		"%d evictions within an hour have cured nothing for long. Look for what makes its pods fail.", len(times))
}

// backOff spaces out attempts that failed, or changed nothing. A new revision or an override clears
// what it counts, and so buys a retry at once.
func backOff(c *Case) model.Verdict {
	if until := c.setbackEnds(); c.Now.Before(until) {
		return holdUntil(until, model.ReasonBackOff, "The last attempt failed, and nothing has changed since. Suture waits before it tries again.")
	}
	return c.rebuffed(c.State.Rebuff, c.State.Rebuffs)
}

// rebuffed holds for a while after the last of n attempts in a row that changed nothing.
func (c *Case) rebuffed(last journal.Rebuff, n int) model.Verdict {
	switch {
	case last.Outcome == model.Observed && !c.Action.DryRun:
		n = 0 // the mode has changed to Enforce
	case last.Outcome == model.NotDone:
		n-- // once is an accident, such as a restart of Suture
	case last.Outcome == model.RecoveredByItself: // more than once, it is the watch that is behind
		n--
		last.Reason, last.Message = model.ReasonBackOff, "More than once, a pod that seemed sick was Ready when Suture came to it. It waits before it looks again."
	}
	if n > 0 {
		if until := c.retryAt(last.Ended, n); c.Now.Before(until) {
			return model.Verdict{Reason: last.Reason, Message: last.Message, Until: until}
		}
	}
	return pass
}

// setbackEnds is the end of the wait after a replacement that failed. One change in a dependency buys one retry.
func (c *Case) setbackEnds() (until time.Time) {
	changed := c.Proposal.Changed
	if changed.After(c.State.LastRemoval) && c.Now.Sub(changed) <= policy.ChangeBuysFor {
		return until
	}
	if !c.State.Premature.IsZero() {
		until = c.State.Premature.Add(c.Settings.RetryAfter)
	}
	if n := len(c.State.Failures); n > 0 && c.Proposal.Cohort == nil { // a cohort spaces out its own canaries
		until = model.Later(until, c.retryAt(c.State.Failures[n-1], n))
	}
	return until
}

// retryAt is the end of the nth wait in a row. Its jitter comes from a hash, so that every replica finds the same time.
func (c *Case) retryAt(from time.Time, n int) time.Time {
	wait := c.Settings.RetryAfter
	for ; n > 1 && wait < policy.MaxBackOff; n-- {
		wait *= 2
	}
	wait = min(wait, policy.MaxBackOff)
	const steps = 1000
	dice := crc32.ChecksumIEEE(fmt.Append(nil, c.Patient.Subject, from.UnixMilli())) % steps
	return from.Add(wait + wait*policy.JitterPercent/100*time.Duration(dice)/steps)
}
