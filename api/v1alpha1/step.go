package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Step is one thing that a run does or waits for.
//
// +kubebuilder:validation:XValidation:rule="[has(self.evict), has(self.scale), has(self.patch), has(self.rollBack), has(self.job), has(self.wait), has(self.approval)].exists_one(set, set)",message="a step must have exactly one of evict, scale, patch, rollBack, job, wait and approval"
// +kubebuilder:validation:XValidation:rule="!(has(self.undo) && has(self.keep) && self.keep)",message="a step cannot have both undo and keep"
type Step struct {
	// Name is the step's own in its Runbook.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// When must be true as the step begins, or the step is skipped.
	// +optional
	When Expression `json:"when,omitempty"`

	Deed `json:",inline"`

	// Wait waits for a condition.
	// +optional
	Wait *Condition `json:"wait,omitempty"`

	// Approval waits for a person to run suture runbook approve.
	// +optional
	Approval *Approval `json:"approval,omitempty"`

	// Undo takes the step back if the run fails or is cancelled. Without it, scale, patch and rollBack put back what they found.
	// +kubebuilder:validation:XValidation:rule="[has(self.evict), has(self.scale), has(self.patch), has(self.rollBack), has(self.job)].exists_one(set, set)",message="an undo must have exactly one of evict, scale, patch, rollBack and job"
	// +optional
	Undo *Deed `json:"undo,omitempty"`

	// Keep leaves the step's change in place whatever becomes of the run.
	// +optional
	Keep bool `json:"keep,omitempty"`
}

// Deed is what a step and an undo have in common.
type Deed struct {
	// Target is its object, if that is not the Runbook's or, for an undo, the step's.
	// +optional
	Target *Target `json:"target,omitempty"`

	// Timeout is how long it may take. The default is 10m, and 1h for an approval.
	// +optional
	Timeout Span `json:"timeout,omitempty"`

	// Evict replaces a pod, or each pod of a workload, within its disruption budget.
	// +optional
	Evict *Evict `json:"evict,omitempty"`
	// Scale sets the target's replicas.
	// +optional
	Scale *Scale `json:"scale,omitempty"`
	// Patch sets fields of the target.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Patch []Field `json:"patch,omitempty"`
	// RollBack returns a Deployment to the latest earlier revision that still serves or, if none does, to the one before.
	// +optional
	RollBack *RollBack `json:"rollBack,omitempty"`
	// Job runs a Job, and waits for it to complete.
	// +optional
	Job *Job `json:"job,omitempty"`
}

// Target names an object in the Runbook's namespace.
//
// +kubebuilder:validation:XValidation:rule="has(self.name) != has(self.nameFrom)",message="must have either name or nameFrom"
// +kubebuilder:validation:XValidation:rule="self.kind != 'Secret'",message="cannot be a Secret, as a run records what it changes; use a job"
type Target struct {
	// APIVersion may be left out for a workload, a Pod, a Service, a ConfigMap, a claim or an autoscaler.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][a-z0-9]*$`
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`

	// Kind is the object's, such as Deployment.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]*$`
	Kind string `json:"kind"`

	// Name is the object's.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`

	// NameFrom works it out from trigger.
	// +optional
	NameFrom Expression `json:"nameFrom,omitempty"`
}

// Evict is a rolling replacement of pods.
type Evict struct {
	// AtOnce is how many replacements may be unready at one time, if the budgets allow. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=64
	// +optional
	AtOnce int32 `json:"atOnce,omitempty"`
}

// Scale is a number of replicas.
//
// +kubebuilder:validation:XValidation:rule="has(self.replicas) != has(self.replicasFrom)",message="must have either replicas or replicasFrom"
type Scale struct {
	// Replicas is the number.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// ReplicasFrom works it out.
	// +optional
	ReplicasFrom Expression `json:"replicasFrom,omitempty"`
}

// Field is one field of an object, and what is to become of it. It has one of value, valueFrom and remove.
type Field struct {
	// Path is a JSON Pointer, in which name=app stands for the item of a list that has that name.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^(/[^/]+)+$`
	Path string `json:"path"`

	// Value is what the field is set to.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Value *runtime.RawExtension `json:"value,omitempty"`

	// ValueFrom works that out.
	// +optional
	ValueFrom Expression `json:"valueFrom,omitempty"`

	// Remove takes the field away.
	// +optional
	Remove bool `json:"remove,omitempty"`
}

// RollBack has no settings.
type RollBack struct{}

// Job is work that is long or special.
type Job struct {
	// Spec is that of a batch/v1 Job. Unless it says otherwise, its pod is tried once.
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec runtime.RawExtension `json:"spec"`

	// Env is added to the environment of each of its containers.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	Env []Variable `json:"env,omitempty"`
}

// Variable is one of a Job's environment.
type Variable struct {
	// Name is the variable's.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	Name string `json:"name"`

	// ValueFrom gives its text.
	ValueFrom Expression `json:"valueFrom"`
}

// Condition is something to wait for.
//
// +kubebuilder:validation:XValidation:rule="!has(self.query) || has(self.until)",message="a query needs an until, such as value < 0.3"
type Condition struct {
	// Query is sent to Prometheus as it is written, and must give one number, which until knows as value.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Query string `json:"query,omitempty"`

	// Until is the condition.
	// +optional
	Until Expression `json:"until,omitempty"`

	// For is how long it must hold without a break. In a wait with no until, it is a plain delay.
	// +optional
	For Span `json:"for,omitempty"`
}

// Approval is a question to a person.
type Approval struct {
	// Message tells them what they would be approving.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Message string `json:"message,omitempty"`
}
