package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterHealingPolicy holds the rules for whole namespaces, nodes and racks, and the budgets that all repairs share.
// It is optional, and there is one, named "cluster".
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=suture
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'cluster'",message="metadata.name must be cluster"
// +kubebuilder:printcolumn:name=Workloads,type=string,JSONPath=`.spec.workloads.mode`
// +kubebuilder:printcolumn:name=Nodes,type=string,JSONPath=`.spec.nodes.mode`
// +kubebuilder:printcolumn:name=Racks,type=string,JSONPath=`.spec.racks.mode`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterHealingPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +optional
	Spec ClusterHealingPolicySpec `json:"spec,omitzero"`
	// +optional
	Status DirectiveStatus `json:"status,omitzero"`
}

// ClusterHealingPolicySpec has only optional sections.
type ClusterHealingPolicySpec struct {
	// Workloads are the rules for every workload in the selected namespaces.
	// +optional
	Workloads *ClusterWorkloads `json:"workloads,omitempty"`

	// Nodes are the rules for nodes. Without them, nodes are observed.
	// +optional
	Nodes *NodeRules `json:"nodes,omitempty"`

	// Racks are the rules for racks.
	// +optional
	Racks *RackRules `json:"racks,omitempty"`

	// Budgets bound the repairs in every namespace, whichever policy covers it.
	// +optional
	Budgets Budgets `json:"budgets,omitzero"`

	// Probes say which hosts outside the cluster Suture may probe.
	// +optional
	Probes Probes `json:"probes,omitzero"`

	// Escalation says where namespaces may have Suture send messages.
	// +optional
	Escalation Escalation `json:"escalation,omitzero"`

	// Outages tune what counts as a shared outage.
	// +optional
	Outages Outages `json:"outages,omitzero"`

	// Holds say whom Suture never keeps waiting.
	// +optional
	Holds Holds `json:"holds,omitzero"`
}

// Holds keep other automation off a workload for a short while, as during a repair.
type Holds struct {
	// ExemptServiceAccounts pass every hold. Each is "namespace/name".
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=317
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?/[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	// +listType=set
	// +optional
	ExemptServiceAccounts []string `json:"exemptServiceAccounts,omitempty"`
}

// ClusterWorkloads is a selection of namespaces, and the rules for their workloads.
type ClusterWorkloads struct {
	// NamespaceSelector selects namespaces by their labels; {} is all of them.
	NamespaceSelector *Selector `json:"namespaceSelector"`

	Rules `json:",inline"`
}

// Budgets count replacements that have neither turned Ready nor failed. One that is left out has Suture's default.
type Budgets struct {
	// WorkloadPercent is the share of one workload's replicas, rounded down; one is always allowed.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	WorkloadPercent *int32 `json:"workloadPercent,omitempty"`

	// Namespace is the number in one namespace.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	Namespace *int32 `json:"namespace,omitempty"`

	// Cluster is the number in the whole cluster.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	Cluster *int32 `json:"cluster,omitempty"`

	// NodePercent is the share of nodes that may be tainted, counting other people's cordons; one taint is always allowed.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	NodePercent *int32 `json:"nodePercent,omitempty"`

	// MassStopPercent is the share of workloads failing for no known cause beyond which only explained repairs go on.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	MassStopPercent *int32 `json:"massStopPercent,omitempty"`

	// NamespaceRuns is the number of Runbooks that may be running in one namespace, apart from those that wait for approval.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	NamespaceRuns *int32 `json:"namespaceRuns,omitempty"`

	// ClusterRuns is the same for the whole cluster.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	ClusterRuns *int32 `json:"clusterRuns,omitempty"`
}

// ClusterHealingPolicyList is a list of ClusterHealingPolicy.
//
// +kubebuilder:object:root=true
type ClusterHealingPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []ClusterHealingPolicy `json:"items"`
}
