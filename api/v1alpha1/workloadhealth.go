package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// WorkloadHealth is Suture's record of one workload: what is wrong, what Suture does about it and,
// in the annotation suture.dev/health-journal, what it has tried. It is made at the first trouble.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=workloadhealths,shortName=wh,categories=suture
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Cause,type=string,JSONPath=`.status.cause`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name=Mode,type=string,JSONPath=`.status.mode`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`,priority=1
type WorkloadHealth struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec WorkloadHealthSpec `json:"spec"`
	// +optional
	Status HealthStatus `json:"status,omitzero"`
}

// WorkloadHealthSpec says whose record this is.
type WorkloadHealthSpec struct {
	// Workload is in the record's own namespace. It is a Service for the cause Routing, and may be a Runbook.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	Workload Reference `json:"workload"`
}

// WorkloadHealthList is a list of WorkloadHealth.
//
// +kubebuilder:object:root=true
type WorkloadHealthList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []WorkloadHealth `json:"items"`
}
