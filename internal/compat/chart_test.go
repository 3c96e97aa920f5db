package compat

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"suture.dev/suture/internal/install"
	"suture.dev/suture/internal/install/chart"
)

func chartFacts(*testing.T) (f facts) {
	c := must(chart.Load("1.0.0"))
	var s schema
	check(json.Unmarshal(c.Schema, &s))
	f.schema("values", s, s["definitions"].(schema))
	f.values("values", c.Values)

	everything := must(chart.Values{}.With(nil, []string{
		"sleep.enabled=true,alerts.tokenSecret=token,serviceMonitor.enabled=true,prometheusRule.enabled=true,dashboards.enabled=true,networkPolicy.enabled=true",
	}))
	for _, o := range must(install.Objects(everything)) {
		f.object(o)
	}
	return f
}

func (f *facts) values(subject string, value any) {
	within, _ := value.(map[string]any)
	for name, inner := range within {
		f.values(subject+"."+name, inner)
	}
	if len(within) == 0 {
		f.add(subject, "is by default %s", text(value))
	}
}

// object adds what users point at, and what the API server lets no upgrade change.
func (f *facts) object(o install.Object) {
	subject := install.Describe(o)
	f.add(subject, "is installed")
	if role, binds := o.Object["roleRef"].(map[string]any); binds {
		f.add(subject, "binds %s %s", role["kind"], role["name"])
	}
	switch o.GetKind() {
	case "Deployment":
		f.add(subject, "selects %s", text(nested(o, "selector")))
	case "Service":
		for _, port := range nested(o, "ports").([]any) {
			f.add(subject, "serves %s at %v", port.(map[string]any)["name"], port.(map[string]any)["port"])
		}
	}
}

func nested(o install.Object, field string) any {
	value, _, err := unstructured.NestedFieldNoCopy(o.Object, "spec", field)
	return must(value, err)
}
