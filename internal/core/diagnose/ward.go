// Package diagnose is the proposer for workloads. It judges the attempts that are under way, works
// out whose fault a failure is, and proposes the pods that are worth replacing. Whether they may
// be replaced now is for the gates to say.
package diagnose

import (
	"time"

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
}

// Propose says what is wrong with each patient of a Snapshot, in their order, and what would mend it.
// Shared outages that have no record yet come last.
func Propose(s *model.Snapshot, book *policy.Book) []model.Proposal {
	w := &ward{snapshot: s, book: book, now: s.Time, bySubject: map[model.Subject]*chart{}, clients: map[model.Subject]*cohort{}}
	for i := range s.Patients {
		w.admit(&s.Patients[i])
	}
	w.gatherClients()
	// A row sees every workload before the next row sees any, since a cause may span them.
	for _, r := range rows {
		for _, c := range w.charts {
			c.explain(r)
		}
	}
	w.breakCycles()
	outages := w.gatherOutages()
	w.findHints(outages)

	for _, c := range w.charts {
		c.propose()
	}
	// A cohort's pace is read from its members' journals, which are now up to date.
	for _, o := range outages {
		o.propose()
	}
	proposals := make([]model.Proposal, len(w.charts))
	for i, c := range w.charts {
		proposals[i] = c.complete()
	}
	return proposals
}

func (w *ward) admit(p *model.Patient) *chart {
	c := newChart(w, p)
	w.charts, w.bySubject[p.Subject] = append(w.charts, c), c
	return c
}
