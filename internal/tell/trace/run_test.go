package trace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/tell/trace"
)

// failingRun gives the turns of a run whose first step is done, whose second fails, and which undoes the first.
func failingRun() (turns []model.RunTurn) {
	run := model.Run{
		Ref:     model.Ref{Subject: model.Subject{Kind: model.KindRun, Namespace: "shop", Name: "grow-a"}, UID: "run"},
		Created: time.Now(), Spec: v1alpha1.RunbookRunSpec{Runbook: "grow"},
	}
	steps := []v1alpha1.StepStatus{
		{Name: "grow", State: v1alpha1.StepDone, Changes: []v1alpha1.Change{{Path: "/data/size", From: "hunter2"}}},
		{Name: "check", State: v1alpha1.StepFailed, Message: "It waited in vain."},
		{Name: "grow", State: v1alpha1.StepDone, Undoes: new(int32(0))},
	}
	for n := range len(steps) + 1 {
		before := run
		run.Status = v1alpha1.RunStatus{Phase: v1alpha1.RunFailed, Message: "It has failed.", Steps: slices.Clone(steps[:n])}
		for i := range n {
			run.Status.Steps[i].StartedAt, run.Status.Steps[i].EndedAt = metav1.Now(), metav1.Now()
		}
		if n < len(steps) {
			run.Status.Phase, run.Status.Steps = v1alpha1.RunRunning, append(run.Status.Steps, v1alpha1.StepStatus{Name: steps[n].Name, State: v1alpha1.StepRunning})
		}
		turns = append(turns, model.RunTurn{Before: before, After: run})
	}
	return turns
}

// runTree checks that there is one run, with its three steps beneath it, and gives its span.
func runTree(t *testing.T, backend *tracetest.InMemoryExporter) tracetest.SpanStub {
	t.Helper()
	runs, steps := named(backend, "run"), named(backend, "step")
	if len(runs) != 1 || len(steps) != 3 || runs[0].Status.Code != codes.Error {
		t.Fatalf("the spans are %v", backend.GetSpans())
	}
	for i, step := range steps {
		if !step.Parent.Equal(runs[0].SpanContext) || (step.Status.Code == codes.Error) != (i == 1) || step.SpanContext.SpanID() == steps[(i+1)%3].SpanContext.SpanID() {
			t.Errorf("step %d is %v, beneath %v", i, step.Status, step.Parent.SpanID())
		}
	}
	return runs[0]
}

func TestARunIsOneTreeInItsIncidentWhereverTheLeaderChanges(t *testing.T) {
	for change := 2; change <= 4; change++ {
		inMemory(t, func(t *testing.T, tracer *trace.Tracer, backend *tracetest.InMemoryExporter) {
			turns, e := failingRun(), paused(1)
			health := e.Plan.Decisions[0]
			health.Patient.Subject, health.Status.Cause = turns[0].After.Runbook(), ""
			health.Change.Record.Subject = health.Patient.Subject
			e.Plan = model.Plan{Runbooks: []model.RunbookDecision{{Runbook: &model.Runbook{}, Health: health}}}
			for i, turn := range turns {
				if i == change {
					tracer = trace.New("replica-2", sdk.WithSyncer(backend))
				}
				if i > 0 { // the record takes the run in after its first write
					turn.Incident = health.Change.Record.Incident()
				}
				tracer.Ran(turn)
				again(tracer, e)
			}
			tracer.Ran(model.RunTurn{Before: turns[3].After, After: turns[3].After}) // as when it is marked as journalled
			for range 3 {
				again(tracer, paused(0))
			}
			run, roots := runTree(t, backend), named(backend, "incident")
			if len(roots) != 1 || !run.Parent.Equal(roots[0].SpanContext) || run.SpanContext.TraceID().String() != health.Change.Record.Incident().Trace() {
				t.Errorf("with a change at turn %d, the run is beneath %v, and the roots are %v", change, run.Parent, roots)
			}
		})
	}
}

func TestARunInNoIncidentIsTheRootOfItsOwnTrace(t *testing.T) {
	inMemory(t, func(t *testing.T, tracer *trace.Tracer, backend *tracetest.InMemoryExporter) {
		for _, turn := range failingRun() {
			tracer.Ran(turn)
		}
		if run := runTree(t, backend); run.Parent.IsValid() || len(backend.GetSpans()) != 4 {
			t.Errorf("the spans are %v", backend.GetSpans())
		}
		if text := fmt.Sprint(backend.GetSpans()); strings.Contains(text, "hunter2") || !strings.Contains(text, "/data/size") {
			t.Errorf("a span has a field's value, or none has its path: %s", text)
		}
	})
}
