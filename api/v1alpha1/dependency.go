package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Source says how Suture knows of a dependency.
//
// +kubebuilder:validation:MaxLength=32
type Source string

// The sources.
const (
	// Declared means that an annotation or a policy names it.
	Declared Source = "declared"
	// Inferred means that the pods' env or args name it as a host.
	Inferred Source = "inferred"
	// Timing means only that it fell just before the workload did. That never holds a repair.
	Timing Source = "timing"
)

// Dependency is a Service, or an Address outside the cluster, that a workload needs or may need.
type Dependency struct {
	Culprit `json:",inline"`

	// Source is declared, inferred or timing.
	Source Source `json:"source"`

	// Via says where it is named.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Via string `json:"via,omitempty"`

	// Optional is true of an inferred one whose outage the workload has lived through.
	// +optional
	Optional bool `json:"optional,omitempty"`

	// ReturnedAt is set on a workload's culprit once that is back.
	// +optional
	ReturnedAt metav1.Time `json:"returnedAt,omitzero"`

	// FellAt is the fall that timing points to.
	// +optional
	FellAt metav1.Time `json:"fellAt,omitzero"`
}

// Probes say where Suture may connect to.
type Probes struct {
	// AllowedHosts are those outside the cluster that Suture may probe once a workload declares them:
	// names, *.example.test, IP addresses or CIDRs. With none, it probes nothing.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=261
	// +listType=atomic
	// +optional
	AllowedHosts []string `json:"allowedHosts,omitempty"`
}

// OutageScope says which workloads may share an outage.
//
// +kubebuilder:validation:Enum=Cluster;Namespace
type OutageScope string

// The scopes of an outage.
const (
	ClusterWide  OutageScope = "Cluster"
	PerNamespace OutageScope = "Namespace"
)

// Outages tune what counts as a shared outage.
type Outages struct {
	// Scope is Cluster, or Namespace where namespaces share nothing, so that failures in several at once are chance.
	// +optional
	Scope OutageScope `json:"scope,omitempty"`
}
