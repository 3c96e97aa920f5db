package diagnose

import (
	"fmt"
	"slices"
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
	// falseDawn is the longest that a member's pod was Ready before its latest crash.
	falseDawn time.Duration
	paced     *model.Cohort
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

// weigh looks for proof. That is void once more members have failed since than gave it, and two at least.
func (k *cohort) weigh() {
	k.falseDawn = k.findFalseDawn()
	misled, provers, refuters := k.misled(), 0, 0
	for _, c := range k.members {
		proof := k.proofFrom(c, misled)
		if proof.IsZero() {
			continue
		}
		if provers++; provers == 1 || proof.Before(k.firstProof) {
			k.firstProof = proof
		}
		k.lastProof = model.Later(k.lastProof, proof)
	}
	for _, c := range k.members {
		if slices.ContainsFunc(c.ailments, k.refutedBy) {
			refuters++
		}
	}
	if refuters > max(1, provers) {
		k.firstProof, k.lastProof = time.Time{}, time.Time{}
	}
}

// findFalseDawn matters where there is no readiness probe: a slow starter is Ready for as long as it takes to find that it cannot connect.
func (k *cohort) findFalseDawn() (longest time.Duration) {
	for _, c := range k.members {
		for _, a := range c.ailments {
			if a.inLoop() { // an earlier spell may have been true health, between two outages
				longest = max(longest, a.loop[len(a.loop)-1].Calm)
			}
		}
	}
	return longest
}

// misled gives the time of the latest attempt of a release, if it failed.
func (k *cohort) misled() time.Time {
	var latest attempt
	for _, c := range k.members {
		for _, e := range c.Record.Journal {
			if e.Released && e.Time.After(model.Later(k.began, latest.Time)) {
				latest = attempt{e, c}
			}
		}
	}
	if !latest.failed() {
		return time.Time{}
	}
	return latest.Time
}

// proofFrom gives the time at which a pod of a member turned Ready, if it has stayed so for long enough.
func (k *cohort) proofFrom(c *chart, misled time.Time) (proof time.Time) {
	for i := range c.Pods {
		p := &c.Pods[i]
		if !p.Ready || !p.Timers.Since.After(model.Later(k.began, c.onset.at)) {
			continue
		}
		// A workload that is steady leaves the cohort, so its proof must come before that.
		most := max(c.settings.SteadyAfter-2*policy.ProofAfter, c.settings.SteadyAfter/2)
		enough := min(k.falseDawn+policy.ProofAfter, most)
		switch {
		case !misled.IsZero() && p.Timers.Since.After(misled):
			enough = most
		case k.cause == v1alpha1.CauseDependency && p.Probed && k.falseDawn == 0:
			enough = 0
		}
		c.wakeAt(p.Timers.Since.Add(k.falseDawn + 2*time.Second)) // when it has landed
		if c.wakeAt(p.Timers.Since.Add(enough)); p.ReadyFor(k.now) >= enough {
			proof = model.Later(proof, p.Timers.Since)
		}
	}
	return proof
}

// refutedBy is true of a pod that has tried and failed since another proved that it need not.
func (k *cohort) refutedBy(a ailment) bool {
	return k != nil && k.proved() && a.inLoop() && a.triedAt().After(k.lastProof)
}

// spare says why a sick pod is passed over for now, if it is.
func (k *cohort) spare(c *chart, a ailment) model.Verdict {
	until := func(t time.Time, reason model.Reason, message string) model.Verdict {
		return model.Verdict{Reason: reason, Message: fmt.Sprintf(message, a.pod.Name), Until: t}
	}
	if youngest := c.youngest().Add(time.Second); c.state.Open > 0 && k.now.Before(youngest) {
		// Pods' ages are known to the second, and tell one attempt's replacements from the next one's.
		return until(youngest, model.ReasonPace, "Pod %s is next.")
	}
	if a.symptom != looping {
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
