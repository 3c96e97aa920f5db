package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// NodeHealth is Suture's record of one node, and has its name. It is made at the first trouble, and outlives the node.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=nodehealths,scope=Cluster,shortName=nh,categories=suture
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name=Mode,type=string,JSONPath=`.status.mode`
// +kubebuilder:printcolumn:name=Summary,type=string,JSONPath=`.status.summary`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`,priority=1
type NodeHealth struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +optional
	Status HealthStatus `json:"status,omitzero"`
}

// Blame is what the record of a blamed node keeps of the case against it.
type Blame struct {
	// Grounds are all that it has been blamed on in this incident, such as Pods, Unreachable or Condition/KernelDeadlock.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=330
	// +listType=atomic
	// +optional
	Grounds []string `json:"grounds,omitempty"`

	// GoodSince is when its live signals last turned good. It is absent while they are bad.
	// +optional
	GoodSince metav1.Time `json:"goodSince,omitzero"`

	// PeakBlastRadius is the highest share of its pods, from 0 to 1, that have been sick together in this incident.
	// +optional
	PeakBlastRadius float64 `json:"peakBlastRadius,omitempty"`
}

// NodeHealthList is a list of NodeHealth.
//
// +kubebuilder:object:root=true
type NodeHealthList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []NodeHealth `json:"items"`
}
