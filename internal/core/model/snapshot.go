package model

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// SnapshotVersion is the version of the Snapshot's format.
const SnapshotVersion = 1

// Snapshot is all that a decision rests on. Its size follows the trouble, and not the cluster.
type Snapshot struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Namespaces are those that it covers. None means all.
	Namespaces []string `json:"namespaces,omitempty"`
	// Workloads counts the watched workloads that want any pod, well or not.
	Workloads int `json:"workloads"`
	// Patients are in the order of their subjects.
	Patients   []Patient   `json:"patients,omitempty"`
	Directives []Directive `json:"directives,omitempty"`
	// Fallen are the Services that went down of late, whether or not any workload is known to need them.
	Fallen    []Dependency `json:"fallen,omitempty"`
	Questions Questions    `json:"questions,omitzero"`

	// Hosts are the nodes that have trouble of their own or a patient's unsteady pod, in the order of their names.
	// A rack that may be at fault has all its nodes there.
	Hosts        []Host       `json:"hosts,omitempty"`
	Fleet        Fleet        `json:"fleet,omitzero"`
	ControlPlane ControlPlane `json:"controlPlane,omitzero"`

	Upkeep Upkeep `json:"upkeep,omitzero"`

	// Runbooks are in the order of their subjects. They are never saved, as they hold teams' Jobs and objects whole.
	Runbooks []Runbook `json:"-"`
	// Sleep is never saved, for the same reason.
	Sleep Sleep `json:"-"`
}

// Patient gives the one of that name, or nil.
func (s *Snapshot) Patient(subject Subject) *Patient {
	if i, found := slices.BinarySearchFunc(s.Patients, subject, func(p Patient, s Subject) int { return p.Compare(s) }); found {
		return &s.Patients[i]
	}
	return nil
}

// Runbook gives the one of that name, or nil.
func (s *Snapshot) Runbook(subject Subject) *Runbook {
	if i := slices.IndexFunc(s.Runbooks, func(b Runbook) bool { return b.Subject == subject }); i >= 0 {
		return &s.Runbooks[i]
	}
	return nil
}

// Directive is a policy or a pause. The spec that goes with its kind is set.
type Directive struct {
	Subject
	Version    string                             `json:"version"`
	Generation int64                              `json:"generation"`
	Policy     *v1alpha1.HealingPolicySpec        `json:"policy,omitempty"`
	Cluster    *v1alpha1.ClusterHealingPolicySpec `json:"cluster,omitempty"`
	Pause      *v1alpha1.PauseSpec                `json:"pause,omitempty"`
	Status     v1alpha1.DirectiveStatus           `json:"status,omitzero"`
}
