package diagnose

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat/combin"

	"suture.dev/suture/internal/core/policy"
)

// witnesses are the failures that speak against a node: of workloads that are steady elsewhere, or have no pod elsewhere.
// The pods of one that has them all here may share a fault of its own, so they speak once.
func (h *host) witnesses(counts func(failure) bool) (witnesses []failure) {
	for _, f := range h.failures {
		if !counts(f) || f.followed || (f.pod.ImageRuns && h.ward.registryFails) {
			continue
		}
		spoken := slices.ContainsFunc(witnesses, func(w failure) bool { return w.of == f.of })
		if f.of.steadyBeyond(h.Name) || (!spoken && f.of.podsOn(h.Name) == len(f.of.Pods)) {
			witnesses = append(witnesses, f)
		}
	}
	return witnesses
}

// burst is true if so many of its pods have crashed at once that there is no need to wait for them to loop.
func (h *host) burst() bool {
	crashed := h.count(func(f *failure) bool { return f.crashed })
	return crashed >= policy.BurstPods && float64(crashed) >= policy.BurstShare*float64(h.Pods)
}

// accusers gives the failures that single the node out, if they do. To count them is not enough: in a wide outage every node has some.
func (h *host) accusers() []failure {
	if len(h.failures) < policy.FewestWitnesses {
		return nil
	}
	burst := h.burst()
	witnesses := h.witnesses(func(f failure) bool { return (burst && f.crashed) || f.ripe() })
	if len(unrelated(witnesses)) < policy.FewestWitnesses {
		return nil
	}
	elsewhere := h.ward.loose
	if !h.wasBlamed {
		elsewhere -= len(h.failures)
	}
	if h.ward.beyondChance(len(witnesses), elsewhere, h) || (h.corroborated(witnesses) && h.hasMostOfTheSick(witnesses)) {
		return witnesses
	}
	return nil
}

// corroborated is true if enough workloads are sick only here, and all but one of them are steady elsewhere: one with all its
// pods here may be in an outage that has reached no one else. That nearly all of the node's pods fail counts as one more.
func (h *host) corroborated(witnesses []failure) bool {
	onlyHere := slices.DeleteFunc(slices.Clone(witnesses), func(w failure) bool {
		return slices.ContainsFunc(w.of.failsOn, func(other *host) bool { return other != h && !other.wasBlamed })
	})
	all := len(unrelated(onlyHere))
	firm := len(unrelated(slices.DeleteFunc(onlyHere, func(w failure) bool { return !w.of.steadyBeyond(h.Name) })))
	if h.swept() {
		all, firm = all+1, firm+1
	}
	return max(all, firm) >= policy.Witnesses && firm >= policy.Witnesses-1
}

// hasMostOfTheSick leaves out the pods elsewhere that were failing long before any here, as a large cluster always has some.
func (h *host) hasMostOfTheSick(witnesses []failure) bool {
	first := slices.MinFunc(witnesses, func(a, b failure) int { return a.began.Compare(b.began) }).began
	sick := len(h.failures)
	for _, other := range h.ward.ailingHosts {
		if other != h && !other.wasBlamed {
			sick += other.count(func(f *failure) bool { return first.Sub(f.began) < policy.DeferFor })
		}
	}
	return float64(len(h.failures)) >= policy.WitnessShare*float64(sick)
}

// swept is true if nearly all of its pods fail, and none of them can have brought another down.
func (h *host) swept() bool {
	n := len(h.failures)
	return n >= policy.Witnesses && float64(n) >= policy.BurstShare*float64(h.Pods) && !slices.ContainsFunc(h.failures, func(f failure) bool {
		return slices.ContainsFunc(h.failures, func(other failure) bool { return f.of.relatedTo(other.of) })
	})
}

func (h *host) count(is func(*failure) bool) (n int) {
	for i := range h.failures {
		if is(&h.failures[i]) {
			n++
		}
	}
	return n
}

// fellows counts the failures that began at about one time on the other nodes, but for those that are blamed.
func (h *host) fellows(began time.Time) (n int) {
	for _, other := range h.ward.ailingHosts {
		if other != h && !other.wasBlamed && len(other.accusing) == 0 {
			n += other.count(func(f *failure) bool { return f.began.Sub(began).Abs() <= policy.Together })
		}
	}
	return n
}

func unrelated(failures []failure) (workloads []*chart) {
	for _, f := range failures {
		if !slices.ContainsFunc(workloads, func(c *chart) bool { return c == f.of || c.relatedTo(f.of) }) {
			workloads = append(workloads, f.of)
		}
	}
	return workloads
}

// beyondChance is true if luck would seldom put so many of the sick pods on any set of nodes of this size: a hypergeometric
// tail, times the number of such sets.
func (w *ward) beyondChance(here, elsewhere int, hosts ...*host) bool {
	fleet, pods := w.snapshot.Fleet, 0
	for _, h := range hosts {
		pods += h.Pods
	}
	drawn, rest := max(pods, here), max(fleet.Pods-pods, elsewhere)
	ways := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	sick, chance := here+elsewhere, 0.0
	for k := here; k <= min(sick, drawn); k++ {
		chance += math.Exp(ways(drawn, k) + ways(rest, sick-k) - ways(drawn+rest, sick) + ways(fleet.Nodes, len(hosts)))
	}
	return chance < policy.Chance
}

// accuseTogether weighs as one the nodes on which most pods fail while their siblings are steady. Where several small nodes
// break at once, each hides behind the sick pods of the others.
func (w *ward) accuseTogether() {
	var suspects []*host
	witnesses, here, elsewhere := map[*host][]failure{}, 0, 0
	for _, h := range w.ailingHosts {
		if len(h.failures) >= policy.FewestWitnesses {
			witnesses[h] = h.witnesses(func(f failure) bool { return f.ripe() && f.of.steadyBeyond(h.Name) })
		}
		switch {
		case h.wasBlamed:
		case len(unrelated(witnesses[h])) >= policy.FewestWitnesses && float64(len(witnesses[h])) >= policy.WideBlast*float64(h.Pods):
			suspects, here = append(suspects, h), here+len(witnesses[h])
		default:
			elsewhere += len(h.failures)
		}
	}
	if len(suspects) > 1 && w.beyondChance(here, elsewhere, suspects...) {
		for _, h := range suspects {
			h.accusing = witnesses[h]
		}
	}
}
