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
func (h *host) accusers(among *pool) []failure {
	if len(h.failures) < policy.FewestWitnesses {
		return nil
	}
	burst := !among.narrow && h.burst()
	witnesses := h.witnesses(func(f failure) bool { return (burst && f.crashed) || among.hears(f) })
	if len(unrelated(witnesses)) < policy.FewestWitnesses {
		return nil
	}
	elsewhere := among.loose
	if !h.wasBlamed {
		elsewhere -= h.count(among.has)
	}
	if h.ward.beyondChance(len(witnesses), elsewhere, h) || h.corroborated(witnesses, among) {
		return witnesses
	}
	return nil
}

// corroborated is true if the node has most of the pods that have lately turned sick, and enough workloads are sick only here.
// All but one must be steady elsewhere, as one with all its pods here may be in an outage that has reached no one else.
func (h *host) corroborated(witnesses []failure, among *pool) bool {
	latest := slices.MaxFunc(witnesses, func(a, b failure) int { return a.began.Compare(b.began) }).began
	recent := func(f *failure) bool { return among.has(f) && latest.Sub(f.began) < policy.DeferFor } // a large cluster always has some that are not
	var firm, lone []failure
	for _, w := range witnesses {
		switch {
		case !recent(&w) || slices.ContainsFunc(w.of.failsOn, func(other *host) bool { return other != h && !other.wasBlamed }):
		case w.of.steadyBeyond(h.Name):
			firm = append(firm, w)
		default:
			lone = append(lone, w)
		}
	}
	if len(unrelated(firm)) < policy.Witnesses-1 || len(unrelated(append(firm, lone...))) < policy.Witnesses {
		return false
	}
	here, elsewhere := h.count(recent), 0
	for _, other := range h.ward.ailingHosts {
		if other != h && !other.wasBlamed {
			elsewhere += other.count(recent)
		}
	}
	return float64(here) >= policy.WitnessShare*float64(here+elsewhere)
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
func (w *ward) accuseTogether(among *pool) {
	var suspects []*host
	witnesses, here, elsewhere := map[*host][]failure{}, 0, 0
	for _, h := range w.ailingHosts {
		if len(h.failures) >= policy.FewestWitnesses {
			witnesses[h] = h.witnesses(func(f failure) bool { return among.hears(f) && f.of.steadyBeyond(h.Name) })
		}
		switch {
		case h.wasBlamed:
		case len(unrelated(witnesses[h])) >= policy.FewestWitnesses && float64(len(witnesses[h])) >= policy.WideBlast*float64(h.Pods):
			suspects, here = append(suspects, h), here+len(witnesses[h])
		default:
			elsewhere += h.count(among.has)
		}
	}
	if len(suspects) > 1 && w.beyondChance(here, elsewhere, suspects...) {
		for _, h := range suspects {
			h.accuse(witnesses[h])
		}
	}
}
