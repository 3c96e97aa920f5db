package diagnose

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// attempt is an entry of a member's journal. A cohort keeps no history but theirs, so one write still precedes each repair.
type attempt struct {
	*model.Entry
	by *chart
}

func (a attempt) has(outcomes ...model.Outcome) bool {
	return some(a.Targets, func(t *model.Target) bool { return !t.DryRun && slices.Contains(outcomes, t.Outcome) })
}

func (a attempt) failed() bool { return a.has(model.Premature, model.Failed) }

// ended is now for one that is still open.
func (a attempt) ended() time.Time {
	if a.Ended.IsZero() {
		return a.by.now
	}
	return a.Ended
}

// attempts gives those that the members have made for the cohort's cause, oldest first.
func (k *cohort) attempts() []attempt {
	var all []attempt
	for _, c := range k.members {
		for e := range journal.Attempts(c.proposal.Journal) {
			if a := (attempt{e, c}); e.Cause == k.cause && (k.from == nil || e.Targets[0].Node == k.from.Name) && k.now.Sub(a.ended()) < policy.Memory {
				all = append(all, a)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b attempt) int { return a.Time.Compare(b.Time) })
	return all
}

// failedCanaries counts attempts that failed side by side as one.
func failedCanaries(attempts []attempt) []attempt {
	var failed []attempt
	for _, a := range attempts {
		if a.failed() && (len(failed) == 0 || !a.Time.Before(failed[len(failed)-1].ended())) {
			failed = append(failed, a)
		}
	}
	return failed
}

func since(attempts []attempt, t time.Time) []attempt {
	first, _ := slices.BinarySearchFunc(attempts, t.Truncate(time.Millisecond), func(a attempt, t time.Time) int { return a.Time.Compare(t) })
	return attempts[first:]
}

// pace says how many of the cohort's pods may go now. It is asked once the members' journals are up to date.
func (k *cohort) pace() *model.Cohort {
	if k.paced != nil {
		return k.paced
	}
	attempts := k.attempts()
	k.paced = &model.Cohort{Key: k.key, Wait: model.Verdict{Reason: model.ReasonAwaitingCanary}}
	switch {
	case k.from != nil:
		k.paced = k.movePace(attempts)
	case k.proved():
		k.paced.Room, k.paced.Released = k.releaseRoom(attempts), true
		k.paced.Wait = model.Verdict{Reason: model.ReasonPace, Message: "The wait is over, and pods are being replaced in turn: two more for each that turns Ready."}
	default:
		k.paced.Room, k.paced.Wait = k.canaryRoom(attempts)
	}
	for _, c := range k.members {
		k.paced.Room -= max(0, c.Errand.Pods-c.state.Intended)
	}
	k.paced.DryRoom = k.paced.Room
	for _, a := range attempts {
		if a.Outcome == model.Observed && k.now.Sub(a.Ended) < a.by.settings.RetryAfter {
			k.paced.DryRoom--
		}
	}
	return k.paced
}

// releaseRoom allows one in flight, and one more for each replacement that has turned Ready since the last failure.
func (k *cohort) releaseRoom(attempts []attempt) int {
	allowed, inFlight := 1, 0
	for _, a := range since(attempts, k.began) {
		for _, t := range a.Targets {
			switch open := t.UnderWay(); {
			case t.Outcome == model.Succeeded || (open && k.landed(a.by, t)):
				allowed++
			case k.from != nil && t.Replacement == nil && a.by.unplaced(): // that says nothing of the other workloads' pods
			case open && !a.Time.Before(k.firstProof.Truncate(time.Millisecond)): // a canary from before may hang for minutes
				inFlight++
			}
		}
		if a.failed() {
			allowed = 1
		}
	}
	return min(allowed, policy.MaxPace) - inFlight
}

// landed is true once a replacement has been Ready for longer than pods like it were between crashes.
func (k *cohort) landed(c *chart, t model.Target) bool {
	if t.Replacement == nil {
		return false
	}
	p := c.Pod(t.Replacement.UID)
	if p == nil || !p.Ready {
		return false
	}
	falseDawn := k.falseDawnOf(c)
	return falseDawn == 0 || p.ReadyFor(k.now) > falseDawn+time.Second
}

func (k *cohort) canaryRoom(attempts []attempt) (int, model.Verdict) {
	wait := model.Verdict{Reason: model.ReasonAwaitingCanary, Message: "One canary goes first. The rest follow once a pod has stayed Ready."}
	if slices.ContainsFunc(since(attempts, model.Later(k.began, k.signal)), func(a attempt) bool { return a.has(model.Intended, model.Replacing) }) {
		return 0, wait
	}
	if due := k.canaryDue(attempts); k.now.Before(due) {
		wait.Until = due
		wait.Message = fmt.Sprintf("The last canary failed. Suture waits before the next, and tries at most %d an hour. The rest follow once a pod has stayed Ready.", policy.MaxCanaries)
		return 0, wait
	}
	return 1, wait
}

// canaryDue doubles the wait with each failure. A signal buys a canary at once, so the last of an hour's is kept for one that is expected.
func (k *cohort) canaryDue(attempts []attempt) (due time.Time) {
	limit := policy.MaxCanaries
	if failed := failedCanaries(since(attempts, k.began)); len(failed) > 0 && k.signal.Before(failed[len(failed)-1].Time.Add(time.Millisecond)) {
		last := failed[len(failed)-1]
		interval := last.by.settings.RetryAfter << min(len(failed)-1, policy.MaxCanaries)
		if k.now.Sub(k.began) > policy.Memory { // the first failures are forgotten by now
			interval = policy.MaxBackOff
		}
		due = last.ended().Add(min(interval, policy.MaxBackOff))
	}
	if k.expectant {
		limit--
	}
	if failed := failedCanaries(attempts); len(failed) >= limit {
		due = model.Later(due, failed[len(failed)-limit].ended().Add(policy.Memory))
	}
	return due
}
