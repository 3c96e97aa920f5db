package kubegreen

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// State is what a schedule calls for.
type State string

// The states.
const (
	Awake  State = "Awake"
	Asleep State = "Asleep"
)

// Operation is kube-green's word for a turn.
type Operation string

// The operations.
const (
	Sleep  Operation = "SLEEP"
	WakeUp Operation = "WAKE_UP"
)

// SleepInfoStatus is for people. Suture keeps nothing here that it needs, as kube-green's own CRD has only the first two fields.
type SleepInfoStatus struct {
	// LastScheduleTime is when the latest operation began.
	// +optional
	LastScheduleTime metav1.Time `json:"lastScheduleTime,omitzero"`

	// Operation is SLEEP or WAKE_UP.
	// +optional
	Operation Operation `json:"operation,omitempty"`

	// ObservedGeneration is that of the spec which the rest speaks of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// State is the one that is due, Awake or Asleep, with any override.
	// +optional
	State State `json:"state,omitempty"`

	// NextAt is when it next goes to sleep or wakes.
	// +optional
	NextAt metav1.Time `json:"nextAt,omitzero"`

	// Selected counts the objects that it covers.
	// +optional
	Selected int32 `json:"selected"`

	// Asleep counts those that have a saved value to wake to.
	// +optional
	Asleep int32 `json:"asleep"`

	// Notes tell of what is not as the schedule would have it, the gravest first. The first 20 are kept.
	// +listType=atomic
	// +optional
	Notes []Note `json:"notes,omitempty"`

	// Role is a manifest that grants what is missing, for kubectl apply.
	// +optional
	Role string `json:"role,omitempty"`

	// Conditions are Ready, Reconciling and Stalled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// MaxNotes is the most that a status lists.
const MaxNotes = 20

// Note is one thing that a person may want to know.
type Note struct {
	// Object is what it is about, as in deployment/web. It is left out for the SleepInfo itself.
	// +optional
	Object string `json:"object,omitempty"`

	// Reason is one word.
	Reason string `json:"reason"`

	// Message is a sentence for people.
	Message string `json:"message"`
}
