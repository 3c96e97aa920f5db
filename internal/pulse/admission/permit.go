package admission

import (
	"fmt"
	"path"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	case q.updatesNode():
		permit, err = taintPermit(q)
	default:
		permit, err = editPermit(q)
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

// edits are the operations that a window can permit. A patch reaches admission as an update.
var edits = map[admissionv1.Operation]model.Op{admissionv1.Create: model.Create, admissionv1.Update: model.Patch, admissionv1.Delete: model.Delete}

// editPermit has the name and the UID from what is stored, which the caller cannot choose. A Scale has those of what it scales.
func editPermit(q *request) (window.Permit, error) {
	op, known := edits[q.Operation]
	if !known {
		return window.Permit{}, fmt.Errorf("%s is nothing that a window can permit", q)
	}
	permit := window.Permit{Op: op, Namespace: q.Namespace, Name: q.Name, Resource: window.ResourceOf(op, q.Resource.Group, q.Resource.Resource, q.SubResource)}
	if op == model.Create {
		return permit, nil
	}
	stored, err := decode[metav1.PartialObjectMetadata](q.OldObject)
	if err != nil {
		return window.Permit{}, err
	}
	permit.Name, permit.UID = stored.Name, string(stored.UID)
	return permit, nil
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
	words := strings.Join(strings.Fields(strings.ToLower(string(p.Op))+" "+p.Resource+" "+path.Join(p.Namespace, p.Name)), " ")
	if p.Op == model.Create {
		return words
	}
	return words + " with UID " + p.UID
}
