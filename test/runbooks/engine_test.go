//go:build e2e

package runbooks_test

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/test/story"
)

const anyRule = `{apiGroups: ["*"], resources: ["*"], verbs: [get, list, create, patch]}`

// empower makes the namespace's account, with one rule.
func empower(s *story.Story, rule string) {
	s.T.Helper()
	s.Given(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: suture-runbook, namespace: NAMESPACE}}`)
	s.Bind("runbooks", "NAMESPACE", v1alpha1.RunbookAccount, rule)
}

// declare applies the Runbook "fix", whose spec is YAML with no indent, and waits for Suture's word on it.
func declare(s *story.Story, spec string, reason model.Reason) metav1.Condition {
	s.T.Helper()
	s.Given("apiVersion: suture.dev/v1alpha1\nkind: Runbook\nmetadata: {name: fix, namespace: NAMESPACE}\nspec:" + strings.ReplaceAll(spec, "\n", "\n  "))
	return fitness(s, reason)
}

func fitness(s *story.Story, reason model.Reason) (ready metav1.Condition) {
	s.T.Helper()
	defer func() { s.T.Logf("the Runbook is %s: %s", ready.Reason, ready.Message) }()
	s.Until("the Runbook to be "+string(reason), func() bool {
		var b v1alpha1.Runbook
		s.Must(s.Client().Get(s.Context(), client.ObjectKey{Namespace: s.Namespace, Name: "fix"}, &b))
		if c := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionReady); c != nil && c.ObservedGeneration == b.Generation {
			ready = *c
		}
		return ready.Reason == string(reason)
	})
	return ready
}

// byHand makes a run of it, with more fields of its spec in YAML's flow style.
func byHand(s *story.Story, name, fields string) {
	s.T.Helper()
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: RunbookRun, metadata: {name: ` + name + `, namespace: NAMESPACE}, spec: {runbook: fix, ` + fields + `}}`)
}

func allRuns(s *story.Story) []v1alpha1.RunbookRun {
	s.T.Helper()
	var list v1alpha1.RunbookRunList
	s.Must(s.Client().List(s.Context(), &list, client.InNamespace(s.Namespace)))
	return list.Items
}

// reaches waits for a run whose name begins so to have a phase or a reason. It fails at once if the run ends otherwise.
func reaches[Word v1alpha1.RunPhase | model.Reason](s *story.Story, name string, word Word) (run v1alpha1.RunbookRun) {
	s.T.Helper()
	defer func() { s.T.Logf("run %s is %s: %s", run.Name, run.Status.Phase, run.Status.Message) }()
	s.Until(fmt.Sprint("run ", name, " to be ", word), func() bool {
		runs := allRuns(s)
		if i := slices.IndexFunc(runs, func(r v1alpha1.RunbookRun) bool { return strings.HasPrefix(r.Name, name) }); i >= 0 {
			run = runs[i]
		}
		there := string(run.Status.Phase) == string(word) || run.Status.Reason == string(word)
		if !there && run.Status.Phase.Ended() {
			s.T.Fatalf("run %s ended as %s, and not %s", run.Name, run.Status.Phase, word)
		}
		return there
	})
	return run
}

func stepsOf(run v1alpha1.RunbookRun) string {
	var steps []string
	for _, step := range run.Status.Steps {
		name := step.Name
		if step.Undoes != nil {
			name = "undo-" + name
		}
		steps = append(steps, name+":"+string(step.State))
	}
	return strings.Join(steps, " ")
}

// deeds gives what the account has really changed, by the audit log, and checks that each was inside a window.
func deeds(s *story.Story) string {
	s.T.Helper()
	var done []string
	for _, e := range s.Calls(func(e audit.Entry) bool { return e.As != "" && e.IsWrite() && !e.DryRun && e.Code < 300 }) {
		if done = append(done, strings.TrimSuffix(e.Verb+":"+e.Resource+"/"+e.Subresource, "/")); e.Window == "" || e.As != audit.ServiceAccount(s.Namespace, v1alpha1.RunbookAccount) {
			s.T.Errorf("%s, as %s, was in no window or not as the account", e, e.As)
		}
	}
	return strings.Join(done, " ")
}

func jobOf(script string) string {
	return fmt.Sprintf(`spec: {template: {spec: {terminationGracePeriodSeconds: 1, containers: [{name: work, image: %q, command: [sh, -c, %q]}]}}}`, app.Container("").Image, script)
}

func get(s *story.Story, object, path string) string {
	s.T.Helper()
	return s.Kubectl("get", object, "-o", "jsonpath={"+path+"}")
}
