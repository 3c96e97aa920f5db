package telemetry

import (
	"cmp"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

var (
	triggers = []v1alpha1.TriggerType{v1alpha1.ByAlert, v1alpha1.ByFinding, v1alpha1.BySchedule, v1alpha1.ByQuery, v1alpha1.ByHand}
	openings = []v1alpha1.RunPhase{v1alpha1.RunPending, v1alpha1.RunRunning, v1alpha1.RunAwaitingApproval, v1alpha1.RunUndoing}
	endings  = []v1alpha1.RunPhase{v1alpha1.RunSucceeded, v1alpha1.RunFailed, v1alpha1.RunCancelled, v1alpha1.RunSkipped, v1alpha1.RunObserved}

	deeds     = []v1alpha1.StepKind{v1alpha1.StepEvict, v1alpha1.StepScale, v1alpha1.StepPatch, v1alpha1.StepRollBack, v1alpha1.StepJob}
	waits     = []v1alpha1.StepKind{v1alpha1.StepWait, v1alpha1.StepApprove, v1alpha1.StepVerify}
	stepsEnds = []v1alpha1.StepState{v1alpha1.StepDone, v1alpha1.StepFailed}
)

// runbookMetrics count Runbooks, their runs and their steps. No label is a name that a team chose.
type runbookMetrics struct {
	ended, steps *prometheus.CounterVec
	duration     *prometheus.HistogramVec
	open, books  *prometheus.GaugeVec
	waiting      prometheus.Gauge
	// escalated is apart from suture_escalations, whose rules would take a run that awaits approval for a rack.
	escalated *census
}

func newRunbookMetrics(registry *prometheus.Registry) *runbookMetrics {
	add := promauto.With(registry)
	m := &runbookMetrics{
		ended: add.NewCounterVec(prometheus.CounterOpts{Name: "suture_runs_total", Help: "Runs of Runbooks that have ended."}, []string{"trigger", "outcome"}),
		steps: add.NewCounterVec(prometheus.CounterOpts{
			Name: "suture_run_steps_total", Help: "Steps of runs that have ended, undos included.",
		}, []string{"undo", "kind", "outcome"}),
		duration: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "suture_run_duration_seconds", Help: "Time from a run's first step until its end, which takes in any wait for approval.",
			Buckets: []float64{5, 15, 60, 180, 600, 1800, 3600, 14400},
		}, []string{"outcome"}),
		open: add.NewGaugeVec(prometheus.GaugeOpts{Name: "suture_runs_under_way", Help: "Runs that have not ended, on the leader."}, []string{"phase"}),
		books: add.NewGaugeVec(prometheus.GaugeOpts{
			Name: "suture_runbooks", Help: "Runbooks, on the leader. One is not ready if it is invalid, or its account lacks something.",
		}, []string{"state"}),
		waiting:   add.NewGauge(prometheus.GaugeOpts{Name: "suture_runbook_firings_waiting", Help: "Firings that wait for their run, for a gate or for their query to have held, on the leader."}),
		escalated: newCensus(registry, "suture_runbook_escalations", "Runbooks that need a person, those that are not ready included, on the leader.", "reason"),
	}
	begin(m.ended, triggers, endings)
	begin(m.steps.MustCurryWith(prometheus.Labels{"undo": "true"}), deeds, stepsEnds)
	for _, kinds := range [][]v1alpha1.StepKind{deeds, waits} {
		begin(m.steps.MustCurryWith(prometheus.Labels{"undo": "false"}), kinds, stepsEnds)
	}
	for _, phase := range endings {
		m.duration.WithLabelValues(string(phase))
	}
	m.gauge(model.Plan{})
	return m
}

func (m *runbookMetrics) gauge(plan model.Plan) {
	open, escalated := map[v1alpha1.RunPhase]int{}, map[key]int{}
	var ready, unready, waiting int
	for _, d := range plan.Runbooks {
		for i := range d.Runbook.Runs {
			open[cmp.Or(d.Runbook.Runs[i].Status.Phase, v1alpha1.RunPending)]++
		}
		status := cmp.Or(d.Status, &d.Runbook.Status)
		waiting += len(model.WaitingFirings(*status))
		if meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady) {
			ready++
		} else if meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled) {
			unready++
		}
		if reason := callForPerson(d.Health.Status, *status); reason != "" {
			escalated[key{reason}]++
		}
	}
	for _, phase := range openings {
		m.open.WithLabelValues(string(phase)).Set(float64(open[phase]))
	}
	m.books.WithLabelValues("ready").Set(float64(ready))
	m.books.WithLabelValues("not_ready").Set(float64(unready))
	m.waiting.Set(float64(waiting))
	m.escalated.replace(escalated)
}

func callForPerson(health v1alpha1.HealthStatus, own v1alpha1.RunbookStatus) (reason string) {
	if model.Reason(health.Reason).NeedsPerson() {
		return health.Reason
	}
	if stalled := meta.FindStatusCondition(own.Conditions, v1alpha1.ConditionStalled); stalled != nil && stalled.Status == metav1.ConditionTrue {
		return stalled.Reason
	}
	return ""
}

func (m *runbookMetrics) countStep(s v1alpha1.StepStatus) {
	m.steps.WithLabelValues(strconv.FormatBool(s.Undoes != nil), string(s.Kind), string(s.State)).Inc()
}

func (m *runbookMetrics) countEnd(run *model.Run) {
	status := run.Status
	m.ended.WithLabelValues(string(cmp.Or(run.Spec.Trigger.Type, v1alpha1.ByHand)), string(status.Phase)).Inc()
	if !status.StartedAt.IsZero() {
		m.duration.WithLabelValues(string(status.Phase)).Observe(max(0, status.EndedAt.Sub(status.StartedAt.Time).Seconds()))
	}
}
