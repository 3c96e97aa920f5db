package report

import (
	"cmp"
	"slices"

	"suture.dev/suture/internal/core/model"
)

// Link is a Service or an address, with the workloads on either side of it. It is many Edges in few bytes.
type Link struct {
	Object
	// State is Up, Down or Asleep, where that is known.
	State   string `json:"state,omitempty"`
	Backers []ID   `json:"backers,omitempty"`
	Clients []ID   `json:"clients"`
}

// Links gathers edges by where they lead.
func Links(edges []Edge) []Link {
	links, places := []Link{}, map[Object]int{}
	for _, e := range edges {
		to := ObjectOf(e.to())
		if _, placed := places[to]; !placed {
			places[to], links = len(links), append(links, Link{Object: to})
		}
		l := &links[places[to]]
		if l.State, l.Clients = cmp.Or(l.State, e.State), append(l.Clients, IDOf(e.from())); l.Backers == nil {
			for _, backer := range e.Backers {
				l.Backers = append(l.Backers, backer.id())
			}
		}
	}
	return links
}

// bearing keeps the edges from a workload in trouble to what is down, or is blamed for it.
func bearing(edges []Edge, findings []Finding) []Edge {
	culprits := map[model.Subject]model.Subject{}
	for _, f := range findings {
		culprits[f.subject()] = f.Culprit.subject()
	}
	return slices.DeleteFunc(edges, func(e Edge) bool {
		culprit, troubled := culprits[e.from()]
		return !troubled || (e.State != string(model.Down) && culprit != e.to())
	})
}

// Around gives the edges from a subject, and those that lead to it or to a Service that it backs.
func (g Graph) Around(subject model.Subject) (from, to []Edge) {
	for _, e := range g.Edges {
		if e.from() == subject {
			from = append(from, e)
		} else if e.to() == subject || slices.Contains(e.Backers, ObjectOf(subject)) {
			to = append(to, e)
		}
	}
	return from, to
}
