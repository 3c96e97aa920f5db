package translate

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// Record reads a WorkloadHealth or a GroupHealth. One that is not named after its subject is a person's copy, and not a record.
func Record(h metav1.Object) (r model.Record, genuine bool) {
	annotations := h.GetAnnotations()
	r = model.Record{
		UID: string(h.GetUID()), Version: h.GetResourceVersion(), Generation: h.GetGeneration(), Created: h.GetCreationTimestamp().UTC(),
		Override: says(annotations[v1alpha1.OverrideAnnotation], "true") || says(annotations[v1alpha1.BareOverrideAnnotation], "true"),
	}
	var of v1alpha1.Reference
	switch h := h.(type) {
	case *v1alpha1.WorkloadHealth:
		of, r.Status = h.Spec.Workload, h.Status
	case *v1alpha1.GroupHealth:
		of, r.Status = h.Spec.Group, h.Status
	}
	r.Subject = model.Subject{Kind: model.Kind(of.Kind), Namespace: h.GetNamespace(), Name: of.Name}
	if text, kept := annotations[v1alpha1.JournalAnnotation]; kept {
		var err error
		if r.Journal, err = journal.Decode(text); err != nil {
			r.Unreadable = model.Line(err.Error())
		}
	}
	return r, r.Subject.RecordName() == h.GetName() && (r.Subject.Kind == model.KindOutage) == (h.GetNamespace() == "")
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
