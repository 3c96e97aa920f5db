// Package diagnose is the proposer for workloads, nodes and racks. It judges the attempts that are under
// way, works out whose fault a failure is, and proposes the pods that are worth replacing and the nodes
// that are worth tainting. Whether that may be done now is for the gates to say.
package diagnose

import (
	"time"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// ward is all the patients of one Snapshot, for the causes that span them.
type ward struct {
	snapshot *model.Snapshot
	book     *policy.Book
	now      time.Time

	charts    []*chart
	bySubject map[model.Subject]*chart
	// clients has a cohort for each dependency that is up after an outage.
	clients map[model.Subject]*cohort

	// sleepers are the fallen Services that are asleep or have woken, by namespace.
	sleepers map[string][]model.Dependency

	// infrastructure has the patients that are nodes or racks.
	infrastructure     map[model.Subject]*model.Patient
	hostByName, blamed map[string]*host
	// nobody and noHistory stand in for the record of each host that is plain.
	nobody    model.Patient
	noHistory journal.State
	// ailingHosts are those of the hosts that have failures.
	hosts, ailingHosts []*host
	// registryFails is true once a pull has failed for a pod that was moved away from a failing pull.
	registryFails bool
	// showing counts the nodes that show each sign.
	showing map[model.Ground]int
	// unexplained is used again for each chart.
	unexplained []ailment
	// darkNode goes into each Site.
	darkNode string
}

// Proposal comes with its subject's settings, and with what its journal means as it is proposed.
type Proposal struct {
	*model.Proposal
	Settings *policy.Settings
	State    *journal.State
}

// Propose says what is wrong with each patient of a Snapshot, and what would mend it. Workloads come first,
// in their order; then shared outages that have no record yet; then nodes and racks.
func Propose(s *model.Snapshot, book *policy.Book) []Proposal {
	if len(s.Patients)+len(s.Hosts) == 0 {
		return nil
	}
	w := newWard(s, book)
	w.gatherClients()
	for _, c := range w.charts {
		c.explainAnew()
	}
	w.judgeNodes()
	racks := w.judgeRacks()
	w.breakCycles()
	w.findLulls()
	outages := w.gatherOutages()
	w.findHints(outages)

	for _, h := range w.hosts {
		if !h.plain() {
			h.chronicle()
		}
	}
	for _, r := range racks {
		r.chronicle()
	}
	for _, c := range w.charts {
		c.follow()
	}
	// A cohort's pace is read from its members' journals, which are now up to date.
	w.gatherMovers()
	w.darkNode = w.dark()
	for _, c := range w.charts {
		c.propose()
	}
	for _, o := range outages {
		o.propose()
	}
	return w.proposals(racks)
}

func newWard(s *model.Snapshot, book *policy.Book) *ward {
	w := &ward{
		snapshot: s, book: book, now: s.Time, charts: make([]*chart, 0, len(s.Patients)), hosts: make([]*host, 0, len(s.Hosts)),
		bySubject: make(map[model.Subject]*chart, len(s.Patients)), clients: make(map[model.Subject]*cohort, len(s.Patients)),
		infrastructure: map[model.Subject]*model.Patient{}, hostByName: make(map[string]*host, len(s.Hosts)), showing: map[model.Ground]int{},
		blamed: map[string]*host{}, sleepers: sleepers(s.Fallen), noHistory: journal.Read(nil, time.Time{}),
	}
	for i := range s.Patients {
		if p := &s.Patients[i]; p.Kind.Infrastructure() {
			w.infrastructure[p.Subject] = p
		} else {
			w.admit(p)
		}
	}
	return w
}

func (w *ward) proposals(racks []*rack) []Proposal {
	proposals := make([]Proposal, 0, len(w.charts)+len(w.infrastructure))
	for _, c := range w.charts {
		c.complete()
	}
	for _, c := range w.charts { // now that no other workload's proposal rests on its stored state
		if !c.proposal.Journal.Equal(c.Record.Journal) {
			c.state = journal.Read(c.proposal.Journal, w.now)
		}
		proposals = append(proposals, Proposal{&c.proposal, c.settings, &c.state})
	}
	for _, h := range w.hosts {
		if h.plain() {
			continue
		}
		if p, worthSaying := h.propose(); worthSaying {
			proposals = append(proposals, h.submit(p))
		}
	}
	for _, r := range racks {
		if p, worthSaying := r.propose(); worthSaying {
			proposals = append(proposals, r.submit(p))
		}
	}
	return proposals
}

func (w *ward) admit(p *model.Patient) *chart {
	c := newChart(w, p)
	w.charts, w.bySubject[p.Subject] = append(w.charts, c), c
	return c
}
