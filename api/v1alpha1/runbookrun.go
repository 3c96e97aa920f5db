package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RunbookRun is one run of a Runbook. Its status has each step before that is taken, so that any replica can go on from there.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=suture
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Runbook,type=string,JSONPath=`.spec.runbook`
// +kubebuilder:printcolumn:name=Trigger,type=string,JSONPath=`.spec.trigger.type`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`,priority=1
type RunbookRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec RunbookRunSpec `json:"spec"`
	// +optional
	Status RunStatus `json:"status,omitzero"`
}

// RunbookRunSpec says what is run and why, and has people's word on it.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.cancelled) || has(self.cancelled)",message="a cancellation cannot be taken back"
type RunbookRunSpec struct {
	// Runbook is in the run's own namespace.
	// +kubebuilder:validation:MaxLength=52
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	Runbook string `json:"runbook"`

	// Trigger is what called for it.
	// +kubebuilder:default={}
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	// +optional
	Trigger Occasion `json:"trigger,omitzero"`

	// Observe makes this run one in Observe mode, whatever the Runbook's is. It is read as the run starts.
	// +optional
	Observe bool `json:"observe,omitempty"`

	// Approvals each let one step pass, in every round.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=step
	// +optional
	Approvals []StepApproval `json:"approvals,omitempty"`

	// Cancelled stops the run, which then undoes its steps.
	// +optional
	Cancelled *Word `json:"cancelled,omitempty"`
}

// Word is a person's say.
type Word struct {
	// By is who says that they gave it. The API server's audit log has the proof.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	By string `json:"by,omitempty"`
}

// StepApproval is a person's leave to go past one step.
type StepApproval struct {
	// Step is the name of an approval step.
	// +kubebuilder:validation:MaxLength=63
	Step string `json:"step"`

	Word `json:",inline"`
}

// RunPhase is where a run stands.
//
// +kubebuilder:validation:Enum=Pending;Running;AwaitingApproval;Undoing;Succeeded;Failed;Cancelled;Skipped;Observed
type RunPhase string

// The phases of a run.
const (
	RunPending          RunPhase = "Pending"
	RunRunning          RunPhase = "Running"
	RunAwaitingApproval RunPhase = "AwaitingApproval"
	RunUndoing          RunPhase = "Undoing"
	RunSucceeded        RunPhase = "Succeeded"
	RunFailed           RunPhase = "Failed"
	RunCancelled        RunPhase = "Cancelled"
	// RunSkipped means that there was no call for it after all, and it changed nothing.
	RunSkipped RunPhase = "Skipped"
	// RunObserved means that its dry runs passed.
	RunObserved RunPhase = "Observed"
)

// Started is true from the first step until the end of the run.
func (p RunPhase) Started() bool {
	return p == RunRunning || p == RunAwaitingApproval || p == RunUndoing
}

// Ended is true of a run that will do no more.
func (p RunPhase) Ended() bool { return p != "" && p != RunPending && !p.Started() }

// RunFormat is the version of the RunStatus that this release writes, and the latest that it goes on from.
const RunFormat = 1

// RunStatus is all that Suture remembers of a run.
type RunStatus struct {
	// Format is the version of this status.
	// +optional
	Format int32 `json:"format,omitempty"`

	DirectiveStatus `json:",inline"`

	// Phase is where the run stands.
	// +optional
	Phase RunPhase `json:"phase,omitempty"`

	// Reason names, in one word, what the run does or waits for, or how it ended.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message says the same for people.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Message string `json:"message,omitempty"`

	// StartedAt is when it took its first step.
	// +optional
	StartedAt metav1.Time `json:"startedAt,omitzero"`

	// EndedAt is when it ended.
	// +optional
	EndedAt metav1.Time `json:"endedAt,omitzero"`

	// Gates are the verdicts on what it last asked to do.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Gates []GateVerdict `json:"gates,omitempty"`

	// Steps are those that have begun, in order, undos included.
	// +kubebuilder:validation:MaxItems=170
	// +listType=atomic
	// +optional
	Steps []StepStatus `json:"steps,omitempty"`

	// Setback is why the run turned to undoing its steps.
	// +optional
	Setback *Setback `json:"setback,omitempty"`

	// Procedure is the Runbook's as the run started. It is dropped once the run has ended.
	// +optional
	Procedure *Procedure `json:"procedure,omitempty"`

	// Journalled is true once the Runbook's journal has the run's end.
	// +optional
	Journalled bool `json:"journalled,omitempty"`
}

// Setback is what stopped a run.
type Setback struct {
	// Reason names it in one word.
	// +kubebuilder:validation:MaxLength=64
	Reason string `json:"reason"`

	// Message says the same for people.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`
}

// RunbookRunList is a list of RunbookRun.
//
// +kubebuilder:object:root=true
type RunbookRunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []RunbookRun `json:"items"`
}
