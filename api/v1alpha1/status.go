package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Reference names an object.
type Reference struct {
	// Kind is bare for Kubernetes' own kinds, and has its group otherwise: Deployment, Rollout.argoproj.io.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Kind string `json:"kind"`

	// Name is the object's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Name string `json:"name"`
}

// Culprit is the object at fault.
type Culprit struct {
	Reference `json:",inline"`

	// Namespace is the object's namespace, if it has one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// Phase is where a record's subject stands.
//
// +kubebuilder:validation:Enum=Healthy;Suspect;Deferred;Healing;Degraded-Stabilized
type Phase string

// The phases.
const (
	// Healthy means that nothing is wrong.
	Healthy Phase = "Healthy"
	// Suspect means that a pod is unready but not yet sick, or Ready again but not yet steady.
	Suspect Phase = "Suspect"
	// Deferred means that a pod is sick and Suture holds back.
	Deferred Phase = "Deferred"
	// Healing means that a repair is under way, or not yet judged.
	Healing Phase = "Healing"
	// DegradedStabilized means that repairs failed, and Suture has stopped trying.
	DegradedStabilized Phase = "Degraded-Stabilized"
)

// Cause says whose fault a failure is. Later releases add causes.
//
// +kubebuilder:validation:MaxLength=32
type Cause string

// The causes.
const (
	// CauseAdmission means that the workload's controller cannot create pods.
	CauseAdmission Cause = "Admission"
	// CauseUnschedulable means that no node fits, or that a claim is unbound.
	CauseUnschedulable Cause = "Unschedulable"
	// CauseConfig means that a pod lacks something that its spec names, or cannot live within its limits.
	CauseConfig Cause = "Config"
	// CauseDependency means that something that the workload needs is down, or has only just returned.
	CauseDependency Cause = "Dependency"
	// CauseRouting means that a Service leads to no workload, or to a port that its pods do not have.
	CauseRouting Cause = "Routing"
	// CauseRelease means that the revision has never been steady anywhere.
	CauseRelease Cause = "Release"
	// CauseNode means that a node breaks its pods, shows a lasting fault, or cannot be reached.
	CauseNode Cause = "Node"
	// CauseRack means that the failures follow the nodes of one rack.
	CauseRack Cause = "Rack"
	// CauseControlPlane means that etcd or the API server is sick, so that nothing is repaired.
	CauseControlPlane Cause = "ControlPlane"
	// CausePod means that a pod fails while a sibling is steady.
	CausePod Cause = "Pod"
	// CauseUnknown means that nothing that Suture knows of explains the failure.
	CauseUnknown Cause = "Unknown"
)

// Bounds of HealthStatus, for those who fill it.
const (
	// MaxEvidence is the most lines of evidence in a status.
	MaxEvidence = 10
	// MaxListed is the most dependencies, or affected workloads, in a status.
	MaxListed = 100
	// MaxText is the most characters in a message or a line of evidence.
	MaxText = 1024
)

// HealthStatus is Suture's latest decision about a subject.
type HealthStatus struct {
	// ObservedGeneration is the generation that this status speaks of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// UpdatedAt is when this status was written.
	// +optional
	UpdatedAt metav1.Time `json:"updatedAt,omitzero"`

	// Phase is where the subject stands.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Cause is whose fault the failure is: Admission, Unschedulable, Config, Dependency, Release, Node, Rack, Pod, Unknown, Routing or ControlPlane.
	// +optional
	Cause Cause `json:"cause,omitempty"`

	// Culprit is the object at fault.
	// +optional
	Culprit Culprit `json:"culprit,omitzero"`

	// Summary says in a sentence why that is the cause.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Summary string `json:"summary,omitempty"`

	// Evidence is what Kubernetes says of the failing pods.
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:MaxLength=1024
	// +listType=atomic
	// +optional
	Evidence []string `json:"evidence,omitempty"`

	// Since is when the present trouble began.
	// +optional
	Since metav1.Time `json:"since,omitzero"`

	// Dependencies are what the workload needs, or may need.
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	// +optional
	Dependencies []Dependency `json:"dependencies,omitempty"`

	// Warnings are about declared dependencies that Suture cannot use. They stop no healing.
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:MaxLength=1024
	// +listType=atomic
	// +optional
	Warnings []string `json:"warnings,omitempty"`

	// Affected are the workloads of a shared outage or a blamed node, or the nodes of a rack; the first 100 of them.
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	// +optional
	Affected []Culprit `json:"affected,omitempty"`

	// Vector is the fault vector of the node, or of the workload's first sick pod, as this status was written.
	// +optional
	Vector FaultVector `json:"vector,omitzero"`

	// Blame is present while a node is blamed.
	// +optional
	Blame *Blame `json:"blame,omitempty"`

	// Action is the repair that Suture makes once the gates allow: RESTART_POD, CORDON_NODE, CORDON_RACK, HAND_OFF, RUN_RUNBOOK, or NONE.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Action string `json:"action,omitempty"`

	// Reason names, in one word, why Suture acts or holds back.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message says the same for people, with what happens next or what they can do.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Message string `json:"message,omitempty"`

	// NextAt is when the present wait ends, if time alone can end it.
	// +optional
	NextAt metav1.Time `json:"nextAt,omitzero"`

	// ScaleUpHeldUntil is the latest end of the last hold on its autoscaler. It outlasts Suture's own restarts.
	// +optional
	ScaleUpHeldUntil metav1.Time `json:"scaleUpHeldUntil,omitzero"`

	// Gates are the verdicts on the first proposed repair, in the order in which the gates run.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Gates []GateVerdict `json:"gates,omitempty"`

	// Mode is the mode that applies.
	// +kubebuilder:validation:Enum=Observe;Approve;Enforce
	// +optional
	Mode Mode `json:"mode,omitempty"`

	// Policy is the policy that applies, if any does.
	// +optional
	Policy Reference `json:"policy,omitzero"`

	// Revision is the workload's latest revision.
	// +kubebuilder:validation:MaxLength=317
	// +optional
	Revision string `json:"revision,omitempty"`

	// RevisionSteady says whether that revision has ever been steady. It outlasts Suture's own restarts.
	// +optional
	RevisionSteady bool `json:"revisionSteady,omitempty"`

	// Conditions are Ready, Reconciling and Stalled.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// GateVerdict is one gate's word on a repair.
type GateVerdict struct {
	// Gate is the gate's name.
	// +kubebuilder:validation:MaxLength=64
	Gate string `json:"gate"`

	// Reason is why the gate holds the repair. A gate that lets it pass gives none.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message says the same for people.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Message string `json:"message,omitempty"`

	// Until is when the gate will open, if time alone can open it.
	// +optional
	Until metav1.Time `json:"until,omitzero"`
}
