package doctor

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"suture.dev/suture/api/v1alpha1"
)

// A definition is the part of a CRD that says what can be stored. Its descriptions are left out.
type definition struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Versions []struct {
			Name   string
			Schema struct{ OpenAPIV3Schema schema }
		}
	}
}

type schema struct {
	Properties map[string]schema
	Items      *schema
	Enum       []json.RawMessage
}

func definitionOf(crd *unstructured.Unstructured) (d definition, err error) {
	text, err := crd.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(text, &d)
	}
	return d, err
}

// fields names each field, and each value of an enum. The API server drops the one, and refuses the other, unless it is there.
func (d definition) fields() (fields []string) {
	for _, v := range d.Spec.Versions {
		fields = append(fields, v.Schema.OpenAPIV3Schema.fields(v.Name)...)
	}
	return fields
}

// lacks names a few of the fields that another has, and this one has not.
func (d definition) lacks(wanted definition) string {
	has := d.fields()
	lacking := slices.DeleteFunc(wanted.fields(), func(field string) bool { return slices.Contains(has, field) })
	return strings.Join(lacking[:min(len(lacking), 3)], ", ")
}

func (s schema) fields(path string) []string {
	fields := []string{path}
	for _, value := range s.Enum {
		fields = append(fields, fmt.Sprintf("%s=%s", path, value))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		fields = append(fields, s.Properties[name].fields(path+"."+name)...)
	}
	if s.Items != nil {
		fields = append(fields, s.Items.fields(path+"[]")...)
	}
	return fields
}

func (f *facts) serves(crd string) bool {
	return slices.ContainsFunc(f.served.value.APIResources, func(r metav1.APIResource) bool { return r.Name+"."+v1alpha1.GroupVersion.Group == crd })
}

func definitions(f *facts) finding {
	var behind, ahead []string
	var hidden error
	step := "suture install --crds-only"
	for _, name := range f.wanted.crdNames() {
		crd, want := f.crds[name], f.wanted.crds[name]
		switch lacks := crd.value.lacks(want); {
		case crd.missing():
			behind = append(behind, name+" is missing")
		case !f.served.hidden() && !f.serves(name):
			behind = append(behind, name+" is not served")
		case crd.hidden():
			hidden = crd.err
		case lacks != "":
			behind = append(behind, name+" lacks "+lacks)
		case !reflect.DeepEqual(crd.value.Spec, want.Spec):
			ahead = append(ahead, name)
		}
		if ofHelm(crd.value.Metadata) && f.tool() == byHelm {
			step = f.reinstall("crds")
		}
	}
	switch {
	case len(behind) > 0 && f.skewed():
		return warning("they are older than this command, which is not of the operator's release").with(behind...).mend(matchReleases)
	case len(behind) > 0:
		return failed("some are missing or stale, so Suture cannot store all that it writes").with(behind...).mend(step)
	case hidden != nil:
		return unseen(hidden)
	case len(ahead) > 0:
		return warning("some have fields that this command does not know").with(ahead...).mend("use the suture command of the release that installed them")
	default:
		return ok("all %d are served, with every field of this release", len(f.wanted.crds))
	}
}
