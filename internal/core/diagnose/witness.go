package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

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
	witnesses := h.witnesses(func(f failure) bool {
		return (burst && f.crashed) || (f.counts() && f.of.Wiring.Awaiting == model.Subject{})
	})
	if len(unrelated(witnesses)) < 2 {
		return nil
	}
	elsewhere := h.elsewhere()
	onlyHere := unrelated(slices.DeleteFunc(slices.Clone(witnesses), func(w failure) bool {
		return !w.of.steadyBeyond(h.Name) || slices.ContainsFunc(elsewhere, func(f failure) bool { return f.of == w.of })
	}))
	mostlyHere := float64(len(h.failures)) >= policy.WitnessShare*float64(len(h.failures)+len(elsewhere))
	if h.beyondChance(len(witnesses), len(elsewhere)) || (len(onlyHere) >= policy.Witnesses && mostlyHere) {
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

// beyondChance is true if luck would seldom put so many of the sick pods on any one node: a hypergeometric tail, times the number of nodes.
func (h *host) beyondChance(here, elsewhere int) bool {
	fleet := h.ward.snapshot.Fleet
	drawn := max(h.Pods, here)
	rest := max(fleet.Pods-h.Pods, elsewhere)
	ways := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	sick, tail := here+elsewhere, 0.0
	for k := here; k <= min(sick, drawn); k++ {
		tail += math.Exp(ways(drawn, k) + ways(rest, sick-k) - ways(drawn+rest, sick))
	}
	return tail*float64(fleet.Nodes) < policy.Chance
}

// mistaken is true once the pods that singled a node out are seen to have been the front of something wider, or to have taken
// their trouble with them: as many have failed on other nodes at about that time, and chance explains the lot.
func (h *host) mistaken() bool {
	accusers := len(h.patient.Record.Status.Affected)
	if accusers == 0 || len(h.accusing) > 0 || slices.ContainsFunc(h.grounds, func(g model.Ground) bool { return g != model.GroundPods }) {
		return false
	}
	fellows := slices.DeleteFunc(h.elsewhere(), func(f failure) bool { return f.began.Sub(h.state.Cordon.Blame.Time).Abs() > policy.Together })
	return len(fellows) >= accusers && !h.beyondChance(accusers, len(fellows))
}

// blastRadius is the share of the node's pods that fail, without those of one workload, and how many that is.
func (h *host) blastRadius(own *chart) (radius model.Reading, failing int) {
	others, burst := h.Pods, h.burst()
	if own != nil {
		others -= own.podsOn(h.Name)
	}
	for _, f := range h.failures {
		if f.of != own && (f.symptom != none || burst) {
			failing++
		}
	}
	switch told := h.Signals.Readings[model.BlastRadius]; {
	case told.Known:
		return told, max(failing, int(math.Round(told.Value*float64(others))))
	case others <= 0:
		return model.Unknown("the node has no other pods"), 0
	default:
		return model.Known(float64(failing)/float64(others), h.ward.now, "pods"), failing
	}
}
