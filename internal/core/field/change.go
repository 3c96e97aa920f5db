package field

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Plan gives the changes that it takes for an object to have some values. Where a field's parent is missing, the change
// is to that, so that to reverse it leaves nothing behind.
func Plan(object model.Document, wanted []v1alpha1.Change) ([]v1alpha1.Change, error) {
	after, err := Apply(object, wanted)
	if err != nil {
		return nil, err
	}
	var changes []v1alpha1.Change
	for _, w := range wanted {
		path := firstMissing(object, w.Path)
		if c := (v1alpha1.Change{Path: path, From: Get(object, path), To: Get(after, path)}); c.From != c.To && !slices.Contains(changes, c) {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

func firstMissing(object model.Document, path string) (prefix string) {
	for _, segment := range segments(path) {
		if prefix += "/" + segment; Get(object, prefix) == "" {
			break
		}
	}
	return prefix
}

// Apply gives a copy of an object with some changes made, whatever they were to be from.
func Apply(object model.Document, changes []v1alpha1.Change) (model.Document, error) {
	after := runtime.DeepCopyJSON(object)
	for _, c := range changes {
		if err := Set(after, c.Path, c.To); err != nil {
			return nil, err
		}
	}
	return after, nil
}

// Due is true if each field has the value that it is to be changed from.
func Due(object model.Document, changes ...v1alpha1.Change) bool {
	return !slices.ContainsFunc(changes, func(c v1alpha1.Change) bool { return Get(object, c.Path) != c.From })
}

// Made is true if each has the value that it is to be changed to.
func Made(object model.Document, changes ...v1alpha1.Change) bool {
	return Due(object, Reverse(changes)...)
}

// Reverse gives the changes that take some back.
func Reverse(changes []v1alpha1.Change) (back []v1alpha1.Change) {
	for _, c := range slices.Backward(changes) {
		back = append(back, v1alpha1.Change{Path: c.Path, From: c.To, To: c.From})
	}
	return back
}
