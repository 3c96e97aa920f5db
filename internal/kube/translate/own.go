package translate

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// Record reads a WorkloadHealth, a NodeHealth or a GroupHealth. One that is not named after its subject is a person's copy, and not a record.
func Record(h metav1.Object) (r model.Record, genuine bool) {
	annotations := h.GetAnnotations()
	r = model.Record{
		UID: string(h.GetUID()), Version: h.GetResourceVersion(), Generation: h.GetGeneration(), Created: h.GetCreationTimestamp().UTC(),
		Override: says(annotations[v1alpha1.OverrideAnnotation], "true") || says(annotations[v1alpha1.BareOverrideAnnotation], "true"),
	}
	var of v1alpha1.Reference
	var kind model.Kind
	switch h := h.(type) {
	case *v1alpha1.WorkloadHealth:
		kind, of, r.Status = model.KindRecord, h.Spec.Workload, h.Status
	case *v1alpha1.NodeHealth:
		kind, of, r.Status = model.KindNodeRecord, v1alpha1.Reference{Kind: string(model.KindNode), Name: h.Name}, h.Status
	case *v1alpha1.GroupHealth:
		kind, of, r.Status = model.KindGroupRecord, h.Spec.Group, h.Status
	}
	if text, given := annotations[v1alpha1.ApprovalAnnotation]; given && of.Kind == string(model.KindRack) {
		if r.Approval = new(model.Approval); json.Unmarshal([]byte(text), r.Approval) != nil {
			*r.Approval = model.Approval{}
		}
	}
	r.Subject = model.Subject{Kind: model.Kind(of.Kind), Namespace: h.GetNamespace(), Name: of.Name}
	if text, kept := annotations[v1alpha1.JournalAnnotation]; kept {
		var err error
		if r.Journal, err = journal.Decode(text); err != nil {
			r.Unreadable = model.Line(err.Error())
		}
	}
	return r, r.Subject.RecordSubject() == model.Subject{Kind: kind, Namespace: h.GetNamespace(), Name: h.GetName()}
}

// Policy reads a HealingPolicy.
func Policy(p *v1alpha1.HealingPolicy) model.Directive {
	d := directive(kube.Policies, p, p.Status)
	d.Policy = new(p.Spec)
	return d
}

// ClusterPolicy reads the ClusterHealingPolicy.
func ClusterPolicy(p *v1alpha1.ClusterHealingPolicy) model.Directive {
	d := directive(kube.ClusterPolicies, p, p.Status)
	d.Cluster = new(p.Spec)
	return d
}

// Pause reads a Pause.
func Pause(p *v1alpha1.Pause) model.Directive {
	d := directive(kube.Pauses, p, p.Status)
	d.Pause = new(p.Spec)
	return d
}

func directive(r kube.Resource, o metav1.Object, status v1alpha1.DirectiveStatus) model.Directive {
	return model.Directive{Subject: ref(r.GroupVersionKind, o).Subject, Version: o.GetResourceVersion(), Generation: o.GetGeneration(), Status: status}
}
