package diagnose

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

const (
	// endpointLag is how long after its clients a Service may be seen to fall.
	endpointLag = 5 * time.Second
	// clearLead is how far ahead of the others a failing workload must fall to look like their cause.
	clearLead = 2 * time.Second
)

// hint is a dependency that fell just before a workload did. It may prompt a canary, and never holds one.
type hint struct {
	model.Dependency
	// fellAt is the fall in question, though it may have fallen again since.
	fellAt time.Time
	// namespace is the Service's, or that of the workload that declares the address.
	namespace string
}

func (h *hint) stored() v1alpha1.Dependency {
	return v1alpha1.Dependency{Culprit: h.Stored(), Source: v1alpha1.Timing, FellAt: metav1.NewTime(h.fellAt.UTC().Truncate(time.Second))}
}

// findHints looks for what the unexplained workloads may need.
func (w *ward) findHints(outages []*outage) {
	fallen := w.fallen()
	for _, c := range w.charts {
		if c.outage != nil || c.unexplainedNow() {
			c.hint = c.findHint(fallen)
		}
	}
	for _, o := range outages {
		o.adoptHint()
	}
}

// fallen gives the dependencies that went down of late, the earliest first.
func (w *ward) fallen() []hint {
	var fallen []hint
	for _, d := range w.snapshot.Fallen {
		fallen = append(fallen, hint{d, d.Fell, d.Namespace})
	}
	for _, c := range w.charts {
		for _, n := range c.needs { // an address is probed only once its client ails, so that is when it fell
			if n.Kind == model.KindAddress && !n.Fell.IsZero() {
				fallen = append(fallen, hint{n.Dependency, cmp.Or(c.onset.at, n.Fell), c.Namespace})
			}
		}
	}
	slices.SortStableFunc(fallen, func(a, b hint) int { return a.fellAt.Compare(b.fellAt) })
	return fallen
}

func (c *chart) findHint(fallen []hint) *hint {
	if h := c.rememberedHint(); h != nil && c.onset.follows(h.fellAt, 2*policy.Together, 2*policy.Together) {
		if i := slices.IndexFunc(fallen, func(f hint) bool { return f.Subject == h.Subject }); i >= 0 {
			h.Dependency = fallen[i].Dependency
		}
		return h
	}
	// Services whose own workloads fail for no known cause may be fellow victims.
	var fellows []hint
	for _, h := range fallen {
		switch {
		case !c.onset.follows(h.fellAt, endpointLag, policy.Together) || !c.near(h):
		case c.backedBy(h, func(b *chart) bool { return b.blamed() != nil }):
		case c.backedBy(h, (*chart).unexplainedNow):
			fellows = append(fellows, h)
		case c.mayHint(h):
			return &h
		}
	}
	if len(fellows) == 0 || (len(fellows) > 1 && fellows[1].fellAt.Sub(fellows[0].fellAt) < clearLead) {
		return nil
	}
	if !c.mayHint(fellows[0]) || c.backedBy(fellows[0], func(b *chart) bool { return b.onset.at.Sub(c.onset.at) > clearLead }) {
		return nil
	}
	return &fellows[0]
}

// near is true of a dependency close enough for its timing to count. That one Service among
// thousands fell before one workload in another namespace is likely to be chance.
func (c *chart) near(h hint) bool {
	return h.namespace == c.Namespace || (c.outage != nil && c.ward.book.OutageScope != v1alpha1.PerNamespace)
}

func (c *chart) backedBy(h hint, met func(*chart) bool) bool {
	return slices.ContainsFunc(h.Backers, func(s model.Subject) bool { return c.ward.bySubject[s] != nil && met(c.ward.bySubject[s]) })
}

// mayHint is false for the workload's own Service, and for an edge that is known or that a person has ruled out.
func (c *chart) mayHint(h hint) bool {
	known := slices.ContainsFunc(c.Wiring.Needs, func(n model.Need) bool { return n.Subject == h.Subject })
	return !known && !slices.Contains(h.Backers, c.Subject) && !slices.Contains(c.Wiring.Dropped, h.Subject)
}

func (c *chart) rememberedHint() *hint {
	for _, d := range c.Record.Status.Dependencies {
		if h := (hint{Dependency: model.Dependency{Subject: model.SubjectOf(d.Culprit)}, fellAt: d.FellAt.Time}); d.Source == v1alpha1.Timing && c.mayHint(h) {
			return &h
		}
	}
	return nil
}
