// Package saved is what a sleeping object wakes to: the format of its annotation, and the changes that write and undo that.
package saved

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

// Version is that of the format.
const Version = 1

// The limits leave room for the object's other annotations.
const maxBytes, maxFields = 64 << 10, 256

var errTooLarge = fmt.Errorf("its saved values take more than %d KiB or %d fields", maxBytes>>10, maxFields)

type stored struct {
	Version   int           `json:"v"`
	SleepInfo string        `json:"sleepInfo"`
	Kind      model.Kind    `json:"kind"`
	At        time.Time     `json:"at"`
	Patched   bool          `json:"patched,omitempty"`
	Fields    []storedField `json:"fields"`
}

type storedField struct {
	Path   string          `json:"path"`
	Awake  json.RawMessage `json:"awake,omitempty"`
	Asleep json.RawMessage `json:"asleep,omitempty"`
}

// Encode gives the annotation's text.
func Encode(s model.Saved) string {
	out := stored{Version: Version, SleepInfo: s.SleepInfo, Kind: s.Kind, At: model.Second(s.At).Time, Patched: s.Patched}
	for _, c := range s.Changes {
		out.Fields = append(out.Fields, storedField{c.Path, json.RawMessage(c.From), json.RawMessage(c.To)})
	}
	return field.Text(out)
}

// Decode reads an annotation. Its errors quote no value.
func Decode(text string) (*model.Saved, error) {
	var header struct {
		Version int `json:"v"`
	}
	var in stored
	switch {
	case len(text) > maxBytes:
		return nil, errTooLarge
	case json.Unmarshal([]byte(text), &header) != nil || header.Version < 1:
		return nil, errors.New("it is not JSON with a version")
	case header.Version > Version:
		return nil, fmt.Errorf("it has version %d, from a later release of Suture", header.Version)
	case json.Unmarshal([]byte(text), &in) != nil || in.Kind == "" || len(in.Fields) == 0:
		return nil, errors.New("it lacks its kind or its fields, or has one of the wrong type")
	case len(in.Fields) > maxFields:
		return nil, errTooLarge
	}
	s := &model.Saved{SleepInfo: in.SleepInfo, Kind: in.Kind, At: in.At, Patched: in.Patched}
	for _, f := range in.Fields {
		c := v1alpha1.Change{Path: f.Path, From: canonical(f.Awake), To: canonical(f.Asleep)}
		if c.From == c.To || !Changeable(c.Path) {
			return nil, errors.New("it lists a field that sleep could not have changed")
		}
		s.Changes = append(s.Changes, c)
	}
	return s, nil
}

func canonical(text json.RawMessage) string {
	var value any
	_ = kubejson.Unmarshal(text, &value) // it is JSON, or empty for no value
	return field.Text(value)
}

// Changeable is false of the fields that say what an object is, or what has become of it.
func Changeable(path string) bool {
	if strings.Count(path, "/") > field.MaxDepth {
		return false
	}
	if field.Within(path, "/metadata") {
		return !field.Within(path, annotationPath) && (strings.HasPrefix(path, "/metadata/labels/") || strings.HasPrefix(path, "/metadata/annotations/"))
	}
	return strings.HasPrefix(path, "/") && !field.Within(path, "/status") && path != "/kind" && path != "/apiVersion"
}
