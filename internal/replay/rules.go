package replay

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/zone"
)

// celRule is one of a CRD's x-kubernetes-validations. To run them would take the API server's own CEL libraries, which are
// large, so each is known here by its message, and a test fails for one that is not.
type celRule struct {
	Message string `json:"message"`
}

func rulesOf(schema *spec.Schema) (rules []celRule) {
	_ = schema.Extensions.GetObject("x-kubernetes-validations", &rules) // most fields have none
	return rules
}

// checkRules is for a value that has the types that its schema asks for.
func checkRules(schema *spec.Schema, value any, path string) (errs []error) {
	for _, rule := range rulesOf(schema) {
		if holds := rule.check(); holds != nil && !holds(value) {
			errs = append(errs, errors.New(strings.TrimPrefix(path+": "+rule.Message, ": ")))
		}
	}
	if listType, _ := schema.Extensions.GetString("x-kubernetes-list-type"); listType == "set" {
		items := as[[]any](value)
		for i, item := range items {
			if slices.Index(items, item) < i {
				errs = append(errs, fmt.Errorf("%s[%d] repeats an earlier item", path, i))
			}
		}
	}
	return errs
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func field(object any, name string) any { return as[map[string]any](object)[name] }

var (
	durationRule = regexp.MustCompile(`^must be a duration from (\w+) to (\w+),`)
	durationForm = regexp.MustCompile(`^([0-9]+([.][0-9]+)?(ms|s|m|h))+$`)
)

// check gives the rule's test, or nil if it is not known.
func (r celRule) check() func(value any) bool {
	if bounds := durationRule.FindStringSubmatch(r.Message); bounds != nil {
		least, _ := time.ParseDuration(bounds[1])
		most, _ := time.ParseDuration(bounds[2])
		return func(value any) bool {
			d, err := time.ParseDuration(as[string](value))
			return err == nil && durationForm.MatchString(as[string](value)) && least <= d && d <= most
		}
	}
	return checks[r.Message]
}

var checks = map[string]func(value any) bool{
	"metadata.name must be cluster": func(policy any) bool {
		return field(field(policy, "metadata"), "name") == v1alpha1.ClusterPolicyName
	},
	"bare, Job and DaemonSet pods are never touched": func(kind any) bool {
		return !slices.Contains([]string{"Pod", "Job", "CronJob", "DaemonSet"}, as[string](kind))
	},
	"must be an IANA time zone, such as Europe/Rome": func(name any) bool {
		_, err := zone.Named(as[string](name))
		return err == nil
	},
	"has an unknown field: it takes only matchLabels and matchExpressions": func(selector any) bool {
		fields := as[map[string]any](selector)
		for name := range fields {
			if name != "matchLabels" && name != "matchExpressions" {
				return false
			}
		}
		return true
	},
	"each key must be a valid label key": func(labels any) bool {
		for key := range as[map[string]any](labels) {
			if len(validation.IsQualifiedName(key)) > 0 {
				return false
			}
		}
		return true
	},
	"In and NotIn need values; Exists and DoesNotExist take none": func(term any) bool {
		operator := field(term, "operator")
		return (operator == "In" || operator == "NotIn") == (len(as[[]any](field(term, "values"))) > 0)
	},
}
