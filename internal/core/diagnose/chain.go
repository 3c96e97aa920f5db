package diagnose

import (
	"maps"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// awaits gives the workloads behind the needs that are down. It is false if one of them is down
// for a reason of its own, and does not merely wait in its turn.
func (c *chart) awaits() (backers []*chart, onlyWaiting bool) {
	for _, n := range c.needs {
		if n.State != model.Down {
			continue
		}
		before := len(backers)
		for _, subject := range n.Backers {
			switch backer := c.ward.bySubject[subject]; {
			case backer == nil: // it wants no pods
			case backer.blamed() == nil || !backer.lacking():
				return nil, false
			default:
				backers = append(backers, backer)
			}
		}
		if len(backers) == before {
			return nil, false
		}
	}
	return backers, len(backers) > 0
}

// upstream gives all the workloads that one waits for, however remotely. It is nil if any has another fault.
func (c *chart) upstream() map[*chart]bool {
	var reached map[*chart]bool
	for queue := []*chart{c}; len(queue) > 0; queue = queue[1:] {
		backers, onlyWaiting := queue[0].awaits()
		if !onlyWaiting {
			return nil
		}
		if reached == nil {
			reached = map[*chart]bool{}
		}
		for _, backer := range backers {
			if !reached[backer] {
				reached[backer], queue = true, append(queue, backer)
			}
		}
	}
	return reached
}

// breakCycles gives a canary to workloads that wait for nothing but one another.
func (w *ward) breakCycles() {
	for _, c := range w.charts {
		if c.cycle != nil || c.blamed() == nil {
			continue
		}
		reached := c.upstream()
		if !reached[c] {
			continue
		}
		members := slices.SortedFunc(maps.Keys(reached), func(a, b *chart) int { return a.Compare(b.Subject) })
		if slices.ContainsFunc(members, func(m *chart) bool { return !m.upstream()[c] }) {
			continue
		}
		if untried := slices.DeleteFunc(slices.Clone(members), func(m *chart) bool { return m.proven(m.Latest) }); len(untried) > 0 && len(untried) < len(members) {
			for _, m := range untried { // the others had worked, so it is this release that has brought them down
				m.needs = nil
				m.explainAnew()
			}
			continue
		}
		k := &cohort{key: members[0].Subject, cause: v1alpha1.CauseDependency, now: w.now, began: c.onset.at, members: members}
		for _, m := range members {
			if m.cycle = k; m.onset.at.Before(k.began) {
				k.began = m.onset.at
			}
			m.unhold()
		}
	}
}

func (c *chart) unhold() {
	for _, g := range c.groups {
		for i := range g.ailments {
			if g.cause == v1alpha1.CauseDependency {
				g.ailments[i].hold = model.Verdict{}
			}
		}
	}
}

// root follows what brought a workload down to its far end: a workload with a fault of its own, a node, a
// rack, a shared outage, or a dependency with nothing in trouble behind it.
func (c *chart) root() model.Subject {
	passed := map[*chart]bool{}
	for !passed[c] {
		passed[c] = true
		need := c.blamed()
		switch f := c.proposal.Finding; {
		case f != nil && f.Cause == v1alpha1.CauseNode:
			return c.ward.hostByName[f.Culprit.Name].root()
		case c.outage != nil:
			return c.outage.key
		case c.cycle != nil:
			return c.cycle.key
		case need == nil || c.proposal.Finding.Cause != v1alpha1.CauseDependency:
			return c.Subject
		}
		i := slices.IndexFunc(need.Backers, func(s model.Subject) bool {
			backer := c.ward.bySubject[s]
			return need.State == model.Down && backer != nil && backer.proposal.Finding != nil
		})
		if i < 0 {
			return need.Subject
		}
		c = c.ward.bySubject[need.Backers[i]]
	}
	return c.Subject
}
