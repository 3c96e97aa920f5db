package report_test

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
)

func refTo(kind model.Kind, name string) model.Ref {
	return model.Ref{Subject: inShop(kind, name), UID: name}
}

func afterNoon(seconds time.Duration) metav1.Time {
	return metav1.NewTime(noon.Time.Add(seconds * time.Second))
}

func checked(name, condition string, reason model.Reason, message string) model.Runbook {
	b := model.Runbook{Ref: refTo(model.KindRunbook, name), Generation: 1, Spec: &v1alpha1.RunbookSpec{}}
	b.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: 1, Reason: string(reason), Message: message}}
	meta.SetStatusCondition(&b.Status.Conditions, metav1.Condition{Type: condition, Status: metav1.ConditionTrue, ObservedGeneration: 1})
	return b
}

// growing has a run that failed and undid its step on web, and one that db's finding called for, which waits for approval.
func growing() model.Runbook {
	b := checked("grow", v1alpha1.ConditionReady, "", "")
	b.Spec.Trigger = &v1alpha1.Trigger{Finding: &v1alpha1.FindingTrigger{Exit: "OOMKilled"}}
	b.Spec.Procedure = v1alpha1.Procedure{Mode: v1alpha1.Enforce, Steps: []v1alpha1.Step{{Name: "ask"}, {Name: "raise"}}}
	finding := func(name string) v1alpha1.Occasion {
		return v1alpha1.Occasion{Type: v1alpha1.ByFinding, Since: afterNoon(-70), Labels: map[string]string{"kind": "Deployment", "name": name, "exit": "OOM\x1b[2J"}}
	}
	raise := v1alpha1.StepStatus{
		Name: "raise", Kind: v1alpha1.StepPatch, State: v1alpha1.StepDone, Message: "Patched it.", StartedAt: afterNoon(-900), EndedAt: afterNoon(-899), Changed: true,
		Target:  &v1alpha1.StepTarget{Reference: v1alpha1.Reference{Kind: "Deployment", Name: "web"}},
		Changes: []v1alpha1.Change{{Path: "/spec/template/spec/containers/name=app/resources/limits/memory", From: `"1Gi"`, To: `"2Gi"`}},
	}
	undo := raise
	undo.Undoes, undo.Message, undo.StartedAt, undo.EndedAt = new(int32(0)), "Put it back.", afterNoon(-299), afterNoon(-299)
	verify := v1alpha1.StepStatus{Name: "verify", Kind: v1alpha1.StepVerify, State: v1alpha1.StepFailed, Message: "In vain.", StartedAt: afterNoon(-899), EndedAt: afterNoon(-299)}
	b.Runs = []model.Run{{
		Ref: refTo(model.KindRun, "grow-a"), Created: afterNoon(-900).Time,
		Spec: v1alpha1.RunbookRunSpec{Runbook: "grow", Approvals: []v1alpha1.StepApproval{{Step: "ask", Word: v1alpha1.Word{By: "ada"}}}},
		Status: v1alpha1.RunStatus{
			Phase: v1alpha1.RunFailed, Reason: "TroubleRemains", Message: "Undone: raise.", Setback: &v1alpha1.Setback{Message: "The trouble remains."},
			StartedAt: afterNoon(-900), EndedAt: afterNoon(-299), Steps: []v1alpha1.StepStatus{raise, verify, undo}, Gates: []v1alpha1.GateVerdict{{Gate: "pause"}},
		},
	}, {
		Ref: refTo(model.KindRun, "grow-b"), Created: afterNoon(-60).Time, Spec: v1alpha1.RunbookRunSpec{Runbook: "grow", Trigger: finding("db")},
		Status: v1alpha1.RunStatus{
			Phase: v1alpha1.RunAwaitingApproval, Reason: "AwaitingApproval", Message: "It waits.", StartedAt: afterNoon(-60), Procedure: &b.Spec.Procedure,
			Steps: []v1alpha1.StepStatus{{Name: "ask", Kind: v1alpha1.StepApprove, State: v1alpha1.StepRunning, Message: "May it?", StartedAt: afterNoon(-60), Deadline: afterNoon(3540)}},
		},
	}}
	b.Status.Firings = []v1alpha1.Firing{{Occasion: finding("db"), Run: "grow-b"}, {Occasion: finding("api")}}
	b.Record.Status = v1alpha1.HealthStatus{Phase: v1alpha1.Deferred, Reason: "AwaitingApproval", Message: "It waits."}
	return b
}

func latched() model.Runbook {
	b := checked("renew", v1alpha1.ConditionReady, "", "")
	b.Spec.Trigger, b.Status.NextAt = &v1alpha1.Trigger{Schedule: &v1alpha1.ScheduleTrigger{Cron: "@daily"}}, afterNoon(600)
	b.Record.Status = v1alpha1.HealthStatus{
		Phase: v1alpha1.DegradedStabilized, Reason: "Latched", Message: "Its runs have failed.",
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue}},
	}
	b.Record.Journal = model.Journal{{Time: noon.Time, Action: model.StepLatch, Outcome: model.Latched, Revision: b.Revision()}}
	return b
}

func TestRunbooksAreAsRecorded(t *testing.T) {
	grow := growing()
	s := &model.Snapshot{Time: noon.Time, Runbooks: []model.Runbook{
		checked("backup", v1alpha1.ConditionReady, "", ""), checked("drain", v1alpha1.ConditionStalled, model.ReasonMissingPermission, "It may not patch."),
		{Ref: refTo(model.KindRunbook, "gone")}, grow, checked("new", v1alpha1.ConditionReconciling, "NotCheckedYet", ""), latched(),
	}}
	compareBoth(t, "runbook-list", report.NewRunbooks(noon, s))
	compareBoth(t, "explain-runbook", report.NewRunbookExplanation(noon, &grow))
	compareBoth(t, "explain-run", report.RunExplanation{Header: noon, Run: report.RunOf(&grow.Runs[0])})
	compare(t, "testdata/runbook-runs.txt", report.NewRuns(noon, &grow).Text())
	compare(t, "testdata/status-runbooks.txt", report.NewStatus(noon, s, nil, new("replica-1")).Text())
}

func TestAWorkloadHasTheRunsThatItCalledForOrThatTouchedIt(t *testing.T) {
	for workload, want := range map[model.Subject]string{
		inShop(model.KindDeployment, "web"): "[grow-a]", inShop(model.KindDeployment, "db"): "[grow-b]",
		inShop(model.KindStatefulSet, "db"): "[]", {Kind: model.KindDeployment, Namespace: "other", Name: "web"}: "[]",
	} {
		var names []string
		for _, run := range report.RunsOn(workload, &model.Snapshot{Runbooks: []model.Runbook{growing()}}) {
			names = append(names, run.Name)
		}
		if fmt.Sprint(names) != want {
			t.Errorf("%s has %v", workload, names)
		}
	}
}

func TestAWorkloadHasTheRunsThatNamedItsPodsThoughThoseHaveGone(t *testing.T) {
	for pod, want := range map[string]string{
		"web-86769c4774-scq5n": "deployment/web", "web-db-c4d598f7-97rdq": "deployment/web-db", "web-12": "statefulset/web",
		"web-db-97rdq": "daemonset/web-db", "oddly-named": "deployment/web", "web": "", "webs-0": "",
	} {
		b := growing()
		b.Runs = b.Runs[:1]
		b.Runs[0].Status.Steps = []v1alpha1.StepStatus{{Target: &v1alpha1.StepTarget{Reference: v1alpha1.Reference{Kind: "Pod", Name: pod}}}}
		s := &model.Snapshot{Runbooks: []model.Runbook{b}, Patients: make([]model.Patient, 1)}
		s.Patients[0].Subject, s.Patients[0].Pods = inShop(model.KindDeployment, "web"), []model.Pod{{Ref: refTo(model.KindPod, "oddly-named")}}
		var got string
		for _, workload := range []model.Subject{
			inShop(model.KindDeployment, "web"), inShop(model.KindDeployment, "web-db"), inShop(model.KindStatefulSet, "web"), inShop(model.KindDaemonSet, "web-db"),
		} {
			if len(report.RunsOn(workload, s)) > 0 {
				got += workload.Short()
			}
		}
		if got != want {
			t.Errorf("a run on pod %s is shown for %q, not %q", pod, got, want)
		}
	}
}

func TestWhatWasSaidOfAnEarlierSpecIsNotShownOfThisOne(t *testing.T) {
	changed, overridden := latched(), latched()
	changed.Generation, overridden.Record.Override = 2, true
	if b := report.RunbookOf(&changed); b.Latched || b.Ready != nil || report.RunbookOf(&overridden).Latched {
		t.Errorf("once changed it is %+v, and once overridden %+v", b, report.RunbookOf(&overridden))
	}
}

func TestALatchEndsWithTheJournalThoughTheStatusIsBehind(t *testing.T) {
	b := latched()
	before := report.RunbookOf(&b)
	b.Record.Journal = append(b.Record.Journal, model.Entry{Time: noon.Time, Action: model.StepOverride, Outcome: model.Reset, Revision: b.Revision()})
	if after := report.RunbookOf(&b); !before.Latched || after.Latched {
		t.Errorf("it was %+v, and is %+v", before, after)
	}
}

func TestARunbooksJournalIsNoIncidentOnTheMap(t *testing.T) {
	resolved := model.Journal{{Time: noon.Time, Action: model.StepResolve, Outcome: model.Healed}}
	journals := map[model.Subject]model.Journal{inShop(model.KindRunbook, "grow"): resolved, inShop(model.KindDeployment, "web"): resolved}
	if ended := (report.Spells{}).Ended(journals, nil, noon.Time); len(ended) != 1 || ended[0].Name != "web" {
		t.Errorf("these have ended: %v", ended)
	}
}
