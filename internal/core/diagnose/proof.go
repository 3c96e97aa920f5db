package diagnose

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// weigh looks for proof. That is void once more members have failed since than gave it, and two at least.
func (k *cohort) weigh() {
	k.falseDawn = k.usualFalseDawn()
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
		if k.proved() && slices.ContainsFunc(c.ailments, k.refutedBy) {
			refuters++
		}
	}
	if refuters > max(1, provers) {
		k.firstProof, k.lastProof = time.Time{}, time.Time{}
	}
}

// falseDawn is how long the workload's pods were Ready before their latest crash. With no readiness probe, a slow
// starter is Ready for as long as it takes to find that it cannot connect. An earlier spell may have been true health.
func (c *chart) falseDawn() (longest time.Duration, looping bool) {
	for i := range c.ailments {
		if a := &c.ailments[i]; a.inLoop() {
			longest, looping = max(longest, a.loop[len(a.loop)-1].Calm), true
		}
	}
	return longest, looping
}

// usualFalseDawn is the median, so that one member that dies of something else slows nobody's release.
func (k *cohort) usualFalseDawn() time.Duration {
	dawns := make([]time.Duration, 0, 8)
	for _, c := range k.members {
		if dawn, looping := c.falseDawn(); looping {
			dawns = append(dawns, dawn)
		}
	}
	if slices.Sort(dawns); len(dawns) == 0 {
		return 0
	}
	return dawns[(len(dawns)-1)/2]
}

// falseDawnOf is the spell that a member's pods must outlast. A replacement has no past, so the others' speaks for it.
func (k *cohort) falseDawnOf(c *chart) time.Duration {
	own, _ := c.falseDawn()
	return max(own, k.falseDawn)
}

// misled gives the time of the latest attempt of a release, if it failed.
func (k *cohort) misled() time.Time {
	latest, after := attempt{}, k.began
	for _, c := range k.members {
		for i := range c.Record.Journal {
			if e := &c.Record.Journal[i]; e.Released && e.Time.After(after) {
				latest, after = attempt{e, c}, e.Time
			}
		}
	}
	if latest.Entry == nil || !latest.failed() {
		return time.Time{}
	}
	return latest.Time
}

// proofFrom gives the time at which a pod of a member turned Ready, if it has stayed so for long enough.
func (k *cohort) proofFrom(c *chart, misled time.Time) (proof time.Time) {
	falseDawn := k.falseDawnOf(c)
	for i := range c.Pods {
		p := &c.Pods[i]
		if !p.Ready || !p.Timers.Since.After(model.Later(k.began, c.onset.at)) {
			continue
		}
		// A workload that is steady leaves the cohort, so its proof must come before that.
		most := max(c.settings.SteadyAfter-2*policy.ProofAfter, c.settings.SteadyAfter/2)
		enough := min(falseDawn+policy.ProofAfter, most)
		switch {
		case !misled.IsZero() && p.Timers.Since.After(misled):
			enough = most
		case k.cause == v1alpha1.CauseDependency && p.Probed && falseDawn == 0:
			enough = 0
		}
		c.wakeAt(p.Timers.Since.Add(falseDawn + 2*time.Second)) // when it has landed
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
