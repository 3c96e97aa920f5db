package trace_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/tell/trace"
)

// Whole incidents are traced in internal/simulation, and sent to a real receiver in test/traces.

// paused gives an evaluation that holds back from so many workloads, each of whose records has the incident.
func paused(workloads int) model.Evaluation {
	e := model.Evaluation{Result: model.Decided, Began: time.Now()}
	for i := range workloads {
		name := fmt.Sprint("app", i)
		subject, pod := model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: name}, model.Subject{Kind: model.KindPod, Namespace: "shop", Name: name + "-0"}
		status := v1alpha1.HealthStatus{
			Phase: v1alpha1.Deferred, Cause: v1alpha1.CausePod, Culprit: pod.Stored(), Reason: string(model.ReasonPaused), Message: "It is paused.",
			Summary: "One pod fails beside a steady one.", Evidence: []string{"container app is running, and no longer Ready"},
			Gates:      []v1alpha1.GateVerdict{{Gate: "latch"}, {Gate: "pause", Reason: string(model.ReasonPaused)}},
			Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, LastTransitionTime: metav1.Unix(1e6, 0)}},
		}
		var vector model.Vector
		vector.Set(model.BlastRadius, model.Reading{Known: true, Value: 0.25})
		e.Plan.Decisions = append(e.Plan.Decisions, model.Decision{
			Patient: model.Ref{Subject: subject}, Status: status, Proposed: model.Action{For: subject, Op: model.Evict, Target: model.Ref{Subject: pod, UID: name}},
			Vector: vector,
			Change: model.RecordChange{Record: model.Record{Subject: subject, UID: name, Status: status}},
		})
	}
	return e
}

// again has an evaluation happen once more, a second later.
func again(tracer *trace.Tracer, e model.Evaluation) {
	time.Sleep(time.Second)
	e.Began = time.Now()
	tracer.Evaluated(e)
}

func inMemory(t *testing.T, test func(*testing.T, *trace.Tracer, *tracetest.InMemoryExporter)) {
	synctest.Test(t, func(t *testing.T) {
		backend := tracetest.NewInMemoryExporter()
		test(t, trace.New("replica-1", sdk.WithSyncer(backend)), backend)
	})
}

func named(backend *tracetest.InMemoryExporter, name string) tracetest.SpanStubs {
	return slices.DeleteFunc(backend.GetSpans(), func(s tracetest.SpanStub) bool { return s.Name != name })
}

func TestAGateIsTracedOnceThoughItsWordsAndItsVectorMove(t *testing.T) {
	inMemory(t, func(t *testing.T, tracer *trace.Tracer, backend *tracetest.InMemoryExporter) {
		e := paused(1)
		d := &e.Plan.Decisions[0]
		for i := range 100 {
			again(tracer, e)
			d.Status.Message, d.Status.NextAt = fmt.Sprint(100-i, "s are left."), metav1.Now()
			d.Vector.Set(model.BlastRadius, model.Known(float64(i)/100, time.Now(), ""))
		}
		gates := named(backend, "gate")
		if len(gates) != 1 || len(backend.GetSpans()) != 2 || gates[0].SpanContext.TraceID().String() != d.Change.Record.Incident().Trace() {
			t.Fatalf("the spans are %v", backend.GetSpans())
		}
		got := attribute.NewSet(gates[0].Attributes...)
		for key, want := range map[attribute.Key]any{
			"skip_reason": "Paused", "pulse_ring.leader_id": "replica-1", "target": "shop/pod/app0-0", "intended_state": "Replaced",
			"fault_vector.blastRadius": 0.25, "suture.gates.held.pause": "Paused", "suture.gates.passed": []string{"latch"},
		} {
			if value, _ := got.Value(key); fmt.Sprint(value.AsInterface()) != fmt.Sprint(want) {
				t.Errorf("%s is %v, not %v", key, value.AsInterface(), want)
			}
		}
		if unknown, _ := got.Value("fault_vector.unknown"); got.HasValue("fault_vector.etcdP99") || !slices.Contains(unknown.AsStringSlice(), "etcdP99") {
			t.Errorf("what is unknown has a number, or is not listed: %v", got.ToSlice())
		}
	})
}

func TestEvidenceThatDriftsLeavesRoomForAGate(t *testing.T) {
	inMemory(t, func(t *testing.T, tracer *trace.Tracer, backend *tracetest.InMemoryExporter) {
		e := paused(1)
		for i := range 600 {
			e.Plan.Decisions[0].Status.Evidence = []string{fmt.Sprint(i, " inodes are left")}
			again(tracer, e)
		}
		e.Plan.Decisions[0].Status.Reason = string(model.ReasonBlockedByPDB)
		again(tracer, e)
		if gates, evidence := len(named(backend, "gate")), len(named(backend, "evidence")); gates != 2 || evidence > 30 {
			t.Errorf("ten minutes gave %d gates and %d spans of evidence", gates, evidence)
		}
	})
}

func TestAMassFailureIsSpreadOverEvaluationsAndNoneIsLeftOut(t *testing.T) {
	inMemory(t, func(t *testing.T, tracer *trace.Tracer, backend *tracetest.InMemoryExporter) {
		e := paused(1200)
		if again(tracer, e); len(backend.GetSpans()) > 256 {
			t.Errorf("one evaluation made %d spans", len(backend.GetSpans()))
		}
		for _, e := range []model.Evaluation{e, {Result: model.Skipped}, e, paused(0)} {
			for range 10 {
				again(tracer, e)
			}
		}
		for _, name := range []string{"evidence", "gate", "incident"} {
			if n := len(named(backend, name)); n != 1200 {
				t.Errorf("there are %d spans named %s", n, name)
			}
		}
	})
}

func TestADeposedLeaderEndsOnlyWhatIsOver(t *testing.T) {
	inMemory(t, func(t *testing.T, tracer *trace.Tracer, backend *tracetest.InMemoryExporter) {
		again(tracer, paused(2))
		again(tracer, paused(1))
		tracer.Deposed()
		if roots := named(backend, "incident"); len(roots) != 1 || !slices.Contains(roots[0].Attributes, attribute.String("suture.name", "app1")) {
			t.Errorf("the roots are %v", roots)
		}
	})
}

func TestARepairThatComesToNothingSaysWhyOnce(t *testing.T) {
	inMemory(t, func(t *testing.T, tracer *trace.Tracer, backend *tracetest.InMemoryExporter) {
		e := paused(1)
		d := &e.Plan.Decisions[0]
		e.Result, d.Actions, d.Change.Journal = model.Ungranted, []model.Action{d.Proposed}, model.Journal{{ID: 1, Outcome: model.Intended}}
		again(tracer, e)
		again(tracer, e)
		if windows := named(backend, "window"); len(windows) != 1 || windows[0].Status.Code != codes.Error {
			t.Errorf("with no window, the spans are %v", windows)
		}
		refused := errors.New("write the intent: refused")
		for _, err := range []error{model.ErrStale, refused, refused} {
			tracer.Repaired(trace.Repair{Decision: *d, Began: time.Now(), Ended: time.Now(), Stored: d.Change.Record, Err: err})
		}
		repairs := named(backend, "repair")
		if len(repairs) != 1 || repairs[0].Status.Description != refused.Error() || !slices.Contains(repairs[0].Attributes, attribute.String("suture.outcome", "NotDone")) {
			t.Errorf("with no intent, the spans are %v", repairs)
		}
	})
}

func TestASamplerKeepsOrDropsWholeIncidents(t *testing.T) {
	t.Setenv("OTEL_TRACES_SAMPLER", "parentbased_traceidratio")
	t.Setenv("OTEL_TRACES_SAMPLER_ARG", "0.5")
	inMemory(t, func(t *testing.T, tracer *trace.Tracer, backend *tracetest.InMemoryExporter) {
		for _, workloads := range []int{100, 0, 0} {
			again(tracer, paused(workloads))
		}
		sizes := map[string]int{}
		for _, s := range backend.GetSpans() {
			sizes[s.SpanContext.TraceID().String()]++
		}
		if len(sizes) < 30 || len(sizes) > 70 || len(backend.GetSpans()) != 3*len(sizes) {
			t.Errorf("of 100 traces with three spans each, these were kept: %v", sizes)
		}
	})
}

// deaf takes one export, and does not answer until it is told to.
type deaf struct {
	*tracetest.InMemoryExporter
	hears chan struct{}
}

func (d deaf) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	<-d.hears
	return d.InMemoryExporter.ExportSpans(ctx, spans)
}

func (deaf) Shutdown(context.Context) error { return nil }

func TestABackendThatHangsTakesNoTimeAndLittleMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := deaf{tracetest.NewInMemoryExporter(), make(chan struct{})}
		tracer, began := trace.New("replica-1", sdk.WithBatcher(backend)), time.Now()
		for _, e := range []model.Evaluation{paused(1200), paused(0)} {
			for range 10 {
				again(tracer, e)
			}
		}
		tracer.Close(t.Context())
		if took := time.Since(began); took != 22*time.Second {
			t.Errorf("twenty seconds of evaluations, and two to leave, took %s", took)
		}
		close(backend.hears)
		synctest.Wait()
		if kept := len(backend.GetSpans()); kept == 0 || kept > sdk.DefaultMaxQueueSize+sdk.DefaultMaxExportBatchSize {
			t.Errorf("%d of 3,600 spans were kept", kept)
		}
	})
}

func BenchmarkEvaluated(b *testing.B) {
	e := paused(1200)
	open := func() *trace.Tracer { return trace.New("replica-1", sdk.WithSyncer(tracetest.NewNoopExporter())) }
	b.Run("all is new", func(b *testing.B) {
		for b.Loop() {
			open().Evaluated(e)
		}
	})
	b.Run("nothing is new", func(b *testing.B) {
		tracer := open()
		for range 10 {
			tracer.Evaluated(e)
		}
		for b.Loop() {
			tracer.Evaluated(e)
		}
	})
}
