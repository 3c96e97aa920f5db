package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// HealingPolicy says how the workloads that it selects in its namespace are healed.
// It wins over the ClusterHealingPolicy's workload rules, never over its budgets.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=suture
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Mode,type=string,JSONPath=`.spec.mode`
// +kubebuilder:printcolumn:name=Blocked By PDB,type=string,JSONPath=`.spec.blockedByPDB`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type HealingPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec HealingPolicySpec `json:"spec"`
	// +optional
	Status DirectiveStatus `json:"status,omitzero"`
}

// HealingPolicySpec is a selection of workloads, and the rules for them.
type HealingPolicySpec struct {
	// Selector selects workloads by their own labels; {} is all of them.
	Selector *Selector `json:"selector"`

	Rules `json:",inline"`
}

// DirectiveStatus says whether Suture has taken in a policy or a pause.
type DirectiveStatus struct {
	// ObservedGeneration is the generation that the conditions speak of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready and Stalled.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// HealingPolicyList is a list of HealingPolicy.
//
// +kubebuilder:object:root=true
type HealingPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []HealingPolicy `json:"items"`
}
