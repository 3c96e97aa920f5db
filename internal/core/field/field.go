// Package field reads and sets the fields of an object of any kind, by path. A value is JSON text, and a field that is
// not there has the empty text, so values compare with ==.
package field

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"suture.dev/suture/internal/core/model"
)

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

func segments(path string) []string { return strings.Split(path, "/")[1:] }

// Get gives a field's value.
func Get(object model.Document, path string) string {
	var node any = object
	for _, segment := range segments(path) {
		switch parent := node.(type) {
		case map[string]any:
			node = parent[unescape.Replace(segment)]
		case []any:
			if node = nil; item(parent, segment) >= 0 {
				node = parent[item(parent, segment)]
			}
		default:
			return ""
		}
	}
	return Text(node)
}

// Text gives a value that came from JSON as JSON. A null is no value.
func Text(value any) string {
	text, _ := json.Marshal(value) // what was decoded can be encoded
	if string(text) == "null" {
		return ""
	}
	return string(text)
}

// item finds one in a list by its index, or as key=value. It gives -1 if there is none.
func item(list []any, segment string) int {
	if key, value, keyed := strings.Cut(unescape.Replace(segment), "="); keyed {
		return slices.IndexFunc(list, func(one any) bool {
			fields, _ := one.(map[string]any)
			return fields[key] != nil && fmt.Sprint(fields[key]) == value
		})
	}
	if i, err := strconv.Atoi(segment); err == nil && i >= 0 && i < len(list) {
		return i
	}
	return -1
}

// Set sets or removes a field in place, and makes what is missing on the way to it.
func Set(object model.Document, path, text string) error {
	var value any
	if text != "" {
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			return fmt.Errorf("%s: the value is not JSON", path)
		}
	}
	if value == nil && Get(object, path) == "" {
		return nil
	}
	if _, err := set(object, segments(path), value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// set gives what is to take the node's place.
func set(node any, path []string, value any) (_ any, err error) {
	if len(path) == 0 {
		return value, nil
	}
	_, notIndex := strconv.Atoi(path[0])
	switch parent := node.(type) {
	case nil:
		if strings.Contains(path[0], "=") || notIndex == nil {
			return setItem(nil, path, value)
		}
		return set(map[string]any{}, path, value)
	case map[string]any:
		key := unescape.Replace(path[0])
		if parent[key], err = set(parent[key], path[1:], value); parent[key] == nil {
			delete(parent, key)
		}
		return parent, err
	case []any:
		return setItem(parent, path, value)
	default:
		return nil, fmt.Errorf("%s is looked for in what is neither an object nor a list", path[0])
	}
}

func setItem(list []any, path []string, value any) (_ any, err error) {
	i := item(list, path[0])
	key, name, keyed := strings.Cut(unescape.Replace(path[0]), "=")
	removes := len(path) == 1 && value == nil
	switch {
	case i < 0 && !keyed:
		return nil, fmt.Errorf("the list has no item %s; name one as in name=app", path[0])
	case removes && !keyed:
		return nil, errors.New("an item is removed only by its name, as the next would take its index")
	case removes:
		return slices.Delete(list, i, i+1), nil
	case i < 0:
		i, list = len(list), append(list, map[string]any{key: name})
	}
	if list[i], err = set(list[i], path[1:], value); err == nil && item(list, path[0]) != i {
		err = fmt.Errorf("the item would no longer have %s", path[0])
	}
	return list, err
}
