package gate_test

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const runFix = "Run fix"

var ofRuns = append(directed(runFix, func(w *world) { w.alerted("shop") }), []situation{
	{"protected_target", "the Runbook is in a system namespace", runFix, func(w *world) { w.alerted("kube-system") }},
	{"protected_pod", "the pod is marked", evictWeb, func(w *world) {
		w.restartByHand(steady(), steady()).Pods[0].OptOut = v1alpha1.ExcludeMark + "=true"
	}},
	{"latch", "its runs have failed", runFix, func(w *world) {
		fix := w.alerted("shop")
		latch(&fix.Record, fix.Revision())
	}},
	{"local_data", "the only pod has data in an emptyDir", evictWeb, func(w *world) {
		w.restartByHand(steady()).Pods[0].LocalMounts = []model.Mount{{Container: "app", Path: "/data"}}
	}},
	{"mass_stop", "its workload is one of seven that fail for no known cause", runFix, func(w *world) {
		w.failMany()
		w.runbook("shop", "fix").Spec.Trigger = &v1alpha1.Trigger{Finding: &v1alpha1.FindingTrigger{Cause: v1alpha1.CauseUnknown}}
	}},
	{"cooldown", "its last run ended a minute ago", runFix, func(w *world) {
		note(&w.alerted("shop").Record, time.Minute, model.Entry{Action: model.StepRunRunbook, Outcome: model.Succeeded, Reason: model.ReasonRunSucceeded})
	}},
	{"run_budget", "another Runbook's run has the one place", runFix, func(w *world) {
		w.policy.Budgets.NamespaceRuns = new(int32(1))
		w.restartByHand(steady(), steady())
		w.alerted("shop")
	}},
	{"workload_budget", "healing is replacing the other replica", evictWeb, func(w *world) { w.restartByHand(steady(), wedged("node-1")) }},
	{"namespace_budget", "healing has the one place", evictWeb, func(w *world) {
		w.restartByHand(steady(), steady())
		w.spend(&w.policy.Budgets.Namespace)
	}},
	{"cluster_budget", "healing has the one place", evictWeb, func(w *world) {
		w.restartByHand(steady(), steady())
		w.spend(&w.policy.Budgets.Cluster)
	}},
}...)

// runbook evicts pod web-0.
func (w *world) runbook(namespace, name string) *model.Runbook {
	b := model.Runbook{Ref: ref(model.KindRunbook, namespace, name), Version: "1", Generation: 1, Spec: &v1alpha1.RunbookSpec{Procedure: v1alpha1.Procedure{
		Mode: v1alpha1.Enforce, Target: &v1alpha1.Target{Kind: "Pod", Name: "web-0"}, Steps: []v1alpha1.Step{{Name: "evict", Deed: v1alpha1.Deed{Evict: &v1alpha1.Evict{}}}},
	}}}
	b.Record.Subject, b.Status.ObservedGeneration = b.Subject, 1
	w.Runbooks = append(w.Runbooks, b)
	return &w.Runbooks[len(w.Runbooks)-1]
}

// alerted has an alert that fires, and has had no run.
func (w *world) alerted(namespace string) *model.Runbook {
	b, labels := w.runbook(namespace, "fix"), map[string]string{"alertname": "Stuck"}
	b.Spec.Trigger = &v1alpha1.Trigger{Alert: &v1alpha1.AlertTrigger{MatchLabels: labels}}
	b.Status.Firings = []v1alpha1.Firing{{HeardAt: model.Second(now), Occasion: v1alpha1.Occasion{Type: v1alpha1.ByAlert, ID: "a", Since: model.Second(now), Labels: labels}}}
	return b
}

// restartByHand deploys web, and asks for a run.
func (w *world) restartByHand(pods ...model.Pod) *model.Patient {
	b := w.runbook("shop", "evict")
	b.Runs = []model.Run{{
		Ref: ref(model.KindRun, "shop", "evict-1"), Version: "1", Created: now, Spec: v1alpha1.RunbookRunSpec{Runbook: b.Name, Trigger: v1alpha1.Occasion{Type: v1alpha1.ByHand}},
	}}
	return w.deploy("web", pods...)
}

// keepRuns stores a Runbook's progress.
func keepRuns(d model.RunbookDecision) {
	b := d.Runbook
	if d.Status != nil {
		b.Status = *d.Status
	}
	for _, c := range d.Runs {
		b.Runs[slices.IndexFunc(b.Runs, func(r model.Run) bool { return r.UID == c.Run.UID })].Status = c.Status
	}
}
