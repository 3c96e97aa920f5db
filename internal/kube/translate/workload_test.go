package translate_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/translate"
)

func outdated[T any](t *testing.T, describe func(*T) model.Workload, wants map[string]int) {
	t.Helper()
	for text, want := range wants {
		var object T
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}
		if got := describe(&object).Outdated; got != want {
			t.Errorf("a %T with %s has %d outdated pods", object, text, got)
		}
	}
}

func TestPodsThatShouldBeOnTheLatestRevisionAreCounted(t *testing.T) {
	outdated(t, translate.Deployment, map[string]int{
		`status: {replicas: 3, updatedReplicas: 3}`: 0,
		`status: {replicas: 4, updatedReplicas: 1}`: 3,
	})
	outdated(t, translate.StatefulSet, map[string]int{
		`{spec: {updateStrategy: {type: OnDelete}}, status: {replicas: 3, updatedReplicas: 1}}`:                                      2,
		`{spec: {updateStrategy: {rollingUpdate: {partition: 2}}}, status: {replicas: 3}}`:                                           1,
		`{spec: {updateStrategy: {rollingUpdate: {partition: 2}}}, status: {replicas: 3, updatedReplicas: 1}}`:                       0,
		`{spec: {ordinals: {start: 5}, updateStrategy: {rollingUpdate: {partition: 0}}}, status: {replicas: 3, updatedReplicas: 1}}`: 2,
	})
	outdated(t, translate.DaemonSet, map[string]int{
		`status: {desiredNumberScheduled: 5, currentNumberScheduled: 4, updatedNumberScheduled: 4}`: 0,
		`status: {desiredNumberScheduled: 5, currentNumberScheduled: 5, updatedNumberScheduled: 4}`: 1,
	})
	outdated[unstructured.Unstructured](t, translate.Rollout, map[string]int{`{kind: Rollout, status: {replicas: 5, updatedReplicas: 1}}`: 4})
}

func TestAStatefulSetsOrdinalsCountFromItsStart(t *testing.T) {
	var s appsv1.StatefulSet
	if err := yaml.Unmarshal([]byte(`spec: {ordinals: {start: 5}, updateStrategy: {rollingUpdate: {partition: 2}}}`), &s); err != nil {
		t.Fatal(err)
	}
	if got := *translate.StatefulSet(&s).Ordinals; got != (model.Ordinals{Start: 5, Partition: 7}) {
		t.Errorf("its ordinals are %+v", got)
	}
}

func TestOnlyALaterWriteToASleepersOwnObjectIsAnEdit(t *testing.T) {
	const slept = `{manager: suture-sleep, time: "2026-01-05T20:00:00Z"}, `
	for writes, want := range map[string]bool{
		slept + `{manager: helm, time: "2026-01-05T23:00:00Z"}`:                            true,
		slept + `{manager: helm, time: "2026-01-05T12:00:00Z"}`:                            false,
		slept + `{manager: controller, time: "2026-01-05T20:00:01Z", subresource: status}`: false,
		`{manager: helm, time: "2026-01-05T23:00:00Z"}`:                                    false,
	} {
		var d appsv1.Deployment
		if err := yaml.Unmarshal([]byte(`{metadata: {annotations: {suture.dev/asleep: ""}, managedFields: [`+writes+`]}, spec: {replicas: 0}}`), &d); err != nil {
			t.Fatal(err)
		}
		if got := translate.Deployment(&d); !got.Asleep || got.EditedAsleep != want {
			t.Errorf("after %s, it is %+v", writes, got)
		}
	}
}
