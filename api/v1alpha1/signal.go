package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FaultVector is what was measured around a subject, and what Suture makes of it.
type FaultVector struct {
	// Node is the node that it speaks of.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Node string `json:"node,omitempty"`

	// Pod is the pod whose throttling it gives. With none, that is the highest on the node.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Pod string `json:"pod,omitempty"`

	// Dimensions are cpuThrottling, memoryStall, inodeExhaustion, transmitDrops, tcpRetransmits, etcdP99 and blastRadius.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Dimensions []Signal `json:"dimensions,omitempty"`

	// Scores are resourcePressure, partitionLikelihood and historicalFailure.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Scores []Signal `json:"scores,omitempty"`
}

// Signal is one dimension of a fault vector, or one of its scores.
type Signal struct {
	// Name says which.
	// +kubebuilder:validation:MaxLength=64
	Name string `json:"name"`

	// Value is in seconds for etcdP99, and from 0 to 1 for the rest. It is absent where it is unknown.
	// +optional
	Value *float64 `json:"value,omitempty"`

	// At is when it was measured.
	// +optional
	At metav1.Time `json:"at,omitzero"`

	// Source is where it was measured or, for a score, what weighs most in it.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Source string `json:"source,omitempty"`

	// Unknown says why there is no value.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Unknown string `json:"unknown,omitempty"`
}
