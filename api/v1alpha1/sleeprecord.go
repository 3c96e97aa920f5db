package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/kubegreen"
)

const (
	// SleepRecordName is the name of a namespace's one SleepRecord.
	SleepRecordName = "sleep"
	// SleepRecordFormat is the version of its format.
	SleepRecordFormat = 1
)

// SleepRecord is what Suture remembers of sleep in one namespace. The saved values are on their objects.
// It outlasts the SleepInfos until all is awake, so that they need no finalizer.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=suture
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'sleep'",message="must be named sleep"
// +kubebuilder:printcolumn:name=Asleep,type=boolean,JSONPath=`.spec.asleep`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type SleepRecord struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec SleepRecordSpec `json:"spec"`
}

// SleepRecordSpec is written by Suture alone.
type SleepRecordSpec struct {
	// Format is the version of what follows. Under one that it does not know, Suture puts nothing to sleep.
	Format int32 `json:"format"`

	// Asleep is true while anything in the namespace is asleep, or due to be.
	// +optional
	Asleep bool `json:"asleep"`

	// Kinds are those that patches may have put to sleep. Each is listed before its first patch.
	// +listType=atomic
	// +optional
	Kinds []PatchedKind `json:"kinds,omitempty"`

	// Schedules has one entry for each SleepInfo.
	// +listType=atomic
	// +optional
	Schedules []ScheduleMemory `json:"schedules,omitempty"`

	// Spares are by a short hash of each object's name, for when its annotation is wiped or replaced by an older one.
	// +optional
	Spares map[string]Spare `json:"spares,omitempty"`

	// Notes tell of what could not be woken, and has no SleepInfo to say so.
	// +listType=atomic
	// +optional
	Notes []kubegreen.Note `json:"notes,omitempty"`
}

// Spare is a copy of what a Deployment, a StatefulSet or a CronJob wakes to.
type Spare struct {
	// At is its annotation's.
	At metav1.Time `json:"at"`

	// Replicas is 1 for a CronJob. It is left out where a patch put the object to sleep, as those values are not copied.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
}

// PatchedKind is a kind in which to look for sleeping objects.
type PatchedKind struct {
	kubegreen.Target `json:",inline"`

	// IdleSince is when it was first found with nothing asleep. It is dropped after a second look.
	// +optional
	IdleSince metav1.Time `json:"idleSince,omitzero"`
}

// ScheduleMemory is what is remembered of one SleepInfo.
type ScheduleMemory struct {
	// Name is the SleepInfo's.
	Name string `json:"name"`

	// Timetable is a hash of its UID, days, times and zone.
	Timetable string `json:"timetable"`

	// Since is when Suture took it in hand.
	Since metav1.Time `json:"since"`

	// After is the time up to which the firings of a schedule that never wakes do not count.
	// +optional
	After metav1.Time `json:"after,omitzero"`

	// Spell is when the present spell of sleep began.
	// +optional
	Spell metav1.Time `json:"spell,omitzero"`

	// Rested has a short hash of each object that has been at rest in this spell. One that is then woken by others stays up.
	// +optional
	Rested string `json:"rested,omitempty"`

	// Done is true once a schedule that never wakes has carried out its latest firing, or passed it over.
	// +optional
	Done bool `json:"done,omitempty"`

	// Lent has the hash of each object that such a schedule has given up to an override, and is to put back to sleep.
	// +optional
	Lent string `json:"lent,omitempty"`

	// TakenOver is the scheduled-at of the last of kube-green's Secrets whose values were moved to their objects.
	// +optional
	TakenOver metav1.Time `json:"takenOver,omitzero"`
}

// SleepRecordList is a list of SleepRecord.
//
// +kubebuilder:object:root=true
type SleepRecordList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []SleepRecord `json:"items"`
}
