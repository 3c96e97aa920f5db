//go:build e2e

package examples_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/test/story"
)

// example is a story about one.
type example struct {
	*story.Story
	prometheus *story.Prometheus
	lap        time.Time
}

func begin(t *testing.T, prometheus *story.Prometheus) *example {
	e := &example{Story: suite.Begin(t), prometheus: prometheus, lap: time.Now()}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(e.Kubectl("get", "pods,runbooks,runbookruns,workloadhealths", "-o", "wide"))
			logs, _ := e.Run(e.Context(), e.Cluster.Kubectl(), "", "logs", "-n", e.Namespace, "-l", "!none", "--all-containers", "--prefix", "--ignore-errors", "--request-timeout=10s")
			t.Log(logs)
		}
		e.Kubectl("delete", "namespace", e.Namespace, "--wait=false")
	})
	return e
}

// measured logs the time since it was last called.
func (e *example) measured(what string) {
	e.T.Helper()
	e.T.Logf("measured: %.0f s %s", time.Since(e.lap).Seconds(), what)
	e.lap = time.Now()
}

// sees waits until each query has data. NAMESPACE stands for a matcher of the story's.
func (e *example) sees(queries ...string) {
	e.T.Helper()
	for _, query := range queries {
		e.prometheus.Await(e.T, strings.ReplaceAll(query, "NAMESPACE", `namespace="`+e.Namespace+`"`))
	}
}

func (e *example) get(name string, into client.Object) {
	e.T.Helper()
	e.Must(e.Client().Get(e.Context(), client.ObjectKey{Namespace: e.Namespace, Name: name}, into))
}

func (e *example) podSpec(deployment string) corev1.PodSpec {
	e.T.Helper()
	var d appsv1.Deployment
	e.get(deployment, &d)
	return d.Spec.Template.Spec
}

func (e *example) rolledOut(workloads ...string) {
	e.T.Helper()
	for _, workload := range workloads {
		e.Kubectl("rollout", "status", workload)
	}
}

// serving gives the pods to which a Service would send.
func (e *example) serving(ctx context.Context, selector map[string]string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := e.Client().List(ctx, &pods, client.InNamespace(e.Namespace), client.MatchingLabels(selector))
	return slices.DeleteFunc(pods.Items, func(p corev1.Pod) bool { return !serves(&p) }), err
}

func serves(p *corev1.Pod) bool {
	return p.DeletionTimestamp == nil && slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// runs gives those of a Runbook that were not skipped, oldest first.
func (e *example) runs(runbook string) []v1alpha1.RunbookRun {
	e.T.Helper()
	var list v1alpha1.RunbookRunList
	e.Must(e.Client().List(e.Context(), &list, client.InNamespace(e.Namespace)))
	slices.SortFunc(list.Items, func(a, b v1alpha1.RunbookRun) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return slices.DeleteFunc(list.Items, func(r v1alpha1.RunbookRun) bool {
		return r.Spec.Runbook != runbook || r.Status.Phase == v1alpha1.RunSkipped
	})
}

// run waits until a Runbook's nth run, from 1, is in a phase. It fails at once if that ends in another.
func (e *example) run(runbook string, n int, phase v1alpha1.RunPhase) (run v1alpha1.RunbookRun) {
	e.T.Helper()
	e.Until(runbook+" to be "+string(phase), func() bool {
		if runs := e.runs(runbook); len(runs) >= n {
			run = runs[n-1]
		}
		return run.Status.Phase == phase || run.Status.Phase.Ended()
	})
	if run.Status.Phase != phase {
		e.T.Fatalf("run %s is %s, not %s: %s", run.Name, run.Status.Phase, phase, run.Status.Message)
	}
	return run
}

// changes gives what the namespace's runs have really written.
func (e *example) changes() audit.Log {
	e.T.Helper()
	log, err := e.Audit()
	e.Must(err)
	account := audit.ServiceAccount(e.Namespace, v1alpha1.RunbookAccount)
	return log.Where(func(a audit.Entry) bool {
		return a.As == account && a.Namespace == e.Namespace && a.IsWrite() && a.Succeeded() && !a.DryRun
	})
}

// changed checks the names of the objects that runs have written, in order, and that each write was inside a window.
func (e *example) changed(names ...string) {
	e.T.Helper()
	if log := e.changes(); !slices.EqualFunc(log, names, func(a audit.Entry, name string) bool { return a.Name == name && a.Window != "" }) {
		e.T.Fatalf("runs should have changed %v, each inside a window, and did this:\n%s", names, log)
	}
}

func equal[T comparable](e *example, what string, got, want T) {
	e.T.Helper()
	if got != want {
		e.T.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// meanwhile runs something until it is stopped or the test ends.
func meanwhile(t testing.TB, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		do(ctx)
	}()
	stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	return stop
}
