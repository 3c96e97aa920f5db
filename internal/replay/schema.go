package replay

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/deploy"
	"suture.dev/suture/internal/kube"
)

// schemaOf reads that of one of Suture's resources from its CRD.
func schemaOf(r kube.Resource) (*spec.Schema, error) {
	folder := "crds/"
	if r == kube.SleepInfos {
		folder = "sleep/"
	}
	text, err := deploy.Manifests.ReadFile(folder + r.Group + "_" + r.Plural + ".yaml")
	if err != nil {
		return nil, err
	}
	var crd struct {
		Spec struct {
			Versions []struct {
				Name   string
				Schema struct{ OpenAPIV3Schema *spec.Schema }
			}
		}
	}
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return nil, fmt.Errorf("read the embedded CRD of %s: %w", r.Plural, err)
	}
	for _, v := range crd.Spec.Versions {
		if v.Name == r.Version {
			return v.Schema.OpenAPIV3Schema, nil
		}
	}
	return nil, fmt.Errorf("the embedded CRD of %s has no version %s", r.Plural, r.Version)
}

// conform fills in an object's defaults, holds it to its schema, and gives its JSON. Each step rests on the one before.
func conform(schema *spec.Schema, fields map[string]any) ([]byte, error) {
	if err := problems(walk(schema, fields, "", checkSize)); err != nil {
		return nil, err
	}
	if err := problems(walk(schema, fields, "", complete)); err != nil {
		return nil, err
	}
	if err := problems(validate.NewSchemaValidator(schema, nil, "", strfmt.Default).Validate(fields).Errors); err != nil {
		return nil, err
	}
	if err := problems(walk(schema, fields, "", checkRules)); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

// walk visits a value, and then those within it that the schema describes.
func walk(schema *spec.Schema, value any, path string, visit func(*spec.Schema, any, string) []error) []error {
	errs := visit(schema, value, path)
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			if inner, known := schema.Properties[name]; known {
				errs = append(errs, walk(&inner, field, within(path, name), visit)...)
			}
		}
	case []any:
		for i := 0; schema.Items != nil && i < len(value); i++ {
			errs = append(errs, walk(schema.Items.Schema, value[i], fmt.Sprintf("%s[%d]", path, i), visit)...)
		}
	}
	return errs
}

// checkSize comes first, as the validator's time goes with the square of the number of its errors. For that
// reason too, each map of labels is validated by itself.
func checkSize(schema *spec.Schema, value any, path string) []error {
	count, most := len(as[[]any](value)), schema.MaxItems
	fields, isObject := value.(map[string]any)
	if isObject {
		count, most = len(fields), schema.MaxProperties
	}
	switch {
	case most != nil && int64(count) > *most:
		return []error{fmt.Errorf("%s has more than the limit of %d items", path, *most)}
	case most != nil && isObject:
		maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil }) // as complete does
		return validate.NewSchemaValidator(schema, nil, path, strfmt.Default).Validate(fields).Errors
	}
	return nil
}

func within(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

// complete drops an object's nulls, gives it its defaults, and names its unknown fields.
func complete(schema *spec.Schema, value any, path string) (errs []error) {
	fields, isObject := value.(map[string]any)
	if !isObject {
		return nil
	}
	for name, field := range fields {
		if _, known := schema.Properties[name]; !known && len(schema.Properties) > 0 {
			names := slices.Sorted(maps.Keys(schema.Properties))
			errs = append(errs, fmt.Errorf("%s is an unknown field (there are %s)", within(path, name), strings.Join(names, ", ")))
		} else if field == nil {
			delete(fields, name)
		}
	}
	for name, inner := range schema.Properties {
		if _, set := fields[name]; !set && inner.Default != nil {
			fields[name] = inner.Default
		}
	}
	return errs
}
