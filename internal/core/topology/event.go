// Package topology turns events, and the times at which they arrive, into a compact graph of
// workloads and pods with Suture's own timers, and takes Snapshots of it.
//
// The timers know no threshold, so that one Snapshot can be judged under any policy.
package topology

import (
	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/internal/core/model"
)

// Event is something learned about the cluster. The graph takes over whatever an event points to.
type Event interface{ event() }

type (
	// PodSeen is a pod that is neither finished nor terminating.
	PodSeen struct{ Pod *model.Pod }
	// PodGone is a pod that has finished, is terminating, or no longer exists.
	PodGone struct{ UID string }

	// WorkloadSeen is a workload of a watched kind.
	WorkloadSeen struct{ Workload model.Workload }
	// WorkloadGone is one that is deleted, or being deleted.
	WorkloadGone struct{ Subject model.Subject }

	// ReplicaSetSeen is the link between pods and a workload that keeps its revisions as ReplicaSets.
	ReplicaSetSeen struct {
		ReplicaSet model.Subject
		// Owner is its controller or, where it has none, the ReplicaSet itself.
		Owner  model.Ref
		Number int64
	}
	// ReplicaSetGone is a deleted ReplicaSet.
	ReplicaSetGone struct{ ReplicaSet model.Subject }

	// BudgetSeen is a PodDisruptionBudget.
	BudgetSeen struct {
		Namespace string
		Selector  labels.Selector
		Budget    model.DisruptionBudget
	}
	// BudgetGone is a deleted PodDisruptionBudget.
	BudgetGone struct{ Namespace, Name string }

	// NamespaceSeen is a namespace.
	NamespaceSeen struct {
		Name        string
		Labels      map[string]string
		Terminating bool
	}
	// NamespaceGone is a deleted namespace.
	NamespaceGone struct{ Name string }

	// DirectiveSeen is a policy or a pause.
	DirectiveSeen struct{ Directive model.Directive }
	// DirectiveGone is a deleted policy or pause.
	DirectiveGone struct{ Subject model.Subject }

	// RecordSeen is a record, from the watch or from the reply to Suture's own write.
	RecordSeen struct {
		Record model.Record
		// Instead is a version that the API server has disowned. It gives way even to an earlier one, as after a restore of etcd.
		Instead string
	}
	// RecordGone is a deleted record.
	RecordGone struct {
		Subject model.Subject
		UID     string
	}

	// Several are events that one object gives rise to.
	Several []Event

	// Synced says that all that existed at the start has been seen. It ends the cold start.
	Synced struct{}
)

func (PodSeen) event()        {}
func (PodGone) event()        {}
func (WorkloadSeen) event()   {}
func (WorkloadGone) event()   {}
func (ReplicaSetSeen) event() {}
func (ReplicaSetGone) event() {}
func (BudgetSeen) event()     {}
func (BudgetGone) event()     {}
func (NamespaceSeen) event()  {}
func (NamespaceGone) event()  {}
func (DirectiveSeen) event()  {}
func (DirectiveGone) event()  {}
func (RecordSeen) event()     {}
func (RecordGone) event()     {}
func (Several) event()        {}
func (Synced) event()         {}
