// Package translate turns Kubernetes' objects into the small types of Suture's model. What it
// leaves out, such as env values and termination messages, never reaches a cache, a log or a status.
package translate

import (
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/obstacle"
)

func ref(gvk schema.GroupVersionKind, o metav1.Object) model.Ref {
	return model.Ref{
		Subject:    model.Subject{Kind: model.KindOf(gvk), Namespace: o.GetNamespace(), Name: o.GetName()},
		APIVersion: gvk.GroupVersion().String(),
		UID:        string(o.GetUID()),
	}
}

// controller gives the object that controls another, if one does.
func controller(o metav1.Object) (model.Ref, bool) {
	owner := metav1.GetControllerOfNoCopy(o)
	if owner == nil {
		return model.Ref{}, false
	}
	named := &metav1.ObjectMeta{Namespace: o.GetNamespace(), Name: owner.Name, UID: owner.UID}
	return ref(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), named), true
}

// written is when an object was last written.
func written(o metav1.Object) time.Time {
	last := o.GetCreationTimestamp().UTC()
	for _, write := range o.GetManagedFields() {
		if write.Time != nil {
			last = model.Later(last, write.Time.UTC())
		}
	}
	return last
}

// optOut finds a mark that asks for an object to be left alone. Autoscalers' marks count whatever
// their prefix, and a value that is not plainly the opposite counts as set.
func optOut(o metav1.Object) string {
	for _, marks := range []map[string]string{o.GetAnnotations(), o.GetLabels()} {
		for _, key := range slices.Sorted(maps.Keys(marks)) {
			value := marks[key]
			asksToStay := key == v1alpha1.ExcludeMark || markName(key) == "do-not-disrupt"
			if (asksToStay && !says(value, "false")) || (markName(key) == "safe-to-evict" && !says(value, "true")) {
				return model.Line(key + "=" + value)
			}
		}
	}
	return ""
}

func safeToEvict(o metav1.Object) bool {
	for key, value := range o.GetAnnotations() {
		if markName(key) == "safe-to-evict" && says(value, "true") {
			return true
		}
	}
	return false
}

func markName(key string) string { return key[strings.LastIndex(key, "/")+1:] }

func says(value, word string) bool { return strings.EqualFold(strings.TrimSpace(value), word) }

func words(reason, message string) string { return obstacle.Quote(reason, message) }
