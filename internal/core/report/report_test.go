package report_test

import (
	"encoding/json"
	"flag"
	"os"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
)

var update = flag.Bool("update", false, "record the files in testdata anew")

func TestDocumentsAreAsRecorded(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	later := metav1.NewTime(now.Add(25 * time.Second))
	header := report.NewHeader(now, []string{"pauses, which you may not list"})
	web := model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "web"}
	record := model.Record{Subject: web, Journal: model.Journal{{
		Version: 1, ID: 1, Time: now, Action: model.StepRestartPod, Outcome: model.Failed, Cause: v1alpha1.CausePod, Message: "It died.\x1b[2J",
		Targets: []model.Target{{
			Placement: model.Placement{Name: "web-a", UID: "a", Node: "node-1"}, Op: model.Evict, Outcome: model.Failed,
			Replacement: &model.Placement{Name: "web-b", UID: "b", Node: "node-2"},
		}},
	}}, Status: v1alpha1.HealthStatus{
		UpdatedAt: metav1.NewTime(now.Add(-5 * time.Second)), Phase: v1alpha1.Deferred, Cause: v1alpha1.CausePod, Revision: "web-5d9c",
		Culprit: v1alpha1.Culprit{Reference: v1alpha1.Reference{Kind: "Pod", Name: "web-b"}, Namespace: "shop"},
		Summary: "Pod web-b fails.", Evidence: []string{"one", "two\r\nlines,\ta tab and \x1b[31man escape"},
		Action: "RESTART_POD", Reason: "BackingOff", Message: "It waits.", NextAt: later,
		Gates: []v1alpha1.GateVerdict{{Gate: "pause"}, {Gate: "back_off", Reason: "BackingOff", Message: "It waits.", Until: later}},
		Mode:  v1alpha1.Enforce, Policy: v1alpha1.Reference{Kind: "HealingPolicy", Name: "all"},
	}}
	decision := model.Decision{Patient: model.Ref{Subject: web}, Status: record.Status, Change: model.RecordChange{Record: record}}
	starting := model.Decision{Patient: model.Ref{Subject: model.Subject{Kind: model.KindStatefulSet, Namespace: "shop", Name: "db"}}}
	starting.Status.Reason = string(model.ReasonStarting)
	snapshot := &model.Snapshot{Time: now, Patients: []model.Patient{{Workload: model.Workload{Ref: decision.Patient}, Record: record}}, Directives: []model.Directive{
		{Subject: model.Subject{Name: "namespace-shop"}, Pause: &v1alpha1.PauseSpec{Namespace: "shop", Until: &later, Reason: "migration"}},
		{Subject: model.Subject{Kind: model.KindPolicy, Namespace: "shop", Name: "all"}, Policy: &v1alpha1.HealingPolicySpec{Rules: v1alpha1.Rules{Mode: v1alpha1.Enforce}}},
	}}

	for name, doc := range map[string]interface{ Text() string }{
		"diagnose": report.NewDiagnosis(header, 9, model.Plan{Decisions: []model.Decision{decision, starting}}),
		"explain":  report.NewExplanation(header, decision, report.Leader{Name: "replica-1"}),
		"status":   report.NewStatus(header, snapshot, nil, new("replica-1")),
		"journal":  report.NewHistory(report.NewHeader(now, nil), record),
	} {
		compareBoth(t, name, doc)
	}
}

func compareBoth(t *testing.T, name string, doc interface{ Text() string }) {
	t.Helper()
	encoded, err := json.MarshalIndent(doc, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	compare(t, "testdata/"+name+".txt", doc.Text())
	compare(t, "testdata/"+name+".json", string(encoded)+"\n")
}

func compare(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(file); err != nil || got != string(want) {
		t.Errorf("%s differs (%v); if that is meant, run with -update. It is now:\n%s", file, err, got)
	}
}

func TestAStatusShowsTheRing(t *testing.T) {
	status := report.NewStatus(noon, &model.Snapshot{Time: noon.Time}, nil, new("replica-1"))
	issued := noon.Time.Add(-2 * time.Second)
	status.Ring = report.RingOf(model.Roll{
		Ring: model.Ring{Epoch: 2, Founder: "m-1"}, Term: 7, Admission: true,
		Members: []model.Member{
			{Replica: "replica-1", Address: "192.0.2.1:7946", Role: model.RoleLeader, Ready: true},
			{Replica: "replica-2\x1b[2J", Address: "192.0.2.2:7946", Role: model.RoleVoter, Ready: true},
			{Address: "192.0.2.3:7946", Role: model.RoleAbsent},
		},
		Window: model.WindowBrief{ID: "2.7.412", Issued: issued, Expires: issued.Add(8 * time.Second), Actions: 1, Holds: 2},
	})
	compareBoth(t, "status-ring", status)
}

func TestAnExplanationShowsItsOwnHolds(t *testing.T) {
	web, until := model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "web"}, noon.Time.Add(90*time.Second)
	plan := model.Plan{Holds: []model.Hold{
		{Workload: web, On: model.HoldPods, Until: until}, {On: model.HoldPods, Until: until}, {Workload: web, On: model.HoldScaleUp, Until: until},
	}}
	status := v1alpha1.HealthStatus{Phase: v1alpha1.Healing, Cause: v1alpha1.CauseNode, Reason: string(model.ReasonAttemptOpen), Mode: v1alpha1.Enforce}
	e := report.NewExplanation(noon, model.Decision{Patient: model.Ref{Subject: web}, Status: status}, report.Leader{})
	e.Holds = report.HoldsOn(web, plan)
	compareBoth(t, "explain-holds", e)
}
