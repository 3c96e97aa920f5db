package gate

import (
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Which cases a gate covers.

func always(*Case) bool        { return true }
func disruptions(c *Case) bool { return !c.Action.Undo }
func unshared(c *Case) bool    { return c.Proposal.Cohort == nil }

func taints(c *Case) bool     { return c.Action.Op == model.SetTaint && !c.Action.Undo }
func nodeTaints(c *Case) bool { return taints(c) && c.Patient.Kind == model.KindNode }
func rackTaints(c *Case) bool { return taints(c) && c.Patient.Kind == model.KindRack }

func removals(c *Case) bool  { return c.Action.Op == model.Evict || c.Action.Op == model.Delete }
func evictions(c *Case) bool { return c.Action.Op == model.Evict }
func inCohort(c *Case) bool  { return removals(c) && !unshared(c) }
func alone(c *Case) bool     { return removals(c) && unshared(c) }

// serving leaves out the pods of a lost node, which go together.
func serving(c *Case) bool { return removals(c) && !c.Pod.Stranded }

func because(c *Case, cause v1alpha1.Cause) bool {
	return removals(c) && c.Proposal.Finding.Cause == cause && c.Proposal.Finding.Culprit.Kind != model.KindOutage
}

func unexplained(c *Case) bool { return because(c, v1alpha1.CauseUnknown) }
func forNode(c *Case) bool     { return because(c, v1alpha1.CauseNode) }
func onBlamed(c *Case) bool    { return taints(c) || forNode(c) }
func moves(c *Case) bool       { return forNode(c) && c.Action.Site.Tainted }

// restarts are the removals that the fault vector may defer: neither a move off a blamed node, nor the canary or release of a
// dependency or a shared outage. A node that is tainted for its rack's sake is left all the same.
func restarts(c *Case) bool {
	return (because(c, v1alpha1.CausePod) || unexplained(c)) && c.Action.Site != nil && !c.Action.Site.Tainted
}
