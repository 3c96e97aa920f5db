package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Pause stops new repairs. It is an object of its own, so that applying the policies again
// cannot undo it, and so that it needs no live replica.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=suture
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Namespace,type=string,JSONPath=`.spec.namespace`
// +kubebuilder:printcolumn:name=Until,type=string,JSONPath=`.spec.until`
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.spec.reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Pause struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +optional
	Spec PauseSpec `json:"spec,omitzero"`
	// +optional
	Status DirectiveStatus `json:"status,omitzero"`
}

// PauseSpec says where and for how long.
type PauseSpec struct {
	// Namespace limits the pause to one namespace. Left out, the whole cluster is paused.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Until is when the pause ends by itself. Left out, it lasts until it is deleted.
	// +kubebuilder:validation:XValidation:rule="self > timestamp('2000-01-01T00:00:00Z')",message="must be an RFC 3339 time, such as 2030-01-31T18:00:00Z"
	// +optional
	Until *metav1.Time `json:"until,omitempty"`

	// Reason is shown wherever the pause holds a repair.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Reason string `json:"reason,omitempty"`
}

// PauseList is a list of Pause.
//
// +kubebuilder:object:root=true
type PauseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Pause `json:"items"`
}

// PauseName names the Pause that `suture pause` writes for a namespace or, given none, for the whole cluster.
func PauseName(namespace string) string {
	if namespace == "" {
		return "cluster"
	}
	return "namespace-" + namespace
}
