package diagnose

import (
	"cmp"
	"slices"
	"time"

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
	return v1alpha1.Dependency{Culprit: h.Stored(), Source: v1alpha1.Timing, FellAt: model.Second(h.fellAt)}
}

// falls are the dependencies that went down of late, the earliest first.
type falls struct {
	bySubject map[model.Subject]*hint
	// fellows are Services whose own workloads fail for no known cause, and so may be victims too. The others are apart.
	apart, fellows []*hint
}

// findHints looks for what the unexplained workloads may need.
func (w *ward) findHints(outages []*outage) {
	if len(outages) == 0 && !slices.ContainsFunc(w.charts, (*chart).unexplainedNow) {
		return
	}
	fallen := w.fallen()
	f := falls{bySubject: make(map[model.Subject]*hint, len(fallen))}
	for _, h := range fallen {
		switch f.bySubject[h.Subject] = h; {
		case w.backs(h, func(b *chart) bool { return b.blamed() != nil }): // a victim for certain
		case w.backs(h, (*chart).unexplainedNow):
			f.fellows = append(f.fellows, h)
		default:
			f.apart = append(f.apart, h)
		}
	}
	for _, c := range w.charts {
		if c.outage != nil || c.unexplainedNow() {
			c.hint = c.findHint(f)
		}
	}
	for _, o := range outages {
		o.adoptHint()
	}
}

func (w *ward) fallen() []*hint {
	fallen := make([]*hint, 0, len(w.snapshot.Fallen))
	for _, d := range w.snapshot.Fallen {
		fallen = append(fallen, &hint{d, d.Fell, d.Namespace})
	}
	for _, c := range w.charts {
		for i := range c.needs { // an address is probed only once its client ails, so that is when it fell
			if n := &c.needs[i]; n.Kind == model.KindAddress && !n.Fell.IsZero() {
				fallen = append(fallen, &hint{n.Dependency, cmp.Or(c.onset.at, n.Fell), c.Namespace})
			}
		}
	}
	slices.SortStableFunc(fallen, func(a, b *hint) int { return a.fellAt.Compare(b.fellAt) })
	return fallen
}

func (c *chart) findHint(f falls) *hint {
	if h := c.rememberedHint(); h != nil && c.onset.follows(h.fellAt, 2*policy.Together, 2*policy.Together) {
		if current, known := f.bySubject[h.Subject]; known {
			h.Dependency = current.Dependency
		}
		return h
	}
	if apart := c.justBefore(f.apart, 1, c.mayHint); len(apart) > 0 {
		return apart[0]
	}
	fellows := c.justBefore(f.fellows, 2, func(*hint) bool { return true })
	if len(fellows) == 0 || (len(fellows) > 1 && fellows[1].fellAt.Sub(fellows[0].fellAt) < clearLead) {
		return nil
	}
	if !c.mayHint(fellows[0]) || c.ward.backs(fellows[0], func(b *chart) bool { return b.onset.at.Sub(c.onset.at) > clearLead }) {
		return nil
	}
	return fellows[0]
}

// justBefore gives the first few of some falls that came just before the workload's own, and that pass a test.
func (c *chart) justBefore(fallen []*hint, most int, passes func(*hint) bool) (found []*hint) {
	from, _ := slices.BinarySearchFunc(fallen, c.onset.at.Add(-policy.Together-c.onset.doubt), func(h *hint, t time.Time) int { return h.fellAt.Compare(t) })
	for _, h := range fallen[from:] {
		if len(found) == most || !c.onset.follows(h.fellAt, policy.Together, policy.Together) {
			break
		}
		// An address is dated by a client, which may have been slower to notice than this one.
		if c.near(h) && (h.Kind == model.KindAddress || c.onset.follows(h.fellAt, endpointLag, policy.Together)) && passes(h) {
			found = append(found, h)
		}
	}
	return found
}

// near is true of a dependency close enough for its timing to count. That one Service among
// thousands fell before one workload in another namespace is likely to be chance.
func (c *chart) near(h *hint) bool {
	return h.namespace == c.Namespace || (c.outage != nil && c.ward.book.OutageScope != v1alpha1.PerNamespace)
}

// backs is true if a patient behind a dependency meets a condition.
func (w *ward) backs(h *hint, met func(*chart) bool) bool {
	return slices.ContainsFunc(h.Backers, func(s model.Subject) bool { return w.bySubject[s] != nil && met(w.bySubject[s]) })
}

// mayHint is false for the workload's own Service and its clients', and for an edge that is known or that a person has ruled out.
func (c *chart) mayHint(h *hint) bool {
	known := some(c.Wiring.Needs, func(n *model.Need) bool { return n.Subject == h.Subject })
	return !known && !slices.Contains(h.Backers, c.Subject) && !slices.Contains(c.Wiring.Dropped, h.Subject) && !c.ward.backs(h, c.serves)
}

func (c *chart) serves(client *chart) bool {
	return some(client.Wiring.Needs, func(n *model.Need) bool { return slices.Contains(n.Backers, c.Subject) })
}

func (c *chart) rememberedHint() *hint {
	for _, d := range c.Record.Status.Dependencies {
		if d.Source != v1alpha1.Timing {
			continue
		}
		if h := (&hint{Dependency: model.Dependency{Subject: model.SubjectOf(d.Culprit)}, fellAt: d.FellAt.Time}); c.mayHint(h) {
			return h
		}
	}
	return nil
}
