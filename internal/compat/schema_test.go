package compat

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"suture.dev/suture/deploy"
)

// schema is JSON Schema, kept loose so that no keyword can go unseen.
type schema = map[string]any

// nature lists the keywords that say what a field is. Any other that does not lead to more fields is a limit.
var nature = []string{
	"default", "nullable", "x-kubernetes-int-or-string", "x-kubernetes-list-map-keys", "x-kubernetes-list-type",
	"x-kubernetes-map-type", "x-kubernetes-preserve-unknown-fields",
}

// schema adds the facts of a field, and of all within it. References are to the definitions.
func (f *facts) schema(subject string, s, definitions schema) {
	if ref, is := s["$ref"].(string); is {
		s = maps.Clone(s)
		delete(s, "$ref")
		maps.Copy(s, definitions[path.Base(ref)].(schema))
	}
	is := "is any value"
	if kind, given := s["type"]; given {
		is = "is " + strings.ReplaceAll(text(kind), `"`, "")
	}
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		switch value := s[keyword]; keyword {
		case "type", "description", "title", "$schema", "definitions":
		case "properties":
			for name, inner := range value.(schema) {
				f.schema(subject+"."+name, inner.(schema), definitions)
			}
		case "items":
			f.schema(subject+"[]", value.(schema), definitions)
		default:
			if inner, has := value.(schema); has && keyword == "additionalProperties" {
				f.schema(subject+".*", inner, definitions)
			} else if slices.Contains(nature, keyword) {
				is += ", " + strings.TrimPrefix(keyword, "x-kubernetes-") + " " + text(value)
			} else {
				f.limits(subject, keyword, value)
			}
		}
	}
	f.add(subject, "%s", is)
}

func (f *facts) limits(subject, keyword string, value any) {
	list, _ := value.([]any)
	switch keyword {
	case "required":
		for _, name := range list {
			f.add(subject, limit+"requires %s", name)
		}
	case "x-kubernetes-validations":
		for _, v := range list {
			f.add(subject, limit+"rule %s", strings.Join(strings.Fields(v.(schema)["rule"].(string)), " "))
		}
	case "enum":
		var values []string
		for _, v := range list {
			values = append(values, text(v))
		}
		f.add(subject, limit+"enum %s", strings.Join(slices.Sorted(slices.Values(values)), " | "))
	default:
		f.add(subject, limit+"%s %s", keyword, text(value))
	}
}

func text(value any) string { return string(must(json.Marshal(value))) }

// crd is what users can rely on in one.
type crd struct {
	Spec struct {
		Group, Scope string
		Names        struct {
			Kind, Plural, Singular string
			ShortNames, Categories []string
		}
		Versions []struct {
			Name                     string
			Served                   bool
			Subresources             map[string]any
			AdditionalPrinterColumns []struct{ Name, JSONPath string }
			Schema                   struct{ OpenAPIV3Schema schema }
		}
	}
}

func crds() (all []crd) {
	for _, name := range append(must(fs.Glob(deploy.Manifests, "crds/*")), must(fs.Glob(deploy.Manifests, "sleep/*"))...) {
		var c crd
		check(yaml.Unmarshal(must(deploy.Manifests.ReadFile(name)), &c))
		all = append(all, c)
	}
	return all
}

func crdFacts(*testing.T) (f facts) {
	for _, c := range crds() {
		names := c.Spec.Names
		f.add(names.Kind, "is %s.%s, %s", names.Plural, c.Spec.Group, c.Spec.Scope)
		for _, name := range slices.Concat([]string{names.Singular}, names.ShortNames, names.Categories) {
			f.add(names.Kind, "answers to %s", name)
		}
		for _, v := range c.Spec.Versions {
			if !v.Served {
				continue
			}
			subject := names.Kind + "/" + v.Name
			for name := range v.Subresources {
				f.add(subject, "has the subresource %s", name)
			}
			for _, column := range v.AdditionalPrinterColumns {
				f.add(subject, "has the column %s, from %s", column.Name, column.JSONPath)
			}
			f.schema(subject, v.Schema.OpenAPIV3Schema, nil)
		}
	}
	return f
}
