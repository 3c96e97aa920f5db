package diagnose

import (
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// cohort is workloads that wait for one thing, and so share a canary. Until one of their pods
// proves that the wait is over, canaries go one at a time, ever more seldom. After that the rest are released.
type cohort struct {
	key     model.Subject
	cause   v1alpha1.Cause
	members []*chart
	now     time.Time
	// began is the time from which attempts and proofs count.
	began time.Time
	// signal is the latest sign that a canary may fare better than the last.
	signal time.Time
	// expectant is true while such a sign is yet to come.
	expectant bool

	// firstProof and lastProof are when the pods that prove it turned Ready. They are zero if none does.
	firstProof, lastProof time.Time
	falseDawn             time.Duration
	paced                 *model.Cohort
	// from is set for the workloads that leave a tainted node.
	from *host
}

// heed takes a dependency's return, or a change in it, for a signal.
func (k *cohort) heed(d model.Dependency) {
	k.expectant = d.State == model.Down
	if d.State != model.Up || d.Since.IsZero() {
		return
	}
	for _, signal := range []time.Time{releaseAt(d), d.Changed} {
		if !k.now.Before(signal) {
			k.signal = model.Later(k.signal, signal)
		}
	}
}

func (k *cohort) proved() bool { return !k.lastProof.IsZero() }

// release is the latest reason to think that the wait is over.
func (k *cohort) release() time.Time { return model.Later(k.signal, k.firstProof) }

// spare says why a sick pod is passed over for now, if it is.
func (k *cohort) spare(c *chart, a ailment) model.Verdict {
	until := func(t time.Time, reason model.Reason, message string) model.Verdict {
		return model.Verdict{Reason: reason, Message: fmt.Sprintf(message, a.pod.Name), Until: t}
	}
	if youngest := c.youngest().Add(time.Second); c.state.Open > 0 && k.now.Before(youngest) {
		// Pods' ages are known to the second, and tell one attempt's replacements from the next one's.
		return until(youngest, model.ReasonPace, "Pod %s is next.")
	}
	if a.symptom != looping || k.from != nil {
		return model.Verdict{}
	}
	warm, late := timersBegin(a.container).Add(c.settings.UnreadyFor), a.retryAt().Add(policy.RetryGrace)
	switch {
	case k.refutedBy(a):
		return until(time.Time{}, model.ReasonAwaitingCanary, "Pod %s has failed again since others recovered, so it is not released with them.")
	case a.container.Running && k.now.Before(warm):
		return until(warm, model.ReasonAboutToRetry, "The kubelet has restarted pod %s, and this run may be the one that works.")
	case !a.container.Running && k.now.Before(late) && !a.retryAt().After(k.release().Add(policy.RetryLead)):
		return until(late, model.ReasonAboutToRetry, "The kubelet is about to restart pod %s anyway.")
	default:
		return model.Verdict{}
	}
}

// youngest is when the workload's newest pod was first seen.
func (c *chart) youngest() (seen time.Time) {
	for _, p := range c.Pods {
		seen = model.Later(seen, p.Timers.Scheduled)
	}
	return seen
}
