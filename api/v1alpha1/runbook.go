package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Runbook is a team's own repair: when it is due, its steps, and how to tell that it has helped.
// Its runs act as the service account suture-runbook of its namespace, and on nothing outside that.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=suture
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 52",message="metadata.name must have 52 characters at most"
// +kubebuilder:printcolumn:name=Mode,type=string,JSONPath=`.spec.mode`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type Runbook struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec RunbookSpec `json:"spec"`
	// +optional
	Status RunbookStatus `json:"status,omitzero"`
}

// RunbookSpec says when to run, and what.
type RunbookSpec struct {
	// Trigger starts a run. Without one, only suture runbook run does.
	// +optional
	Trigger *Trigger `json:"trigger,omitempty"`

	// Cooldown is the least time from the end of one run until the trigger starts another. The default is 10m, and none for a schedule.
	// +optional
	Cooldown Span `json:"cooldown,omitempty"`

	// FailuresToLatch is how many runs must fail in a row for Suture to start no more. The default is 3.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=20
	// +optional
	FailuresToLatch *int32 `json:"failuresToLatch,omitempty"`

	Procedure `json:",inline"`
}

// Procedure is the part of a Runbook that a run copies as it starts, and then keeps to.
type Procedure struct {
	// Mode is Observe, in which each change is a server-side dry run and nothing is waited for, or Enforce.
	// +kubebuilder:validation:Enum=Observe;Enforce
	// +kubebuilder:default=Observe
	// +optional
	Mode Mode `json:"mode,omitempty"`

	// Target is the object of every step that names none.
	// +optional
	Target *Target `json:"target,omitempty"`

	// When must be true as a run starts, or the run is skipped.
	// +optional
	When Expression `json:"when,omitempty"`

	// Steps are taken in order.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	Steps []Step `json:"steps"`

	// Verify tells that the trouble is gone. Left out, it waits for the trigger to stop firing.
	// +optional
	Verify Verification `json:"verify,omitzero"`
}

// Verification is the wait with which a run ends.
type Verification struct {
	Condition `json:",inline"`

	// Target is the object that the condition speaks of, if that is not the Runbook's.
	// +optional
	Target *Target `json:"target,omitempty"`

	// Timeout is how long the trouble has to go. The default is 10m, beyond the time that the condition must hold for.
	// +optional
	Timeout Span `json:"timeout,omitempty"`

	// Rounds is how many times the steps may be taken before the run has failed. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=5
	// +optional
	Rounds int32 `json:"rounds,omitempty"`
}

// Expression is in CEL.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=2048
type Expression string

// Span is a duration, such as 90s, 10m or 1h30m.
//
// +kubebuilder:validation:MaxLength=16
// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,5}[smh]){1,3}$') && duration(self) <= duration('168h')",message="must be a duration of 168h at most, such as 90s, 10m or 1h30m"
type Span string

// Or gives the duration, or another if it is left out.
func (s Span) Or(otherwise time.Duration) time.Duration {
	if d, err := time.ParseDuration(string(s)); err == nil {
		return d
	}
	return otherwise
}

// RunbookStatus says whether a Runbook can run, and what has called for it. Its history is in the WorkloadHealth runbook-NAME.
type RunbookStatus struct {
	DirectiveStatus `json:",inline"`

	// Firings are the times that the trigger has called for a run, until an hour after each has ended.
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	// +optional
	Firings []Firing `json:"firings,omitempty"`

	// NextAt is when the schedule is next due.
	// +optional
	NextAt metav1.Time `json:"nextAt,omitzero"`
}

// RunbookList is a list of Runbook.
//
// +kubebuilder:object:root=true
type RunbookList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Runbook `json:"items"`
}
