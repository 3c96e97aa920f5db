package translate_test

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/translate"
)

func decoded[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestWhichEndpointsServe(t *testing.T) {
	for conditions, want := range map[string]int{
		"{}":                            1,
		"{ready: true, serving: true}":  1,
		"{ready: false}":                0,
		"{ready: true, serving: false}": 0, // publishNotReadyAddresses
		"{ready: true, serving: true, terminating: true}": 0,
	} {
		slice := decoded[discoveryv1.EndpointSlice](t, "endpoints: [{addresses: [192.0.2.1], conditions: "+conditions+"}]")
		if got := translate.Slice(slice).Serving; got != want {
			t.Errorf("%s: %d serve", conditions, got)
		}
	}
}

func TestTheKubeletsBackOffIsRead(t *testing.T) {
	for message, want := range map[string]time.Duration{
		"back-off 1m20s restarting failed container=app pod=web": 80 * time.Second,
		"some new wording": 0,
	} {
		pod := decoded[corev1.Pod](t, `{spec: {containers: [{name: app}]}, status: {containerStatuses: [{name: app, state: {waiting: {message: "`+message+`"}}}]}}`)
		if got := translate.Pod(pod).Containers[0].BackOff; got != want {
			t.Errorf("%q gives %s", message, got)
		}
	}
}

func TestDependsOnIsReadWhereverItIsPut(t *testing.T) {
	const (
		annotated = `metadata: {annotations: {suture.dev/depends-on: db}}`
		onPods    = `spec: {template: {` + annotated + `}}`
	)
	pod := decoded[corev1.Pod](t, annotated)
	for name, needs := range map[string][]model.Subject{
		"a workload":        translate.Template(decoded[appsv1.StatefulSet](t, annotated)).Declared.Needs,
		"its template":      translate.Template(decoded[appsv1.DaemonSet](t, onPods)).Declared.Needs,
		"a Rollout's":       translate.Template(decoded[unstructured.Unstructured](t, "kind: Rollout\n"+onPods)).Declared.Needs,
		"an operator's pod": translate.PodAsTemplate(pod, "Cluster.example.test").Declared.Needs,
	} {
		if len(needs) != 1 || needs[0].Name != "db" {
			t.Errorf("%s: the needs are %v", name, needs)
		}
	}
}
