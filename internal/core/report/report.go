// Package report is what the CLI prints: versioned documents, each with one rendering as text and one as JSON.
// Their JSON is a promise to users. Fields may be added, and none renamed or removed.
package report

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Version is the version of every document here.
const Version = 1

// Header begins every document.
type Header struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Unseen is what the document was made without.
	Unseen []string `json:"unseen,omitempty"`
	// ControlPlane is present while that is known to be sick.
	ControlPlane ControlPlane `json:"controlPlane,omitzero"`
}

// NewHeader dates a document.
func NewHeader(now time.Time, unseen []string) Header {
	return Header{Version: Version, Time: now.UTC().Truncate(time.Second), Unseen: unseen}
}

// Object names an object.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// ObjectOf names a subject.
func ObjectOf(s model.Subject) Object {
	return Object{Kind: string(s.Kind), Namespace: s.Namespace, Name: s.Name}
}

func (o Object) subject() model.Subject {
	return model.Subject{Kind: model.Kind(o.Kind), Namespace: o.Namespace, Name: o.Name}
}

// Finding is where one workload, node or rack stands, and why.
type Finding struct {
	Object
	Phase   string `json:"phase"`
	Cause   string `json:"cause,omitempty"`
	Culprit Object `json:"culprit,omitzero"`
	// Root is what brought it down, at the far end of a chain. A root cause itself has none.
	Root        Object    `json:"root,omitzero"`
	Since       time.Time `json:"since,omitzero"`
	Summary     string    `json:"summary,omitempty"`
	Evidence    []string  `json:"evidence,omitempty"`
	Revision    string    `json:"revision,omitempty"`
	Action      string    `json:"action"`
	Reason      string    `json:"reason"`
	Message     string    `json:"message"`
	NextAt      time.Time `json:"nextAt,omitzero"`
	NeedsPerson bool      `json:"needsPerson"`
	Mode        string    `json:"mode"`
	Policy      Object    `json:"policy,omitzero"`
	Warnings    []string  `json:"warnings,omitempty"`
	// Affected are the workloads of a shared outage or a node, or the nodes of a rack; the first 100 of them.
	Affected []Object `json:"affected,omitempty"`
	// Blame is present while a node is blamed.
	Blame *Blame `json:"blame,omitempty"`
}

func findingOf(subject model.Subject, s v1alpha1.HealthStatus) Finding {
	f := Finding{
		Since: s.Since.UTC(), Warnings: s.Warnings, Blame: blameOf(s.Blame),
		Object: ObjectOf(subject), Phase: string(s.Phase), Cause: string(s.Cause),
		Culprit: ObjectOf(model.SubjectOf(s.Culprit)), Summary: s.Summary, Evidence: s.Evidence, Revision: s.Revision,
		Action: s.Action, Reason: s.Reason, Message: s.Message, NextAt: s.NextAt.UTC(),
		NeedsPerson: meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionStalled),
		Mode:        string(s.Mode), Policy: Object{Kind: s.Policy.Kind, Name: s.Policy.Name},
	}
	for _, workload := range s.Affected {
		f.Affected = append(f.Affected, ObjectOf(model.SubjectOf(workload)))
	}
	return f
}

// urgency puts what needs a person ahead of what does not.
func urgency(f Finding) int {
	switch {
	case f.NeedsPerson:
		return 0
	case f.lulled():
		return 3
	case f.Phase != string(v1alpha1.Suspect):
		return 1
	default:
		return 2
	}
}

func urgentFirst(a, b Finding) int {
	return cmp.Or(urgency(a)-urgency(b), a.subject().Compare(b.subject()))
}
