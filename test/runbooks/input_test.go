//go:build e2e

package runbooks_test

import (
	"strings"
	"testing"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/test/story"
)

func TestABadRunbookSaysSoBeforeItChangesAnything(t *testing.T) {
	t.Parallel()
	s := withWeb(t, 1)
	const grow = "\nmode: Enforce\ntarget: {kind: Deployment, name: web}\nsteps:\n- {name: grow, scale: {replicas: 2}}\n- "
	for step, words := range map[string]string{
		"{name: b, reboot: {}}":                                 "exactly one of evict, scale",
		"{name: b, evict: {}, wait: {for: 1s}}":                 "exactly one of evict, scale",
		"{name: grow, evict: {}}":                               "Duplicate value",
		"{name: b, wait: {for: 5 minutes}}":                     "must be a duration",
		"{name: b, evict: {}, target: {kind: Secret, name: a}}": "cannot be a Secret",
	} {
		manifest := "apiVersion: suture.dev/v1alpha1\nkind: Runbook\nmetadata: {name: fix}\nspec:" + strings.ReplaceAll(grow+step, "\n", "\n  ")
		if _, err := s.Run(s.Context(), s.Cluster.Kubectl(), manifest, "-n", s.Namespace, "apply", "--validate=false", "-f", "-"); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: %v", step, err)
		}
	}
	for name, c := range map[string]struct{ step, words string }{
		"expression": {"{name: b, wait: {until: 'object.status.readyReplicas >'}}", "step b: until: at column"},
		"kind":       {"{name: b, target: {apiVersion: example.test/v1, kind: Widget, name: a}, scale: {replicas: 1}}", "no kind Widget"},
		"node":       {"{name: b, target: {apiVersion: v1, kind: Node, name: a}, patch: [{path: /spec/unschedulable, value: true}]}", "in no namespace"},
		"job":        {"{name: b, job: {spec: {template: {spec: {containers: [{name: a, image: a, comand: [b]}]}}}}}", `unknown field "spec.template.spec.containers[0].comand"`},
		"query":      {"{name: b, wait: {query: up, until: value > 0}}", "--runbook-prometheus-url"},
	} {
		s.Says(declare(s, grow+c.step, model.ReasonInvalidRunbook).Message, c.words)
		byHand(s, name, "observe: true")
		s.Says(reaches(s, name, model.ReasonInvalidRunbook).Status.Message, c.words)
	}
	story.Same(s, "the deeds", deeds(s), "")
}

func TestAMissingPermissionStopsARunBeforeItsFirstStep(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	s.Launch(s.Deployment("web", 1), 1, 0)
	s.Says(declare(s, `
mode: Enforce
target: {kind: Deployment, name: web}
steps: [{name: grow, scale: {replicas: 2}, undo: {evict: {}}}]`, model.ReasonMissingPermission).Message, "kubectl create serviceaccount")

	const scaling = `{apiGroups: [apps], resources: [deployments, deployments/scale], resourceNames: [web], verbs: [get, patch]}`
	empower(s, scaling)
	byHand(s, "early", "")
	s.Says(reaches(s, "early", model.ReasonMissingPermission).Status.Message, "Nothing was changed", "may not create pods/eviction;")
	story.Same(s, "the deeds", deeds(s), "")

	empower(s, scaling+`, {apiGroups: [""], resources: [pods/eviction], verbs: [create]}`)
	fitness(s, "Active")
	byHand(s, "later", "")
	reaches(s, "later", v1alpha1.RunSucceeded)
}

func TestATargetThatCannotBeChangedFailsItsStep(t *testing.T) {
	t.Parallel()
	s := withWeb(t, 1)
	s.Kubectl("create", "deployment", "spared", "--image=a", "--replicas=0")
	s.Kubectl("annotate", "deployment/spared", v1alpha1.ExcludeMark+"=true")
	declare(s, `
mode: Enforce
failuresToLatch: 10
target: {kind: Deployment, nameFrom: trigger.name}
steps: [{name: set, patch: [{path: /spec/replica, value: 2}]}]`, "Active")
	fails := func(s *story.Story, run, name, words string) {
		byHand(s, run, "trigger: {labels: {name: '"+name+"'}}")
		s.Says(reaches(s, run, v1alpha1.RunFailed).Status.Message, words, "Nothing was changed")
	}
	s.Kubectl("set", "env", "deployment/web", "NOTE=for-no-eyes")
	fails(s, "mistyped", "web", `unknown field "spec.replica"`)
	story.Same(s, "whether a value of the target's is told", strings.Contains(s.Logs()+s.Kubectl("get", "runbookruns,events", "-o", "yaml"), "for-no-eyes"), false)
	fails(s, "absent", "wbe", "there is no deployment/wbe")
	fails(s, "elsewhere", "../../other/deployments/web", "no name that an object can have")
	fails(s, "marked", "spared", "it is marked suture.dev/exclude")
	story.Same(s, "the deeds", deeds(s), "")
}
