package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// GroupHealth is Suture's record of a rack, or of a shared outage: workloads that fail together for no known cause.
// Each of their nodes or workloads that is in trouble has a record of its own too.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=grouphealths,scope=Cluster,shortName=gh,categories=suture
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name=Summary,type=string,JSONPath=`.status.summary`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`,priority=1
type GroupHealth struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec GroupHealthSpec `json:"spec"`
	// +optional
	Status HealthStatus `json:"status,omitzero"`
}

// GroupHealthSpec says whose record this is.
type GroupHealthSpec struct {
	// Group is a Rack, named by its label, or a SharedOutage, named after the time at which it began, in UTC.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	Group Reference `json:"group"`
}

// GroupHealthList is a list of GroupHealth.
//
// +kubebuilder:object:root=true
type GroupHealthList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []GroupHealth `json:"items"`
}
