package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// NodeRules say how nodes are healed. Whether a pod may be moved off one is for its workload's rules to say.
type NodeRules struct {
	// Mode is Observe, in which every gate runs and taints are server-side dry runs, or Enforce.
	// +kubebuilder:validation:Enum=Observe;Enforce
	// +kubebuilder:default=Observe
	// +optional
	Mode Mode `json:"mode,omitempty"`

	// Selector selects the nodes that Suture measures and judges. Left out, it is all of them.
	// +optional
	Selector *Selector `json:"selector,omitempty"`

	// RackLabel is the node label that names a rack. A node without it is in no rack. The default is topology.kubernetes.io/rack.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	// +optional
	RackLabel string `json:"rackLabel,omitempty"`

	// PoolLabel is the node label that names a pool, beside those of the common providers. The last usable node of a pool is not tainted.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	// +optional
	PoolLabel string `json:"poolLabel,omitempty"`

	// IgnoredConditions are the types of node condition that are never a fault.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=316
	// +listType=set
	// +optional
	IgnoredConditions []string `json:"ignoredConditions,omitempty"`

	// FaultConditions are the types of node condition that are a fault when they are True, beside those that Suture knows.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=316
	// +listType=set
	// +optional
	FaultConditions []string `json:"faultConditions,omitempty"`

	// BadFor is how long a condition or a signal must stay bad for the node to be blamed.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="must be a duration from 1s to 24h, such as 60s"
	// +optional
	BadFor *metav1.Duration `json:"badFor,omitempty"`

	// ClearAfter is how long a blamed node's signals must stay good for its taint to be lifted. It doubles with each relapse.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="must be a duration from 1s to 24h, such as 5m"
	// +optional
	ClearAfter *metav1.Duration `json:"clearAfter,omitempty"`

	// MaintenanceWindows are the times at which Suture taints no node and no rack.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	MaintenanceWindows []MaintenanceWindow `json:"maintenanceWindows,omitempty"`

	// HandOff gives a node that stays at fault to a medik8s remediator. Left out, none is.
	// +optional
	HandOff *HandOff `json:"handOff,omitempty"`
}

// RackRules say how racks are healed. Without them, the mode is Approve where nodes are in Enforce, and Observe otherwise.
type RackRules struct {
	// Mode is Observe; Approve, in which a blamed rack's healthy nodes are tainted once a person runs `suture approve`; or Enforce.
	// +kubebuilder:validation:Enum=Observe;Approve;Enforce
	// +kubebuilder:default=Approve
	// +optional
	Mode Mode `json:"mode,omitempty"`
}
