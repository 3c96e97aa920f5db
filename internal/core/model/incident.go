package model

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
)

// Incident names one spell of a subject's trouble, from the first write about it until its record is Healthy again.
// It comes from the stored record alone, so every replica, and every life of one, gives it the same name.
type Incident struct {
	Subject Subject
	// Record is the record's UID. It tells apart clusters that fail in the same way in the same second.
	Record string
	// Began is in whole seconds and in UTC, so that incidents compare with ==.
	Began time.Time
}

// Incident gives the one that the record is in, or else the zero Incident.
func (r Record) Incident() Incident {
	began := r.Journal.opened()
	// The status's Since will not do: it moves with the cause, with a relapse, and with a node's blame.
	if ready := meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Status == metav1.ConditionFalse {
		began = ready.LastTransitionTime.Time
	}
	if began.IsZero() {
		return Incident{}
	}
	return Incident{Subject: r.Subject, Record: r.UID, Began: Second(began).Time}
}

// opened is when the journal first told of a sickness that is not resolved. A repair is journalled ahead of any status.
func (j Journal) opened() (first time.Time) {
	for i := range j {
		switch e := &j[i]; e.Action {
		case StepResolve:
			first = time.Time{}
		case StepNone, StepRestartPod, StepCordonNode, StepCordonRack, StepRunRunbook:
			if first.IsZero() || e.Time.Before(first) {
				first = e.Time
			}
		}
	}
	return first
}

// IsZero is true of no incident.
func (i Incident) IsZero() bool { return i.Began.IsZero() }

// IDs are those of the incident's trace and of its root span. The recipe is a promise: an incident may outlast a release.
func (i Incident) IDs() (trace [16]byte, root [8]byte) {
	sum := sha256.Sum256(fmt.Appendf(nil, "suture/v1 %s %s %s", i.Subject, i.Record, i.Began.UTC().Format(time.RFC3339)))
	return [16]byte(sum[:16]), [8]byte(sum[16:24])
}

// Trace is the trace's ID as people search for it. It is empty for no incident.
func (i Incident) Trace() string {
	if i.IsZero() {
		return ""
	}
	id, _ := i.IDs()
	return hex.EncodeToString(id[:])
}
