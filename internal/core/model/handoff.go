package model

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// HandOffQuestion asks how a node stands with a remediator. It is asked again and again for as long as Plans list it.
type HandOffQuestion struct {
	Node     string
	Template v1alpha1.RemediationTemplate
	// Begins is true if a remediation may yet be made, which takes the template and every permission.
	Begins bool
	// Of names the journal's latest call about it, which can no longer land. So no answer is older than Suture's last write.
	Of int64
}

// HandOffAnswer is what was found, by the account of the template's namespace.
type HandOffAnswer struct {
	HandOffQuestion
	Asked time.Time
	// Unfit says what it takes a person to mend, and Unknown why there is no answer for now. With either, the rest is empty.
	Unfit, Unknown string

	// Resource is the plural of the remediations' kind.
	Resource string
	// Spec is the template's for a remediation. It may hold a password.
	Spec        Document
	Lease       NodeLease
	Remediation Remediation
	// Rival names someone else's remediation of the node, if there is one.
	Rival string
}

// NodeLease is what keeps two remediators, or one and a node's maintenance, off one node. It is zero if there is none.
type NodeLease struct {
	UID     string
	Holder  string
	Expires time.Time
	// Spec is its spec as JSON, over which alone it is taken.
	Spec string
}

// Remediation is the one that Suture has made. It is zero if there is none.
type Remediation struct {
	UID      string
	Deleting bool
	// Succeeded and Failed are the remediator's word, and Words what it said with that.
	Succeeded, Failed bool
	Words             string
}

// HandOff is a node's part in the hand-off to a remediator.
type HandOff struct {
	// Out is true while Suture may have its Lease, or a remediation of it.
	Out bool
	// Question is what the next step rests on. It is zero if there is none to take.
	Question HandOffQuestion
}

// HandsOver is true of an action on a node's Lease or its remediation.
func (a Action) HandsOver() bool { return a.For.Kind == KindNode && a.Edit != nil }
