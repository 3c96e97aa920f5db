package diagnose

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// The kubelet restarts a container at once, and then after waits that double. Each restart comes up to 15 s late.
const (
	firstBackOff, longestBackOff = 10 * time.Second, 5 * time.Minute
	usualLateness                = 8 * time.Second
)

// backOffAfter is the kubelet's wait after so many crashes.
func backOffAfter(crashes int) time.Duration {
	if crashes < 2 {
		return 0
	}
	return min(firstBackOff<<min(crashes-2, 8), longestBackOff)
}

// onset is when a trouble began. It is in doubt where a cold start had to work it out from a count of restarts.
type onset struct {
	at    time.Time
	doubt time.Duration
	// relapse is true if a spell of health came before it, though too short a one to be steady.
	relapse bool
}

// follows is true if the onset may have come no more than lag after a time, and no more than lead before it.
func (o onset) follows(t time.Time, lead, lag time.Duration) bool {
	return !o.at.IsZero() && o.at.Sub(t) <= lag+o.doubt && t.Sub(o.at) <= lead+o.doubt
}

func (a ailment) inLoop() bool { return a.symptom == looping || a.symptom == rallying }

// crashes counts those of its loop, as the kubelet does.
func (a ailment) crashes() int {
	n := len(a.loop)
	if n == len(a.container.Timers.Crashes) {
		n += a.container.Timers.Unwatched
	}
	for a.container.BackOff > 0 && a.container.BackOff < longestBackOff && backOffAfter(n) > a.container.BackOff {
		n--
	}
	return n
}

func (a ailment) onset() onset {
	p := a.pod
	if !a.inLoop() {
		return onset{at: p.Timers.Since}
	}
	// With no readiness probe, a pod is Ready for a while at each restart. Only a spell that was longer than the others was health.
	seen := a.loop[min(1, a.container.Timers.Unwatched):]
	shortest := slices.MinFunc(seen, func(a, b model.Crash) int { return cmp.Compare(a.Calm, b.Calm) }).Calm
	for _, crash := range slices.Backward(a.loop[1:]) {
		if crash.Calm > shortest+policy.ProofAfter {
			return onset{at: crash.At, relapse: true}
		}
	}
	if !p.Ready && p.Timers.Since.Before(a.loop[0].At) {
		return onset{at: p.Timers.Since}
	}
	o := onset{at: a.loop[0].At}
	for n := a.crashes() - len(a.loop) + 1; n > 1 && o.at.After(p.Timers.Scheduled); n-- {
		o.at, o.doubt = o.at.Add(-backOffAfter(n)-usualLateness-a.lastRun()), o.doubt+usualLateness
	}
	o.at = model.Later(o.at, p.Timers.Scheduled)
	return o
}

func (a ailment) lastRun() time.Duration {
	return a.container.LastExit.Finished.Sub(a.container.LastExit.Started)
}

// triedAt is when the run began that ended in the loop's latest crash.
func (a ailment) triedAt() time.Time { return a.loop[len(a.loop)-1].At.Add(-a.lastRun()) }

// retryAt is when the kubelet's back-off ends.
func (a ailment) retryAt() time.Time {
	return a.loop[len(a.loop)-1].At.Add(max(a.container.BackOff, backOffAfter(a.crashes())))
}

// atRunTime is true of the causes of a pod that was set up well, and then failed. One trouble may pass from one of them to another.
func atRunTime(cause v1alpha1.Cause) bool {
	return slices.Contains([]v1alpha1.Cause{v1alpha1.CauseDependency, v1alpha1.CauseNode, v1alpha1.CausePod, v1alpha1.CauseUnknown}, cause)
}

// findOnset prefers the record, which outlasts the pods that fell first, unless those have been well since.
func (c *chart) findOnset() (first onset) {
	if open := journal.OpenAttempts(c.Record.Journal); len(open) > 0 {
		first.at = open[0].Time
	}
	for _, a := range c.ailments {
		if o := a.onset(); a.ran() && (first.at.IsZero() || o.at.Before(first.at)) {
			first = o
		}
	}
	if stored := &c.Record.Status; !stored.Since.IsZero() && atRunTime(stored.Cause) && !first.relapse {
		return onset{at: stored.Since.Time}
	}
	return first
}

// since is the onset that the status keeps.
func (c *chart) since(f *model.Finding) time.Time {
	switch stored := &c.Record.Status; {
	case f == nil && (c.settled() || c.drowsy()):
		return time.Time{}
	case f == nil || (f.Cause == stored.Cause && !stored.Since.IsZero() && !c.onset.relapse):
		return stored.Since.Time
	case atRunTime(f.Cause) && !c.onset.at.IsZero():
		return c.onset.at
	case len(c.ailments) > 0:
		return c.ailments[0].onset().at
	default:
		return c.now
	}
}
