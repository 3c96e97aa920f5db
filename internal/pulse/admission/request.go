package admission

import (
	"encoding/json"
	"fmt"
	"path"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"suture.dev/suture/internal/core/model"
)

// request is what the API server asks about.
type request admissionv1.AdmissionRequest

func (q *request) evicts() bool  { return q.is(admissionv1.Create, "pods", "eviction") }
func (q *request) deletes() bool { return q.is(admissionv1.Delete, "pods", "") }
func (q *request) updatesNode() bool {
	return q.is(admissionv1.Update, "nodes", "")
}

func (q *request) is(operation admissionv1.Operation, resource, subresource string) bool {
	return q.Operation == operation && q.Resource.Group == corev1.GroupName && q.Resource.Resource == resource && q.SubResource == subresource
}

// name is the target's. Where a collection is deleted, each pod is reviewed, and named only in the old object.
func (q *request) name() string {
	if q.Name != "" {
		return q.Name
	}
	if pod, err := decode[corev1.Pod](q.OldObject); err == nil {
		return pod.Name
	}
	return ""
}

func (q *request) target() string {
	return model.Line(path.Join(q.Namespace, q.Resource.Resource, q.name()))
}

func (q *request) String() string {
	return string(q.Operation) + " of " + path.Join(q.Resource.Group, q.Resource.Resource, q.SubResource)
}

// decode leaves the cause out of its error, since that may quote the object.
func decode[Object any](raw runtime.RawExtension) (*Object, error) {
	object := new(Object)
	if json.Unmarshal(raw.Raw, object) != nil {
		return nil, fmt.Errorf("the request has no readable %T", *object)
	}
	return object, nil
}

// change gives an update's object as it is, and as it would be.
func change[Object any](q *request) (before, after *Object, err error) {
	if before, err = decode[Object](q.OldObject); err != nil {
		return nil, nil, err
	}
	after, err = decode[Object](q.Object)
	return before, after, err
}
