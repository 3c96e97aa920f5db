package policy

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// Figures of the hand-off.
const (
	// HandOffAfter and HandOffTimeout are the policy's defaults.
	HandOffAfter   = 5 * time.Minute
	HandOffTimeout = 20 * time.Minute
	// HandOffRest is the least time between two hand-offs of one node.
	HandOffRest = 24 * time.Hour
	// CleanUpWithin is how long a remediator has to let a deleted remediation go. The node's Lease outlasts the timeout by twice that.
	CleanUpWithin = 5 * time.Minute
	// HandOffLookEvery is how often a Lease and a remediation are read, and HandOffLookLasts how long what was read is acted on.
	HandOffLookEvery = 10 * time.Second
	HandOffLookLasts = 30 * time.Second
)

// HandOff is the rules for handing a node to a remediator, with every blank filled.
type HandOff struct {
	Template       v1alpha1.RemediationTemplate
	After, Timeout time.Duration
	// Enforced is true only if nodes are in Enforce too.
	Enforced bool
}

// HandOff is nil unless the policy opts in.
func (n Nodes) HandOff() *HandOff {
	spec := n.spec.HandOff
	if spec == nil {
		return nil
	}
	return &HandOff{
		Template: spec.Template, After: durationOr(spec.After, HandOffAfter), Timeout: durationOr(spec.Timeout, HandOffTimeout),
		Enforced: spec.Mode == v1alpha1.Enforce && n.Mode == v1alpha1.Enforce,
	}
}
