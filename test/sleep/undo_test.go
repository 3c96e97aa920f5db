//go:build e2e

package sleep_test

import (
	"testing"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/test/story"
)

// kubectl rollout undo gives a Deployment the annotations that its earlier ReplicaSet has kept.

func revised(s *story.Story, revision string) {
	s.T.Helper()
	s.Until("revision "+revision, func() bool {
		return sleepers(s)["web"].GetAnnotations()["deployment.kubernetes.io/revision"] == revision
	})
}

func TestASavedValueThatARolloutUndoWipesIsPutBack(t *testing.T) {
	s := begin(t)
	deployments(s, 2, "web")
	revised(s, "1")
	amend(s, "web", "{spec: {template: {metadata: {labels: {release: second}}}}}")
	revised(s, "2")
	schedule(s, nights, kubegreen.Asleep, "")
	await(s, nights, model.ReasonAsleep)
	s.GoesQuiet()

	s.Kubectl("rollout", "undo", "deployment/web")
	awaitChanges(s, "web", 2)
	turn(s, nights, kubegreen.Awake)
	becomes(s, "web=2")
}

func TestAnEarlierNightsValueThatARolloutUndoBringsBackGivesWay(t *testing.T) {
	s := begin(t)
	deployments(s, 1, "web")
	revised(s, "1")
	schedule(s, nights, kubegreen.Asleep, "")
	s.Until("its ReplicaSet to have a copy", func() bool {
		return s.Kubectl("get", "replicasets", "-o", `jsonpath={.items[*].metadata.annotations.suture\.dev/asleep}`) != ""
	})
	s.GoesQuiet()
	turn(s, nights, kubegreen.Awake)
	await(s, nights, model.ReasonAwake)
	amend(s, "web", "{spec: {replicas: 3, template: {metadata: {labels: {release: second}}}}}")
	revised(s, "2")
	turn(s, nights, kubegreen.Asleep)
	becomes(s, "web=0z")
	s.GoesQuiet()

	s.Kubectl("rollout", "undo", "deployment/web")
	s.Says(savedOn(sleepers(s)["web"]), `"awake":1`)
	turn(s, nights, kubegreen.Awake)
	becomes(s, "web=3")
}
