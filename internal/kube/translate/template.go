package translate

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// Template reads the pod template of a workload of a watched kind. What is injected into its pods later is left out, as
// a mesh's sidecar would have every workload need the mesh's control plane.
func Template(workload metav1.Object) topology.Template {
	var t corev1.PodTemplateSpec
	switch w := workload.(type) {
	case *appsv1.Deployment:
		t = w.Spec.Template
	case *appsv1.StatefulSet:
		t = w.Spec.Template
	case *appsv1.DaemonSet:
		t = w.Spec.Template
	case *unstructured.Unstructured:
		fields, _, _ := unstructured.NestedMap(w.Object, "spec", "template")
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &t) // one that is no template tells nothing
	}
	return template(workload, t)
}

// PodAsTemplate lets a pod stand in for its owner's template, where Suture does not watch the owner. Otherwise it is nil.
func PodAsTemplate(p *corev1.Pod, owner model.Kind) *topology.Template {
	if owner == model.KindReplicaSet || owner == model.KindStatefulSet || owner == model.KindDaemonSet {
		return nil
	}
	return new(template(p, corev1.PodTemplateSpec{ObjectMeta: p.ObjectMeta, Spec: p.Spec}))
}

func template(owner metav1.Object, t corev1.PodTemplateSpec) topology.Template {
	declared := cmp.Or(owner.GetAnnotations()[v1alpha1.DependsOnAnnotation], t.Annotations[v1alpha1.DependsOnAnnotation])
	return topology.Template{Labels: t.Labels, Declared: depend.Parse(owner.GetNamespace(), declared), Wiring: Wiring(owner.GetNamespace(), &t.Spec)}
}
