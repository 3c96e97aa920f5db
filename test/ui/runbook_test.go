//go:build e2e

package ui_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/ui/uitest"
)

func ago(seconds time.Duration) metav1.Time {
	return metav1.NewTime(time.Now().Add(-seconds * time.Second))
}

func readiness(status metav1.ConditionStatus, message string) (s v1alpha1.RunbookStatus) {
	s.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: status, Message: message}}
	if status == metav1.ConditionFalse {
		s.Conditions = append(s.Conditions, metav1.Condition{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue})
	}
	return s
}

func runbook(id string) string { return fmt.Sprintf(`[data-runbook=%q]`, id) }

// withRunbooks has one that is quiet, one that is not ready, and one with a run that failed and a run that waits, which it gives.
func withRunbooks(c uitest.Cluster) (v1alpha1.RunbookRunSpec, v1alpha1.RunStatus) {
	spec := v1alpha1.RunbookSpec{Procedure: v1alpha1.Procedure{Mode: v1alpha1.Enforce, Target: &v1alpha1.Target{Kind: "Deployment", Name: "cache"}, Steps: []v1alpha1.Step{
		{Name: "add-replicas", Deed: v1alpha1.Deed{Scale: &v1alpha1.Scale{Replicas: new(int32(4))}}},
		{Name: "ask", Approval: &v1alpha1.Approval{}}, {Name: "restart", Deed: v1alpha1.Deed{Evict: &v1alpha1.Evict{}}},
	}}}
	c.Runbook("shop", "backup", spec, readiness(metav1.ConditionTrue, ""))
	c.Runbook("shop", "renew", spec, readiness(metav1.ConditionFalse, "Its account may not create jobs."))
	spec.Trigger = &v1alpha1.Trigger{Alert: &v1alpha1.AlertTrigger{MatchLabels: map[string]string{"alertname": "CachePressure"}}}
	c.Runbook("shop", "pressure", spec, readiness(metav1.ConditionTrue, ""))

	called := v1alpha1.RunbookRunSpec{Runbook: "pressure", Trigger: v1alpha1.Occasion{Type: v1alpha1.ByAlert, Labels: map[string]string{"summary": markup}}}
	scaled := func(name string, seconds time.Duration, undoes *int32, message string) v1alpha1.StepStatus {
		return v1alpha1.StepStatus{
			Name: name, Kind: v1alpha1.StepScale, Undoes: undoes, State: v1alpha1.StepDone, Message: message, StartedAt: ago(seconds), EndedAt: ago(seconds - 1),
			Target:  &v1alpha1.StepTarget{Reference: v1alpha1.Reference{Kind: "Deployment", Name: "cache"}},
			Changes: []v1alpha1.Change{{Path: "/spec/replicas"}},
		}
	}
	c.Run("shop", "pressure-old", called, v1alpha1.RunStatus{
		Phase: v1alpha1.RunFailed, Message: "Nobody approved it.", StartedAt: ago(7200), EndedAt: ago(3590), Steps: []v1alpha1.StepStatus{
			scaled("add-replicas", 7200, nil, "Scaled to 4."),
			{Name: "ask", Kind: v1alpha1.StepApprove, State: v1alpha1.StepFailed, Message: markup, StartedAt: ago(7199), EndedAt: ago(3599)},
			scaled("add-replicas", 3599, new(int32(0)), "Scaled back to 2."),
		},
	})
	waiting := v1alpha1.RunStatus{
		Phase: v1alpha1.RunAwaitingApproval, Reason: "AwaitingApproval",
		Message: "It waits for: suture runbook approve -n shop pressure-new", StartedAt: ago(90), Procedure: &spec.Procedure,
		Steps: []v1alpha1.StepStatus{
			scaled("add-replicas", 90, nil, "Scaled to 4."),
			{Name: "ask", Kind: v1alpha1.StepApprove, State: v1alpha1.StepRunning, Message: "May the cache be restarted?", StartedAt: ago(89), Deadline: ago(-3500)},
		},
	}
	c.Run("shop", "pressure-new", called, waiting)
	return called, waiting
}

func TestRunsAndTheirStepsAreShownAsText(t *testing.T) {
	c := uitest.New()
	c.Node("node-1", "rack-1")
	c.App(uitest.App{Namespace: "shop", Name: "cache", Nodes: []string{"node-1", "node-1"}})
	spec, status := withRunbooks(c)
	b := serve(t, c)

	b.shows("#summary", "No trouble found", "2 Runbooks need a person")
	b.shows(runbook("shop/runbook/renew"), "Not ready", "may not create jobs")
	b.shows(runbook("shop/runbook/backup"), "Manual")
	b.shows(runbook("shop/runbook/pressure"), "Awaiting approval", "Needs a person", "suture runbook approve -n shop pressure-new")
	b.click(runbook("shop/runbook/pressure") + " a")
	b.shows(`[data-run="pressure-new"]`, "add-replicas: done", "/spec/replicas", "ask: running", "Times out", "restart", "to come", markup)
	b.click(`[data-run="pressure-old"] summary`)
	b.shows(`[data-run="pressure-old"]`, "ask: failed", "Undo add-replicas: done", "Scaled back to 2.")
	b.shoot("runbook")

	spec.Cancelled = &v1alpha1.Word{By: "ada"}
	c.Run("shop", "pressure-new", spec, v1alpha1.RunStatus{
		Phase: v1alpha1.RunCancelled, Message: "It was cancelled.", StartedAt: status.StartedAt, EndedAt: ago(0), Steps: status.Steps[:1],
	})
	b.shows("#summary", "1 Runbook needs a person")
	b.shows(`[data-run="pressure-old"]`, "Scaled back to 2.") // it is still open
	b.click(tile("shop/deployment/cache"))
	b.shows("#panel", "Runs of Runbooks", "pressure-new", "by ada", "pressure-old")
	b.scheme("dark")
	b.shoot("runbook-workload-dark")
	b.isSound()
}
