// Package medik8s is the contract that its remediators keep: what is made from a template, and the Lease that is taken on a node first.
package medik8s

import (
	"encoding/json"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const (
	// LeaseNamespace has the Leases of medik8s' operators, which have nothing to do with a kubelet's.
	LeaseNamespace = "medik8s-leases"
	// Leases is their resource.
	Leases = "leases"
	// Holder is Suture's name in a Lease.
	Holder = "suture"
	// ExcludeLabel is "true" on a node that is never to be remediated, as during its maintenance.
	ExcludeLabel = "remediation.medik8s.io/exclude-from-remediation"

	// A remediator that takes several templates of one kind reads these, and any other the remediation's name. Suture sets all three.
	nodeAnnotation     = "remediation.medik8s.io/node-name"
	templateAnnotation = "remediation.medik8s.io/template-name"
)

// LeaseOf names a node's Lease.
func LeaseOf(node string) model.Ref {
	return model.Ref{APIVersion: "coordination.k8s.io/v1", Subject: model.Subject{Kind: "Lease", Namespace: LeaseNamespace, Name: "node-" + node}}
}

// RemediationOf names the remediation of a node by a template.
func RemediationOf(t v1alpha1.RemediationTemplate, node string) model.Ref {
	kind := model.Kind(strings.TrimSuffix(t.Kind, "Template"))
	return model.Ref{APIVersion: t.APIVersion, Subject: model.Subject{Kind: kind, Namespace: t.Namespace, Name: node}}
}

// TakeLease makes the node's Lease or, over the very spec that was found, takes it over.
func TakeLease(node model.Ref, found model.NodeLease, now time.Time, lasts time.Duration) model.Action {
	at := metav1.NewMicroTime(now)
	spec := model.Document{"holderIdentity": Holder, "leaseDurationSeconds": int(lasts.Seconds()), "acquireTime": at, "renewTime": at}
	a := model.Action{Target: LeaseOf(node.Name), Op: model.Create, Edit: &model.Edit{Resource: Leases}}
	if found.UID != "" {
		a.Op, a.Target.UID, a.Edit.Changes = model.Patch, found.UID, []v1alpha1.Change{{Path: "/spec", From: found.Spec, To: encode(spec)}}
		return a
	}
	a.Edit.Object = object(a.Target, metav1.OwnerReference{APIVersion: "v1", Kind: string(model.KindNode), Name: node.Name, UID: types.UID(node.UID)}, nil, spec)
	return a
}

// Remediate makes the remediation. It is the node's record that owns it, so that it neither goes with the node nor outlives the record.
func Remediate(t v1alpha1.RemediationTemplate, record model.Record, found *model.HandOffAnswer) model.Action {
	node := record.Subject.Name
	owner := metav1.OwnerReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: string(model.KindNodeRecord), Name: node, UID: types.UID(record.UID)}
	a := model.Action{Target: RemediationOf(t, node), Op: model.Create, Edit: &model.Edit{Resource: found.Resource}}
	a.Edit.Object = object(a.Target, owner, map[string]string{nodeAnnotation: node, templateAnnotation: t.Name}, found.Spec)
	return a
}

func object(ref model.Ref, owner metav1.OwnerReference, annotations map[string]string, spec any) string {
	return encode(model.Document{
		"apiVersion": ref.APIVersion, "kind": ref.Kind, "spec": spec,
		"metadata": metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name, Annotations: annotations, OwnerReferences: []metav1.OwnerReference{owner}},
	})
}

func encode(value any) string {
	text, _ := json.Marshal(value) // each is one of Kubernetes' types, or came from JSON
	return string(text)
}

// Done is the reason that tells of a call, on the Lease or else on the remediation, once it has landed.
func Done(op model.Op, onLease bool) model.Reason {
	switch {
	case op == model.Delete:
		return model.ReasonDeleted
	case onLease:
		return model.ReasonLeaseTaken
	default:
		return model.ReasonHandedOff
	}
}
