package obstacle_test

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"suture.dev/suture/internal/kube/obstacle"
)

func TestAnObjectionQuotesNoValue(t *testing.T) {
	spec := field.NewPath("spec")
	for want, fault := range map[string]*field.Error{
		`spec: Invalid value: unknown field "replica"`: field.Invalid(spec, `{"env":"hunter2: x"}`, `unknown field "replica"`),
		"spec: Invalid value: field is immutable":      field.Invalid(spec, map[string]string{"password": "hunter2"}, "field is immutable"),
		"spec: Invalid value":                          field.Invalid(spec, "hunter2\x00", "no control characters"),
		"spec: Duplicate value":                        field.Duplicate(spec, "hunter2"),
		"spec: Required value: give one":               field.Required(spec, "give one"),
		"spec: Forbidden: may not change":              field.Forbidden(spec, "may not change\n- hunter2\n+ other"),
	} {
		err := obstacle.Objection(apierrors.NewInvalid(schema.GroupKind{Kind: "Pod"}, "web", field.ErrorList{fault}))
		if err.Error() != "it would be invalid: "+want || !apierrors.IsInvalid(err) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
