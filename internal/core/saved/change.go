package saved

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

var annotationPath = field.Annotation(v1alpha1.SavedAnnotation)

// Diff takes missing labels and annotations for empty ones, so that each is a field of its own, apart from Suture's.
func Diff(before, after model.Document) []v1alpha1.Change {
	return field.Diff(withMarks(before), withMarks(after))
}

func withMarks(object model.Document) model.Document {
	metadata := map[string]any{"labels": map[string]any{}, "annotations": map[string]any{}}
	own, _ := object["metadata"].(map[string]any)
	for key, value := range own {
		if value != nil {
			metadata[key] = value
		}
	}
	object = maps.Clone(object)
	object["metadata"] = metadata
	return object
}

// Foreseen gives what some changes came to in a dry run. A wake looks for the values as they are stored, such as 1Gi for 1024Mi.
func Foreseen(before, after model.Document, asked []v1alpha1.Change) ([]v1alpha1.Change, error) {
	changes := slices.DeleteFunc(Diff(before, after), func(c v1alpha1.Change) bool {
		return !slices.ContainsFunc(asked, func(a v1alpha1.Change) bool { return field.Within(c.Path, a.Path) || field.Within(a.Path, c.Path) })
	})
	if len(changes) == 0 {
		return nil, errors.New("the API server would store it as it is now")
	}
	return changes, nil
}

// Keep gives the change that writes a saved state on an object that has none.
func Keep(s model.Saved) (v1alpha1.Change, error) {
	text := Encode(s)
	if len(text) > maxBytes || len(s.Changes) > maxFields {
		return v1alpha1.Change{}, errTooLarge
	}
	return v1alpha1.Change{Path: annotationPath, To: field.Text(text)}, nil
}

// Drop gives the change that removes an annotation.
func Drop(annotation string) v1alpha1.Change {
	return v1alpha1.Change{Path: annotationPath, From: field.Text(annotation)}
}

// Restore gives the changes that wake an object. A field that others have changed since is left as it is, but for the
// items that sleep added to a list.
func Restore(object model.Document, s *model.Saved) []v1alpha1.Change {
	awake := runtime.DeepCopyJSON(object)
	for _, c := range slices.Backward(s.Changes) {
		value := c.From
		if found := field.Get(awake, c.Path); found != c.To {
			value = withoutAdded(found, c)
		}
		_ = field.Set(awake, c.Path, value) // it fails only where others have taken away the list that the field was in
	}
	return Diff(object, awake)
}

// withoutAdded gives what was found as it is, unless that is a list with more of some items than it had awake.
func withoutAdded(found string, c v1alpha1.Change) string {
	var now, awake, asleep []any
	if json.Unmarshal([]byte(found), &now) != nil || json.Unmarshal([]byte(c.To), &asleep) != nil || json.Unmarshal([]byte(cmp.Or(c.From, "[]")), &awake) != nil {
		return found
	}
	had, surplus := map[string]int{}, map[string]int{}
	for _, item := range awake {
		had[field.Text(item)]++
	}
	for _, item := range asleep {
		surplus[field.Text(item)]++
	}
	for item, n := range had {
		if surplus[item] -= n; surplus[item] < 0 { // sleep did more than add
			return found
		}
	}
	return field.Text(slices.DeleteFunc(now, func(item any) bool {
		text := field.Text(item)
		if had[text]--; had[text] >= 0 {
			return false
		}
		surplus[text]--
		return surplus[text] >= 0
	}))
}
