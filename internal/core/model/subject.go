// Package model holds the types that cross Suture's stages: what was seen (Snapshot), what is
// proposed (Proposal), what was decided (Plan), and what is remembered (Record).
package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"suture.dev/suture/api/v1alpha1"
)

// Kind is bare for Kubernetes' own kinds, and has its group otherwise.
type Kind string

// The kinds that Suture knows by name.
const (
	KindDeployment         Kind = "Deployment"
	KindStatefulSet        Kind = "StatefulSet"
	KindDaemonSet          Kind = "DaemonSet"
	KindReplicaSet         Kind = "ReplicaSet"
	KindControllerRevision Kind = "ControllerRevision"
	KindJob                Kind = "Job"
	KindCronJob            Kind = "CronJob"
	KindPod                Kind = "Pod"
	KindService            Kind = "Service"
	KindConfigMap          Kind = "ConfigMap"
	KindNode               Kind = "Node"
	KindRollout            Kind = "Rollout.argoproj.io"

	// KindAddress is a host:port outside the cluster.
	KindAddress Kind = "Address"
	// KindOutage is workloads that fail together for no known cause.
	KindOutage Kind = "SharedOutage"
	// KindRack is the nodes that have one value of the policy's rack label.
	KindRack Kind = "Rack"
	// KindControlPlane is etcd and the API server.
	KindControlPlane Kind = "ControlPlane"

	KindPolicy        Kind = "HealingPolicy"
	KindClusterPolicy Kind = "ClusterHealingPolicy"
	KindRecord        Kind = "WorkloadHealth"
	KindGroupRecord   Kind = "GroupHealth"
	KindNodeRecord    Kind = "NodeHealth"
	KindPause         Kind = "Pause"
	KindRunbook       Kind = "Runbook"
	KindRun           Kind = "RunbookRun"
	KindSleepInfo     Kind = "SleepInfo.kube-green.com"
	KindSleepRecord   Kind = "SleepRecord"
)

// KindOf names an object's kind.
func KindOf(gvk schema.GroupVersionKind) Kind {
	if slices.Contains([]string{"", "apps", "batch", v1alpha1.GroupVersion.Group}, gvk.Group) {
		return Kind(gvk.Kind)
	}
	return Kind(gvk.GroupKind().String())
}

// Bare is the kind without its group.
func (k Kind) Bare() string {
	bare, _, _ := strings.Cut(string(k), ".")
	return bare
}

// lower spares the kinds that most sentences name a string of their own.
func (k Kind) lower() string {
	switch k {
	case KindDeployment:
		return "deployment"
	case KindStatefulSet:
		return "statefulset"
	case KindService:
		return "service"
	default:
		return strings.ToLower(string(k))
	}
}

// Infrastructure is true of nodes and racks, which are tainted and have no pods of their own.
func (k Kind) Infrastructure() bool { return k == KindNode || k == KindRack }

// MayHavePods is false of the kinds whose subjects are patients, and no workloads.
func (k Kind) MayHavePods() bool {
	return !k.Infrastructure() && !slices.Contains([]Kind{KindService, KindOutage, KindRunbook}, k)
}

// Subject is what a finding, an action or a record is about.
type Subject struct {
	Kind      Kind   `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// String gives the subject as kubectl would take it, after its namespace: "shop/deployment/web".
func (s Subject) String() string {
	return strings.TrimPrefix(s.Namespace+"/"+s.Short(), "/")
}

// Short leaves the namespace out: "deployment/web".
func (s Subject) Short() string {
	return s.Kind.lower() + "/" + s.Name
}

// Compare orders subjects by namespace, name and kind.
func (s Subject) Compare(other Subject) int {
	if order := strings.Compare(s.Namespace, other.Namespace); order != 0 {
		return order
	}
	if order := strings.Compare(s.Name, other.Name); order != 0 {
		return order
	}
	return cmp.Compare(s.Kind, other.Kind)
}

// RecordName is the name of the subject's record: "deployment-web", or a node's own. One that could not be
// an object's name, as it is too long or comes from a rack's label, is made to fit, and ends in a hash of the whole.
func (s Subject) RecordName() string {
	const maxName, hashBytes = 253, 5
	if s.Kind == KindNode {
		return s.Name
	}
	name := strings.ToLower(string(s.Kind)) + "-" + s.Name
	fitting := name
	if s.Kind == KindRack {
		fitting = strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
	}
	if fitting == name && len(name) <= maxName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return strings.TrimRight(fitting[:min(len(fitting), maxName-2*hashBytes-1)], "-.") + "-" + hex.EncodeToString(sum[:hashBytes])
}

// SubjectOf reads an object's name from a status.
func SubjectOf(c v1alpha1.Culprit) Subject {
	return Subject{Kind: Kind(c.Kind), Namespace: c.Namespace, Name: c.Name}
}

// Stored gives the subject as a status names it.
func (s Subject) Stored() v1alpha1.Culprit {
	return v1alpha1.Culprit{Reference: v1alpha1.Reference{Kind: string(s.Kind), Name: s.Name}, Namespace: s.Namespace}
}

// RecordSubject names the subject's record.
func (s Subject) RecordSubject() Subject {
	kind := KindRecord
	switch s.Kind {
	case KindOutage, KindRack:
		kind = KindGroupRecord
	case KindNode:
		kind = KindNodeRecord
	}
	return Subject{Kind: kind, Namespace: s.Namespace, Name: s.RecordName()}
}

// Args gives the subject as arguments of kubectl or suture: "-n shop deployment/web".
func (s Subject) Args() string {
	if s.Namespace == "" {
		return s.Short()
	}
	return "-n " + s.Namespace + " " + s.Kind.lower() + "/" + s.Name
}

// Ref names one incarnation of an object.
type Ref struct {
	Subject
	APIVersion string `json:"apiVersion,omitempty"`
	UID        string `json:"uid,omitempty"`
}
