package results

import (
	"fmt"
	"slices"
	"time"
)

// Verdict says whether a target is met.
type Verdict string

// The verdicts. A run that is smaller or shorter than its target names has measured nothing.
const (
	Met         Verdict = "met"
	Missed      Verdict = "missed"
	NotMeasured Verdict = "not measured"
)

// Target is a goal, and how the results stand to it.
type Target struct {
	Measure, Goal string
	// On says what it is measured on.
	On      string
	Figure  string
	Verdict Verdict
}

const (
	realNodes      = "Real nodes"
	simulatedNodes = "Simulated nodes"
)

// longOutage is the least that a dependency must be down for. After much less, the kubelets alone would be in time.
const longOutage = 2 * time.Minute

// Targets judges the results.
func (r Results) Targets() []Target {
	return []Target{
		target("Mean time to recover", "At most a sixth of plain Kubernetes'", realNodes, r.recovery),
		target("Ready after a dependency returns", "At most twice the descheduler's time, with no eviction during the outage", realNodes, r.release),
		target("Evictions that cure nothing", "At most a twentieth of the descheduler's", realNodes, r.fruitless),
		target("Resident memory of a replica, at 4,800 pods", "At most half the descheduler's", simulatedNodes, r.memory),
		target("Growth to ten times that size", "At most 2 KiB for each added pod; start-up and CPU grow no faster than the cluster", simulatedNodes, r.growth),
		target("One evaluation of 150,000 pods, 1% of them sick", "p99 at most 20 ms; the cost follows the sick", "No cluster", r.evaluation),
		target("A settled cluster of 54 nodes", "Under 5% of a core for each replica; no write but Leases", simulatedNodes, r.settled),
		target("A dependency fails and returns under 340 pods", "No 429; all Ready within 60 s", simulatedNodes, r.storm),
	}
}

// target asks judge, which gives no figure if there is nothing to judge by.
func target(measure, goal, on string, judge func() (figure string, met bool)) Target {
	t := Target{Measure: measure, Goal: goal, On: on, Verdict: Missed}
	var met bool
	switch t.Figure, met = judge(); {
	case t.Figure == "":
		t.Verdict = NotMeasured
	case met:
		t.Verdict = Met
	}
	return t
}

// inFull reports whether some faults were tried, with the limit that the targets name.
func (r Results) inFull(faults ...Fault) bool {
	return r.Faults != nil && r.Faults.LimitSeconds == (10*time.Minute).Seconds() && r.Faults.Has(faults...)
}

func (r Results) recovery() (string, bool) {
	if !r.inFull(Curable...) {
		return "", false
	}
	own, plain := r.Faults.MeanRecovery(Suture), r.Faults.MeanRecovery(Plain)
	return fmt.Sprintf("%.0f s, against %.0f s", own, plain), 6*own <= plain
}

func (r Results) release() (string, bool) {
	if !r.inFull(Dependency) || slices.ContainsFunc(r.Faults.Of(Dependency), func(t Trial) bool { return t.Seconds < longOutage.Seconds() }) {
		return "", false
	}
	own, rival := TallyOf(Suture, r.Faults.Of(Dependency)), TallyOf(Descheduler, r.Faults.Of(Dependency))
	return fmt.Sprintf("%.1f s, against %.1f s; %d evictions during the outages, against %d", own.Seconds.Mean, rival.Seconds.Mean, own.Early, rival.Early),
		own.Seconds.Mean <= 2*rival.Seconds.Mean && own.Early == 0
}

func (r Results) fruitless() (string, bool) {
	if !r.inFull(slices.Concat(Curable, Hopeless)...) || slices.ContainsFunc(r.Faults.Of(Hopeless...), func(t Trial) bool { return t.Seconds < time.Hour.Seconds() }) {
		return "", false
	}
	own, rival := TallyOf(Suture, r.Faults.Trials).Fruitless, TallyOf(Descheduler, r.Faults.Trials).Fruitless
	return fmt.Sprintf("%d, against %d", own, rival), 20*own <= rival
}

func (r Results) memory() (string, bool) {
	if r.Fleet == nil {
		return "", false
	}
	own, rival := r.Fleet.ResidentMiB(), r.Fleet.Descheduler.ResidentMiB.Mean
	return fmt.Sprintf("%.0f MiB, against %.0f MiB", own, rival), 2*own <= rival
}

func (r Results) growth() (string, bool) {
	g := r.Growth.GrowthFrom(r.Fleet)
	if g == nil || r.Growth.Size != FleetSize.Times(10) {
		return "", false
	}
	return fmt.Sprintf("%.1f KiB a pod; %.1f times the start-up, and %.1f times the CPU", g.KiBPerPod, g.Start, g.CPU),
		g.KiBPerPod <= 2 && g.Start <= g.Cluster && g.CPU <= g.Cluster
}

// evaluation takes the cost to follow the sick if ten times the pods, with as many sick, cost at most twice as much.
func (r Results) evaluation() (string, bool) {
	if r.Evaluation == nil {
		return "", false
	}
	large, small := r.Evaluation.find(150_000, 1500), r.Evaluation.find(15_000, 1500)
	if large == nil || small == nil {
		return "", false
	}
	p99, withFewer := SpreadOf(large.P99).Mean, SpreadOf(small.P99).Mean
	return fmt.Sprintf("%.1f ms; %.1f ms with as many sick among a tenth of the pods", p99, withFewer), p99 <= 20 && p99 <= 2*withFewer
}

// settled needs a minute at least, as that is how often a healthy node is scraped.
func (r Results) settled() (string, bool) {
	if r.Fleet == nil || r.Fleet.RestSeconds < time.Minute.Seconds() {
		return "", false
	}
	cpu, writes := r.Fleet.CPUPercent(), r.Fleet.Writes.BeyondLeases()
	return fmt.Sprintf("%.1f%% for the busiest; %d other writes", cpu, writes), cpu < 5 && writes == 0
}

func (r Results) storm() (string, bool) {
	const within = 60
	if r.Storm == nil || len(r.Storm.Trials) == 0 {
		return "", false
	}
	throttled, writes, slowest, healed := 0, 0, 0.0, true
	for _, t := range r.Storm.Trials {
		if t.OutageSeconds < longOutage.Seconds() || !t.Outcome.Healed && t.Outcome.Seconds < within {
			return "", false
		}
		throttled, writes = throttled+t.Throttled, max(writes, t.Writes.BeyondLeases())
		slowest, healed = max(slowest, t.Outcome.Seconds), healed && t.Outcome.Healed
	}
	ready := "all Ready"
	if !healed {
		ready = "not all Ready"
	}
	return fmt.Sprintf("%d calls got 429; %s within %.1f s; up to %d writes besides Leases", throttled, ready, slowest, writes),
		throttled == 0 && healed && slowest <= within
}
