package admission

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/translate"
	"suture.dev/suture/internal/pulse/window"
)

// permitFor gives what a window must list for the request to pass, and the pass that came with it.
func permitFor(q *request) (permit window.Permit, pass string, err error) {
	switch {
	case q.evicts():
		return evictionPermit(q)
	case q.deletes():
		permit, err = deletePermit(q)
	case q.updatesNode():
		permit, err = taintPermit(q)
	default:
		err = fmt.Errorf("%s is nothing that a window can permit", q)
	}
	return permit, "", err
}

// evictionPermit has only the caller's precondition for the pod's UID. The API server then holds the caller to it.
func evictionPermit(q *request) (permit window.Permit, pass string, err error) {
	eviction, err := decode[policyv1.Eviction](q.Object)
	if err != nil {
		return permit, "", err
	}
	permit = window.Permit{Op: model.Evict, Namespace: q.Namespace, Name: q.Name}
	if options := eviction.DeleteOptions; options != nil && options.Preconditions != nil && options.Preconditions.UID != nil {
		permit.UID = string(*options.Preconditions.UID)
	}
	return permit, eviction.Annotations[v1alpha1.WindowAnnotation], nil
}

func deletePermit(q *request) (window.Permit, error) {
	pod, err := decode[corev1.Pod](q.OldObject)
	if err != nil {
		return window.Permit{}, err
	}
	return window.Permit{Op: model.Delete, Namespace: q.Namespace, Name: pod.Name, UID: string(pod.UID)}, nil
}

func taintPermit(q *request) (window.Permit, error) {
	before, after, err := change[corev1.Node](q)
	if err != nil {
		return window.Permit{}, err
	}
	added := slices.DeleteFunc(after.Spec.Taints, func(t corev1.Taint) bool {
		return slices.ContainsFunc(before.Spec.Taints, func(old corev1.Taint) bool { return old.MatchTaint(&t) && old.Value == t.Value })
	})
	if len(added) != 1 || !translate.OwnTaint(added[0]) {
		return window.Permit{}, fmt.Errorf("all that a window can permit on a node is to add the taint %s:NoSchedule", v1alpha1.TaintKey)
	}
	return window.Permit{Op: model.SetTaint, Name: before.Name, UID: string(before.UID)}, nil
}

func describe(p window.Permit) string {
	return fmt.Sprintf("%s %s with UID %s", strings.ToLower(string(p.Op)), strings.TrimPrefix(p.Namespace+"/"+p.Name, "/"), p.UID)
}
