package install

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"suture.dev/suture/deploy"
	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube"
)

func objectsWith(t *testing.T, settings ...string) []Object {
	t.Helper()
	values, err := chart.Values{}.With(nil, settings)
	if err != nil {
		t.Fatal(err)
	}
	objects, err := Objects(values)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func TestUninstallCanFindAllThatTheChartCanMake(t *testing.T) {
	objects := objectsWith(t, "namespaces={shop,suture-system,default,kube-node-lease}", "sleep.enabled=true,sleep.takeOver=true",
		"serviceMonitor.enabled=true,prometheusRule.enabled=true,dashboards.enabled=true,networkPolicy.enabled=true,rbac.deletePods=true")
	seen := map[string]bool{}
	for _, o := range objects[1:] { // the first is the namespace
		kind := kube.ResourceOf(o.GetKind())
		if o.GetLabels()["suture.dev/chart"] != charted["suture.dev/chart"] || !slices.Contains(removable, kind) && kind != kube.Definitions {
			t.Errorf("%s would be left behind", Describe(o))
		}
		if seen[Describe(o)] || kind.Namespaced != (o.GetNamespace() != "") {
			t.Errorf("%s is there twice, or is in the wrong scope", Describe(o))
		}
		seen[Describe(o)] = true
	}
	groups, _, _ := unstructured.NestedSlice(ofKind(objects, kube.PrometheusRules)[0].Object, "spec", "groups")
	dashboards, _, _ := unstructured.NestedStringMap(ofKind(objects, kube.ConfigMaps)[0].Object, "data")
	if len(groups) == 0 || len(dashboards) != 3 {
		t.Errorf("there are %d groups of rules, and %d dashboards", len(groups), len(dashboards))
	}
}

func TestAConfinedInstallHasNoClusterWideRightToAWorkload(t *testing.T) {
	for _, role := range ofKind(objectsWith(t, "namespaces={shop}", "rbac.deletePods=true,sleep.enabled=true,sleep.takeOver=true"), kube.ClusterRoles) {
		text, _ := role.MarshalJSON()
		for _, resource := range []string{"pods", "pods/eviction", "deployments", "configmaps", "services", "events", "secrets", "workloadhealths", "cronjobs", "sleepinfos"} {
			if role.GetName() != "suture-view" && strings.Contains(string(text), `"`+resource+`"`) {
				t.Errorf("%s has %s", Describe(role), resource)
			}
		}
	}
}

func TestTheViewRoleOutsideTheChartCoversEveryCRD(t *testing.T) {
	role, err := deploy.Manifests.ReadFile("rbac/view.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, crd := range ofKind(objectsWith(t, "sleep.enabled=true"), kube.Definitions) {
		if plural, _, _ := strings.Cut(crd.GetName(), "."); !strings.Contains(string(role), plural) {
			t.Errorf("it lacks %s", plural)
		}
	}
}

func TestTextInAValueStaysText(t *testing.T) {
	const text = "a: b\n---\nkind: Pod # {{ fail }} \"'"
	objects, err := Objects(chart.Values{
		"extraArgs": []any{text}, "priorityClassName": text, "podAnnotations": map[string]any{"note": text}, "env": []any{map[string]any{"name": "A", "value": text}},
	})
	if err != nil || len(objects) != len(objectsWith(t)) {
		t.Fatalf("there are %d objects, and %v", len(objects), err)
	}
	encoded, _ := ofKind(objects, kube.Deployments)[0].MarshalJSON()
	if n := strings.Count(string(encoded), `"a: b\n---\nkind: Pod # {{ fail }} \"'"`); n != 4 {
		t.Errorf("the text is whole %d times in %s", n, encoded)
	}
}

// Clusters have such annotations, so the first of these is never written anew.
func TestTheStoredValuesAreRead(t *testing.T) {
	with := func(text string) (chart.Values, error) {
		return valuesOf(metav1.ObjectMeta{Annotations: map[string]string{"suture.dev/values": text}})
	}
	values, err := with(`{"v":1,"values":{"namespaces":["shop"],"replicas":5}}`)
	if text, failure := Manifests(values); err != nil || !strings.Contains(text, "--namespaces=shop") || !strings.Contains(text, "replicas: 5") {
		t.Errorf("the first format gives %v, %v, %v", values, err, failure)
	}
	for _, text := range []string{`{"v":2,"values":{}}`, `{"v":1,"val`, ``} {
		if _, err := with(text); err == nil {
			t.Errorf("%q is taken for values", text)
		}
	}
}
