package gate

import (
	"maps"

	"suture.dev/suture/internal/core/model"
)

// Ledger is what all subjects have in common during one evaluation. It is rebuilt from the journals each time.
type Ledger struct {
	// Workloads counts all workloads, and Unexplained those whose cause is Unknown.
	Workloads, Unexplained int
	// Blamed counts the nodes that are, and HandedOff are those that a remediator has, or is about to.
	Blamed    int
	HandedOff []model.Subject
	// SleepTurns counts the namespaces whose sleepers are being written to.
	SleepTurns int

	cluster    int
	namespaces map[string]int
	subjects   map[model.Subject]int
	shares     map[share]int
	// sites counts, by node, the removals that have passed in this evaluation.
	sites map[string]int

	// started counts the runs that are under way, and made those too that a trigger has made. The cluster's count has no name.
	started, made map[string]int

	fleet model.Fleet
	// tainted counts the nodes, and racks names the racks, that count against their budgets.
	tainted int
	racks   []model.Subject
	// usable is the fleet's, less the nodes that are leaving.
	usable  map[string]int
	leaving map[string]bool
}

// share is a cohort's room for real repairs, or for dry runs: a workload that is only observed takes no canary from one that is healed.
type share struct {
	cohort model.Subject
	dryRun bool
}

// NewLedger starts with nothing in flight.
func NewLedger(workloads int, fleet model.Fleet) *Ledger {
	return &Ledger{
		Workloads: workloads, namespaces: map[string]int{}, subjects: map[model.Subject]int{}, shares: map[share]int{}, sites: map[string]int{},
		started: map[string]int{}, made: map[string]int{}, fleet: fleet, usable: maps.Clone(fleet.Usable), leaving: map[string]bool{},
	}
}

// Charge counts a node or a rack that is tainted, or about to be.
func (l *Ledger) Charge(s model.Subject) {
	if s.Kind == model.KindRack {
		l.racks = append(l.racks, s)
	} else {
		l.tainted++
	}
}

// Leave takes a node that is being tainted from those that are usable.
func (l *Ledger) Leave(h *model.Host) {
	if !h.Usable || l.leaving[h.Name] {
		return
	}
	l.leaving[h.Name] = true
	for _, group := range h.Groups {
		l.usable[group]--
	}
}

// Spend counts replacements that are in flight, or about to be.
func (l *Ledger) Spend(s model.Subject, pods int) {
	if pods == 0 {
		return
	}
	l.cluster += pods
	l.namespaces[s.Namespace] += pods
	l.subjects[s] += pods
}

// Take counts an action that has passed every gate.
func (l *Ledger) Take(a model.Action, cohort *model.Cohort) {
	if cohort != nil {
		l.shares[share{cohort.Key, a.DryRun}]++
	}
	switch {
	case a.DryRun || a.Undo:
	case a.HandsOver():
		l.HandedOff = append(l.HandedOff, a.For)
	case a.Op != model.SetTaint:
		if l.Spend(a.For, 1); a.Site != nil {
			l.sites[a.Site.Name]++
		}
	case !a.Site.Lost || a.For.Kind == model.KindRack:
		l.Leave(a.Site.Host)
		l.Charge(a.For)
	}
}
