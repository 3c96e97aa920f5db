package dump

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"
)

// Object is one object of a file, not yet decoded.
type Object struct {
	metav1.TypeMeta
	// Place is its file, its document and, in a list, its item.
	Place string
	JSON  []byte
	// list is the place of the list that it is an item of, if any.
	list      string
	hasStatus bool
}

// head is what tells a list from an object, and one kind from another.
type head struct {
	metav1.TypeMeta
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Items  []json.RawMessage `json:"items"`
	Status json.RawMessage   `json:"status"`
}

// list is a List, or a typed one such as a PodList, whose items have no kind of their own.
type list struct {
	place string
	of    metav1.TypeMeta
}

// open gives take an object, or each item of a list.
func (f form) open(place string, value []byte, in list, take func(Object) error) error {
	var h head
	var into any = &h
	if value[0] == '[' { // as from jq .items
		h.Kind, into = "List", &h.Items
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(value, into); err != nil {
		return fmt.Errorf("%s: this is not a Kubernetes object (%s); %s", place, discreet(err), f.wanted)
	}
	h.Kind, h.APIVersion = cmp.Or(h.Kind, in.of.Kind), cmp.Or(h.APIVersion, in.of.APIVersion)
	kind, isList := strings.CutSuffix(h.Kind, "List")
	switch unnamed := h.Metadata.Name == ""; {
	case unnamed && isList && in.place != "":
		return fmt.Errorf("%s: a list within a list cannot be read; make each a document of its own", place)
	case unnamed && isList:
		return f.each(list{place, metav1.TypeMeta{Kind: kind, APIVersion: h.APIVersion}}, h.Items, take)
	case unnamed && h.Items != nil:
		return fmt.Errorf(`%s: this list is cut short at item %d, as it lacks the "kind: List" that kubectl writes after the items; dump it again`, place, len(h.Items))
	case h.Kind == "" || h.APIVersion == "":
		return fmt.Errorf("%s: this has no kind or no apiVersion; %s", place, f.wanted)
	}
	return take(Object{TypeMeta: h.TypeMeta, Place: place, JSON: value, list: in.place, hasStatus: h.Status != nil})
}

func (f form) each(l list, items []json.RawMessage, take func(Object) error) error {
	for i, item := range items {
		if empty(item) {
			continue
		}
		if err := f.open(fmt.Sprintf("%s, item %d", l.place, i+1), item, l, take); err != nil {
			return err
		}
		items[i] = nil // a large dump is not held twice
	}
	return nil
}

func empty(value []byte) bool { return string(value) == "null" }

// Decode fills a Go value, and passes over the fields that it lacks.
func (o Object) Decode(into any) error {
	if err := kjson.UnmarshalCaseSensitivePreserveInts(o.JSON, into); err != nil {
		return fmt.Errorf("%s: this %s is damaged: %s", o.Place, o.Kind, discreet(err))
	}
	return nil
}
