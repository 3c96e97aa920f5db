package telemetry

import (
	"bytes"
	"context"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func TestEachTurnOfARunIsToldOnce(t *testing.T) {
	var log bytes.Buffer
	api := &server{answer: func(context.Context, int) error { return nil }, calls: map[string]int{}}
	teller := &Teller{Metrics: NewMetrics(), Log: slog.New(slog.NewTextHandler(&log, nil))}
	teller.Events = SendEvents(t.Context(), api, func() bool { return false }, teller.Log)
	began, ended := metav1.Unix(1000, 0), metav1.Unix(1090, 0)
	asking := v1alpha1.StepStatus{Name: "ask", Kind: v1alpha1.StepApprove, State: v1alpha1.StepRunning}
	refused := v1alpha1.StepStatus{Name: "ask", Kind: v1alpha1.StepApprove, State: v1alpha1.StepFailed, EndedAt: ended}
	undone := v1alpha1.StepStatus{Name: "grow", Kind: v1alpha1.StepScale, State: v1alpha1.StepDone, Undoes: new(int32(0)), EndedAt: ended}
	awaiting := v1alpha1.RunStatus{Phase: v1alpha1.RunAwaitingApproval, Reason: string(model.ReasonAwaitingApproval), Steps: []v1alpha1.StepStatus{asking}}
	failed := v1alpha1.RunStatus{Phase: v1alpha1.RunFailed, StartedAt: began, EndedAt: ended, Steps: []v1alpha1.StepStatus{refused, undone}}

	run := model.Run{Spec: v1alpha1.RunbookRunSpec{Trigger: v1alpha1.Occasion{Type: v1alpha1.ByAlert}}}
	for _, status := range []v1alpha1.RunStatus{{Phase: v1alpha1.RunPending}, {Phase: v1alpha1.RunRunning, Steps: awaiting.Steps}, awaiting, awaiting, failed, failed} {
		before := run
		run.Status = status
		teller.Ran(model.RunTurn{Before: before, After: run})
	}
	teller.Events.Close(t.Context())

	told := regexp.MustCompile(`(?m)^.*level=(\w+).* reason=(\w+)\n`).ReplaceAllString(log.String(), "$1 $2, ")
	if told != "INFO StepBegun, WARN AwaitingApproval, WARN StepFailed, INFO StepDone, WARN RunFailed, " || len(api.calls) != strings.Count(told, ",") {
		t.Errorf("there were %d Events, and the log is:\n%s", len(api.calls), &log)
	}
	expectSeries(t, teller.Metrics, "runs_total|run_steps|run_duration.*sum", `suture_run_duration_seconds_sum{outcome="Failed"} 90`,
		`suture_run_steps_total{kind="Approval",outcome="Failed",undo="false"} 1`, `suture_run_steps_total{kind="Scale",outcome="Done",undo="true"} 1`,
		`suture_runs_total{outcome="Failed",trigger="Alert"} 1`)
}

func TestRunbooksAreCountedApartFromHealing(t *testing.T) {
	m := NewMetrics()
	ready, unfit := &model.Runbook{Runs: []model.Run{{Status: v1alpha1.RunStatus{Phase: v1alpha1.RunAwaitingApproval}}, {}}}, &v1alpha1.RunbookStatus{}
	ready.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
	ready.Status.Firings = []v1alpha1.Firing{{}, {Run: "made"}, {EndedAt: metav1.Now()}}
	unfit.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue, Reason: string(model.ReasonMissingPermission)}}
	health := troubled(model.KindRunbook, v1alpha1.Deferred, model.ReasonAwaitingApproval)
	m.Evaluated(model.Evaluation{Result: model.Decided, Plan: model.Plan{Runbooks: []model.RunbookDecision{
		{Runbook: ready, Health: health}, {Runbook: &model.Runbook{}, Status: unfit},
	}}})
	for _, n := range []model.Notice{
		{Step: model.StepRunRunbook, Outcome: model.Failed, Pods: 1}, {Step: model.StepLatch, Outcome: model.Latched}, {Step: model.StepResolve, Outcome: model.Healed},
	} {
		n.About = health.Patient
		m.count(n)
	}
	const all = "run|escal|work|repairs|defer|incidents|node|time"
	expectSeries(t, m, all, `suture_runbook_escalations{reason="AwaitingApproval"} 1`, `suture_runbook_escalations{reason="MissingPermission"} 1`,
		`suture_runbook_firings_waiting 1`, `suture_runbooks{state="not_ready"} 1`, `suture_runbooks{state="ready"} 1`,
		`suture_runs_under_way{phase="AwaitingApproval"} 1`, `suture_runs_under_way{phase="Pending"} 1`)
	m.lead(false)
	expectSeries(t, m, all)
}
