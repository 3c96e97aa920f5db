package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// HandOff gives a node that stays at fault to a remediator, which may reboot, fence or replace it.
type HandOff struct {
	// Mode is Observe, in which every gate runs and the remediation is a server-side dry run, or Enforce.
	// +kubebuilder:validation:Enum=Observe;Enforce
	// +kubebuilder:default=Observe
	// +optional
	Mode Mode `json:"mode,omitempty"`

	// Template is the remediator's. Suture acts as the service account suture-runbook of its namespace.
	Template RemediationTemplate `json:"template"`

	// After is how long a node that still shows its fault must have been tainted. The default is 5m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="must be a duration from 1s to 24h, such as 5m"
	// +optional
	After *metav1.Duration `json:"after,omitempty"`

	// Timeout is how long the remediator has to make the node well. The default is 20m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1m') && duration(self) <= duration('24h')",message="must be a duration from 1m to 24h, such as 20m"
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`
}

// RemediationTemplate names an object that keeps to medik8s' contract: its spec.template.spec is the spec of a remediation.
type RemediationTemplate struct {
	// APIVersion is the template's, and its remediations'.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9.]*/[a-z][a-z0-9]*$`
	APIVersion string `json:"apiVersion"`

	// Kind is that of its remediations, with Template after it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]*Template$`
	Kind string `json:"kind"`

	// Namespace is the template's, and its remediations'.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`

	// Name is the template's.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
}
