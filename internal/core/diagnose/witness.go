package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// witnesses are the failures that speak against a node: of workloads that are steady elsewhere, or have no pod elsewhere.
// The pods of one that has them all here may share a fault of its own, so they speak once.
func (h *host) witnesses(counts func(failure) bool) (witnesses []failure) {
	for _, f := range h.failures {
		spoken := slices.ContainsFunc(witnesses, func(w failure) bool { return w.of == f.of })
		if counts(f) && (f.of.steadyBeyond(h.Name) || (!spoken && f.of.podsOn(h.Name) == len(f.of.Pods))) {
			witnesses = append(witnesses, f)
		}
	}
	return witnesses
}

// burst is true if so many of its pods have crashed at once that there is no need to wait for them to loop.
func (h *host) burst() bool {
	crashed := len(slices.DeleteFunc(slices.Clone(h.failures), func(f failure) bool { return !f.crashed }))
	return crashed >= policy.BurstPods && float64(crashed) >= policy.BurstShare*float64(h.Pods)
}

// accusers gives the failures that single the node out, if they do. To count them is not enough: in a wide outage every node has some.
func (h *host) accusers() []failure {
	burst := h.burst()
	witnesses := h.witnesses(func(f failure) bool { return (burst && f.crashed) || f.ripe() })
	if len(unrelated(witnesses)) < 2 {
		return nil
	}
	elsewhere := h.elsewhere()
	onlyHere := unrelated(slices.DeleteFunc(slices.Clone(witnesses), func(w failure) bool {
		return !w.of.steadyBeyond(h.Name) || slices.ContainsFunc(elsewhere, func(f failure) bool { return f.of == w.of })
	}))
	mostlyHere := float64(len(h.failures)) >= policy.WitnessShare*float64(len(h.failures)+len(elsewhere))
	if h.ward.beyondChance(len(witnesses), len(elsewhere), h) || (len(onlyHere) >= policy.Witnesses && mostlyHere) {
		return witnesses
	}
	return nil
}

// elsewhere gives the failures on other nodes, but for those that a blamed node explains.
func (h *host) elsewhere() (failures []failure) {
	for _, other := range h.ward.ailingHosts {
		if other != h && !other.blamed {
			failures = append(failures, other.failures...)
		}
	}
	return failures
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
		witnesses[h] = h.witnesses(func(f failure) bool { return f.ripe() && f.of.steadyBeyond(h.Name) })
		switch {
		case h.blamed:
		case len(unrelated(witnesses[h])) >= 2 && float64(len(witnesses[h])) >= policy.WideBlast*float64(h.Pods):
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

// mistaken is true once the pods that singled a node out are seen to have been the front of something wider, or to have taken
// their trouble with them: most of their workloads have no steady pod, as many pods have fallen elsewhere, and chance explains the lot.
func (h *host) mistaken() bool {
	accusers := h.patient.Record.Status.Affected
	if len(h.storedBlame().Grounds) == 0 || len(h.accusing) > 0 || !slices.Equal(h.grounds, []model.Ground{model.GroundPods}) {
		return false
	}
	elsewhere := h.elsewhere()
	failing := slices.DeleteFunc(slices.Clone(accusers), func(workload v1alpha1.Culprit) bool {
		of := func(f failure) bool { return f.of.Subject == model.SubjectOf(workload) && f.of.steady == 0 }
		return !slices.ContainsFunc(h.failures, of) && !slices.ContainsFunc(elsewhere, of)
	})
	fellows := slices.DeleteFunc(elsewhere, func(f failure) bool { return f.began.Sub(h.state.Cordon.Blame.Time).Abs() > policy.Together })
	return 2*len(failing) > len(accusers) && len(fellows) >= len(accusers) && !h.ward.beyondChance(len(accusers), len(fellows), h)
}
