package expr_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/expr"
	"suture.dev/suture/internal/core/model"
)

func document(t *testing.T, text string) (o model.Document) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestValues(t *testing.T) {
	facts := expr.Facts{
		Trigger: map[string]string{"why": `"}], $(x) {{ 1+1 }}`}, Value: 0.5, Object: document(t, `{"spec":{"replicas":3,"memory":"768Mi"}}`),
		Pods: []model.Document{{"up": true}, {"up": false}},
	}
	for e, want := range map[v1alpha1.Expression]string{
		"trigger.why": `"\"}], $(x) {{ 1+1 }}"`,
		"math.least(object.spec.replicas * 1000000, 2000000)":                         "2000000",
		"asQuantity(math.least(quantity(object.spec.memory) * 2.0, quantity('1Gi')))": `"1Gi"`,
		"asQuantity(quantity('250m') * 3.0)":                                          `"750m"`,
		"value < 1 && !firing":                                                        "true",
		"object.?status.?ready.orValue(0)":                                            "0",
		"pods.filter(p, p.up).size()":                                                 "1",
		"{'pool': trigger.?pool.orValue('fast')}":                                     `{"pool":"fast"}`,
		"null":                        "",
		"object.status":               "error: no such key: status",
		"quantity('much')":            "error: quantity takes one such as 250m or 1Gi",
		"asQuantity(1.0 / 0.0)":       "error: asQuantity takes a number of 8Pi at most",
		"quantity('1e999999999') > 1": "true",
		"rolledOut(object)":           "error: rolledOut takes a Deployment, a StatefulSet or a DaemonSet that exists",
	} {
		got, err := expr.JSON(e, facts)
		if err != nil {
			got = "error: " + err.Error()
		}
		if got != want {
			t.Errorf("%s gives %s, not %s", e, got, want)
		}
	}
	if gone, err := expr.Eval[bool]("object == null && size(pods) == 0", expr.Facts{}); !gone {
		t.Errorf("with no object: %v", err)
	}
}

func TestARolloutIsDoneOnlyOnceItsControllerHasSeenItAndNoOldPodIsLeft(t *testing.T) {
	for status, want := range map[string]bool{
		`"observedGeneration":2,"replicas":2,"updatedReplicas":2,"availableReplicas":2`: true,
		`"observedGeneration":1,"replicas":2,"updatedReplicas":2,"availableReplicas":2`: false,
		`"observedGeneration":2,"replicas":3,"updatedReplicas":2,"availableReplicas":2`: false,
		`"observedGeneration":2,"replicas":2,"updatedReplicas":2`:                       false,
	} {
		o := document(t, fmt.Sprintf(`{"kind":"Deployment","metadata":{"generation":2},"spec":{"replicas":2},"status":{%s}}`, status))
		if got, err := expr.Eval[bool]("rolledOut(object)", expr.Facts{Object: o}); got != want || err != nil {
			t.Errorf("%s: %v, %v", status, got, err)
		}
	}
}

func TestCheck(t *testing.T) {
	for e, want := range map[v1alpha1.Expression]string{
		"object.spec.paused": "",
		"pods.filter(p, p.up).all(p, p.spec.containers.exists(c, c.name in ['a', 'b']))": "",
		"object.a >": "at column 11: Syntax error",
		"google.protobuf.ListValue{values: [pods]}.all(a, true)": "no messages",
		"objet.a":                       "undeclared reference to 'objet'",
		"value > 1":                     "there is no value here",
		"size(pods)":                    "it gives a int, where a bool is needed",
		"object.a.matches('(')":         "invalid matches argument",
		"pods.map(p, [p, p]) == []":     "undeclared reference",
		"[[pods, pods]].all(a, a == a)": "written out",
		"(pods + [pods]).filter(a, true).all(a, true)":           "written out",
		"{'a': [pods]}.a.all(a, true)":                           "written out",
		"optional.of([pods, pods]).optMap(a, [a, a]).hasValue()": "written out",
	} {
		err := expr.Check(e, expr.Truth, expr.Object, expr.Pods)
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %v", e, err)
		}
	}
}

func TestACostlyExpressionIsStopped(t *testing.T) {
	pod := model.Document{"spec": model.Document{"args": slices.Repeat([]any{"a"}, 300)}}
	facts := expr.Facts{Pods: slices.Repeat([]model.Document{pod}, 100), Object: model.Document{"text": strings.Repeat("a", 1<<20)}}
	for _, e := range []string{
		"pods.all(a, pods.all(b, pods.all(c, true)))",
		"pods.all(a, pods.all(b, a.spec == b.spec))",
		"[" + strings.Repeat("pods, ", 300) + "]",
		"[" + strings.Repeat("object, ", 200) + "]",
	} {
		if _, err := expr.JSON(v1alpha1.Expression(e), facts); !errors.Is(err, expr.ErrCostly) {
			t.Errorf("%.50s: %v", e, err)
		}
	}
}
