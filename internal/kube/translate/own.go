package translate

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// Record reads a WorkloadHealth. One that is not named after its workload is a person's copy, and not a record.
func Record(h *v1alpha1.WorkloadHealth) (r model.Record, genuine bool) {
	r = model.Record{
		Subject: model.Subject{Kind: model.Kind(h.Spec.Workload.Kind), Namespace: h.Namespace, Name: h.Spec.Workload.Name},
		UID:     string(h.UID), Version: h.ResourceVersion, Generation: h.Generation, Created: h.CreationTimestamp.UTC(),
		Override: says(h.Annotations[v1alpha1.OverrideAnnotation], "true") || says(h.Annotations[v1alpha1.BareOverrideAnnotation], "true"),
		Status:   h.Status,
	}
	if text, kept := h.Annotations[v1alpha1.JournalAnnotation]; kept {
		var err error
		if r.Journal, err = journal.Decode(text); err != nil {
			r.Unreadable = model.Line(err.Error())
		}
	}
	return r, r.Subject.RecordName() == h.Name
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
