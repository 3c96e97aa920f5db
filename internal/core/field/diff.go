package field

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Empty is the value of an object with no fields.
const Empty = "{}"

// MaxDepth is the most segments that Diff gives a path. What lies deeper is one value.
const MaxDepth = 32

var escape = strings.NewReplacer("~", "~0", "/", "~1")

// Diff gives the finest changes that lead from one object to another. A missing parent is made Empty by a change of its
// own, ahead of its fields. A list whose length changes is one value.
func Diff(before, after model.Document) []v1alpha1.Change { return diff("", MaxDepth, before, after) }

func diff(path string, room int, before, after any) (changes []v1alpha1.Change) {
	switch to := after.(type) {
	case map[string]any:
		from, is := before.(map[string]any)
		if (!is && before != nil) || room == 0 {
			break
		}
		if !is {
			changes = append(changes, v1alpha1.Change{Path: path, To: Empty})
		}
		keys := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			changes = append(changes, diff(path+"/"+escape.Replace(key), room-1, from[key], to[key])...)
		}
		return changes
	case []any:
		from, is := before.([]any)
		if !is || room == 0 || len(from) != len(to) || slices.Contains(from, nil) || slices.Contains(to, nil) {
			break
		}
		for i := range to {
			changes = append(changes, diff(path+"/"+strconv.Itoa(i), room-1, from[i], to[i])...)
		}
		return changes
	}
	if from, to := Text(before), Text(after); from != to {
		changes = append(changes, v1alpha1.Change{Path: path, From: from, To: to})
	}
	return changes
}

// Within is true of a path that is another, or lies below it.
func Within(path, outer string) bool { return strings.HasPrefix(path+"/", outer+"/") }

// Annotation gives the path of one.
func Annotation(key string) string { return "/metadata/annotations/" + escape.Replace(key) }
