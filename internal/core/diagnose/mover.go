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
		nodes := map[string]bool{}
		for _, a := range c.ailments {
			nodes[a.pod.Node] = true
			w.trying[a.pod.Node] = w.trying[a.pod.Node] || c.Errand.Pods > 0
		}
		for _, attempt := range journal.Attempts(c.proposal.Journal) {
			for _, t := range attempt.Targets {
				open := !t.DryRun && (t.Outcome == model.Intended || t.Outcome == model.Replacing)
				nodes[t.Node], w.trying[t.Node] = true, w.trying[t.Node] || open
				if h := w.blamedHost(t.Node); h != nil && t.Replacement == nil && !attempt.Time.Before(h.state.Cordon.Blame.Time) {
					w.scouting[t.Node] = w.scouting[t.Node] || open || t.Outcome == model.Failed
				}
			}
		}
		for node := range nodes {
			if h := w.blamedHost(node); h != nil && h.Tainted {
				h.movers().members = append(h.movers().members, c)
			}
		}
	}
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
	return slices.ContainsFunc(c.Pods, func(p model.Pod) bool { return p.Node == "" && p.Trouble != "" })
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
		Dark: h.ward.darkNode, Trying: h.ward.trying[h.Name], Scouting: h.ward.scouting[h.Name],
	}
}
