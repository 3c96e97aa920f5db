package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// StepKind is what a step does.
//
// +kubebuilder:validation:MaxLength=32
type StepKind string

// The kinds of step.
const (
	StepEvict    StepKind = "Evict"
	StepScale    StepKind = "Scale"
	StepPatch    StepKind = "Patch"
	StepRollBack StepKind = "RollBack"
	StepJob      StepKind = "Job"
	StepWait     StepKind = "Wait"
	StepApprove  StepKind = "Approval"
	StepVerify   StepKind = "Verify"
)

// StepState is where a step stands.
//
// +kubebuilder:validation:Enum=Starting;Running;Done;Skipped;Observed;Failed
type StepState string

// The states of a step.
const (
	// StepStarting means that its when is yet to be judged.
	StepStarting StepState = "Starting"
	StepRunning  StepState = "Running"
	StepDone     StepState = "Done"
	StepSkipped  StepState = "Skipped"
	StepObserved StepState = "Observed"
	StepFailed   StepState = "Failed"
)

// Bounds of StepStatus, for those who fill it.
const (
	// MaxEvicted is the most pods that a workload may have for a step to evict any.
	MaxEvicted = 1000
	// MaxChangeBytes is the most that the values of one step's changes, old and new, add up to.
	MaxChangeBytes = 8192
)

// StepStatus is one step of a run, or the undo of one.
type StepStatus struct {
	// Name is the step's.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Kind is Evict, Scale, Patch, RollBack, Job, Wait, Approval or Verify.
	Kind StepKind `json:"kind"`

	// Undoes is the index, in this list, of the step that it takes back.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Undoes *int32 `json:"undoes,omitempty"`

	// State is where it stands.
	State StepState `json:"state"`

	// Message says what it does, or what came of it.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Message string `json:"message,omitempty"`

	// Target is its object.
	// +optional
	Target *StepTarget `json:"target,omitempty"`

	// StartedAt is when it began.
	StartedAt metav1.Time `json:"startedAt"`

	// Deadline is when it times out. It has none while Suture is paused, and then starts afresh.
	// +optional
	Deadline metav1.Time `json:"deadline,omitzero"`

	// MetSince is since when its condition has held.
	// +optional
	MetSince metav1.Time `json:"metSince,omitzero"`

	// EndedAt is when it ended.
	// +optional
	EndedAt metav1.Time `json:"endedAt,omitzero"`

	// Changed is true once it has changed anything.
	// +optional
	Changed bool `json:"changed,omitempty"`

	// Changes are the fields that it sets.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Changes []Change `json:"changes,omitempty"`

	// Left are the paths that an undo leaves as they are, as someone else has changed them.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=512
	// +listType=atomic
	// +optional
	Left []string `json:"left,omitempty"`

	// Revisions are those between which it moves a Deployment.
	// +optional
	Revisions *Revisions `json:"revisions,omitempty"`

	// Eviction is how far it has come with a workload's pods. It is dropped when the step ends.
	// +optional
	Eviction *Eviction `json:"eviction,omitempty"`

	// Tries counts its calls since the last that was made.
	// +optional
	Tries int32 `json:"tries,omitempty"`

	// Call is its latest to the API server.
	// +optional
	Call *Call `json:"call,omitempty"`
}

// StepTarget is a Target whose name has been worked out.
type StepTarget struct {
	// APIVersion is the object's.
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`

	Reference `json:",inline"`

	// UID is that of the object that the step changes.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	UID string `json:"uid,omitempty"`
}

// Change is one field's two values, each as JSON. A value that is left out means that the field is not there.
type Change struct {
	// Path is the field's.
	// +kubebuilder:validation:MaxLength=512
	Path string `json:"path"`

	// From is the value that was found.
	// +optional
	From string `json:"from,omitempty"`

	// To is the value that is set.
	// +optional
	To string `json:"to,omitempty"`
}

// Revisions name two ReplicaSets. Their templates are not copied, as those may hold secrets.
type Revisions struct {
	// From is the one that was found.
	// +kubebuilder:validation:MaxLength=253
	From string `json:"from"`

	// To is the one that is returned to.
	// +kubebuilder:validation:MaxLength=253
	To string `json:"to"`
}

// Eviction has pods by their UIDs.
type Eviction struct {
	// Workload is their owner.
	Workload Reference `json:"workload"`

	// Replicas is how many the workload wanted then.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`

	// Pods are those that are to go.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=atomic
	// +optional
	Pods []string `json:"pods,omitempty"`

	// Spared are the others that the workload had then, which are no replacements.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=atomic
	// +optional
	Spared []string `json:"spared,omitempty"`

	// Leaving is the one that the latest call was for.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Leaving string `json:"leaving,omitempty"`
}

// CallOutcome is what came of a call.
//
// +kubebuilder:validation:Enum=Intended;Made;NotMade
type CallOutcome string

// The outcomes of a call.
const (
	// CallIntended is written first. Until it is replaced, the call may or may not have been made.
	CallIntended CallOutcome = "Intended"
	CallMade     CallOutcome = "Made"
	CallNotMade  CallOutcome = "NotMade"
)

// Call is the changing of an object, inside one window.
type Call struct {
	// Outcome is what came of it.
	Outcome CallOutcome `json:"outcome"`

	// Window names the window.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Window string `json:"window,omitempty"`

	// Until is the end of the window while the call is intended, and then the time of its outcome.
	Until metav1.Time `json:"until"`

	// Reason is why it was not made.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message says the same for people.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Message string `json:"message,omitempty"`
}
