package diagnose

import (
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// gatherMovers makes a cohort of the workloads that leave each tainted node, and notes which nodes have an attempt open.
func (w *ward) gatherMovers() {
	for _, c := range w.charts {
		for i := range c.ailments {
			c.leaves(c.ailments[i].pod.Node, c.Errand.Pods > 0)
		}
		for attempt := range journal.Attempts(c.proposal.Journal) {
			for _, t := range attempt.Targets {
				open := t.UnderWay()
				if h := c.leaves(t.Node, open); h != nil && t.Replacement == nil && !attempt.Time.Before(h.state.Cordon.Blame.Time) {
					h.scouting = h.scouting || open || t.Outcome == model.Failed
				}
			}
		}
	}
}

// leaves notes a node that one of the workload's pods has left or may leave, and gives it if it is blamed.
func (c *chart) leaves(node string, trying bool) *host {
	h := c.ward.judged(node)
	if h == nil {
		return nil
	}
	if h.trying = h.trying || trying; !h.blamed {
		return nil
	}
	if h.Tainted && !slices.Contains(h.movers().members, c) {
		h.movers().members = append(h.movers().members, c)
	}
	return h
}

// movers need no proof that the wait is over, as the taint is that.
func (h *host) movers() *cohort {
	if h.cohort == nil {
		began := h.state.Cordon.Blame.Time
		h.cohort = &cohort{key: h.Subject, cause: v1alpha1.CauseNode, now: h.ward.now, began: began, firstProof: began, from: h}
	}
	return h.cohort
}

// movePace doubles on Ready. The pods of a lost node serve nothing, and go together.
func (k *cohort) movePace(attempts []attempt) *model.Cohort {
	paced := &model.Cohort{Key: k.key, Room: k.releaseRoom(attempts), Wait: model.Verdict{
		Reason: model.ReasonPace, Message: "The sick pods of its node are being moved in turn: two more for each that turns Ready."}}
	if k.from.Lost {
		paced.Room = k.from.Pods
	}
	return paced
}

// unplaced is true if the scheduler has found no node for one of the workload's pods.
func (c *chart) unplaced() bool {
	return some(c.Pods, func(p *model.Pod) bool { return p.Node == "" && p.Trouble != "" })
}

// dark names a node that is unreachable, and whose taint is still to come.
func (w *ward) dark() string {
	for _, h := range w.hosts {
		soon := !h.Unreachable.IsZero() && w.now.Sub(h.Renewed) < policy.LeaseOverdue+policy.LeaseInterval
		if soon && h.blamed && !h.Tainted && !h.Cordoned && !w.now.Before(h.handsOff()) {
			h.wakeAt(h.Renewed.Add(policy.LeaseOverdue + policy.LeaseInterval))
			return h.Name
		}
	}
	return ""
}

func (h *host) site(own *chart, p *model.Pod) *model.Site {
	_, neighbours := h.blastRadius(own)
	return &model.Site{
		Host: h.Host, Vector: h.vector(own, p), Neighbours: neighbours, BlamedAt: h.state.Cordon.Blame.Time, HandsOff: h.handsOff(),
		Dark: h.ward.darkNode, Trying: h.trying, Scouting: h.scouting,
	}
}
