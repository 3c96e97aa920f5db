package telemetry

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// Metrics do not grow in number with the cluster: only the few hot keys name a user's object, and only those of sleep a namespace.
// Each one's help is its entry in docs/metrics.md.
type Metrics struct {
	registry    *prometheus.Registry
	errors      prometheus.Counter
	sick        prometheus.Gauge
	reviews     *prometheus.CounterVec
	leadership  *leadership
	escalations escalationMetrics
	evaluations *evaluationMetrics
	workloads   *workloadMetrics
	nodes       *nodeMetrics
	runs        *runbookMetrics
	sleep       *sleepMetrics
	upkeep      *upkeepMetrics
	calls       *callMetrics
}

// NewMetrics gives a replica's metrics, in a registry of their own.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGauge(prometheus.GaugeOpts{
		Name: "suture_build_info", Help: "Always 1, with the version as a label.", ConstLabels: prometheus.Labels{"version": kube.Version},
	}).Set(1)
	return &Metrics{
		registry:    registry,
		sick:        add.NewGauge(prometheus.GaugeOpts{Name: "suture_control_plane_sick", Help: "1 while this replica finds the control plane sick, and so is read-only."}),
		errors:      add.NewCounter(prometheus.CounterOpts{Name: "suture_errors_total", Help: "Calls that failed, and evaluations that were skipped as a watch was down."}),
		reviews:     newReviews(add),
		leadership:  newLeadership(add),
		escalations: newEscalationMetrics(add),
		evaluations: newEvaluationMetrics(add),
		workloads:   newWorkloadMetrics(registry),
		nodes:       newNodeMetrics(registry),
		runs:        newRunbookMetrics(registry),
		sleep:       newSleepMetrics(registry),
		upkeep:      newUpkeepMetrics(registry),
		calls:       newCallMetrics(add),
	}
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Evaluated counts an evaluation, and the trouble that it found. One that was skipped leaves the gauges their last word.
func (m *Metrics) Evaluated(e model.Evaluation) {
	if m.evaluations.count(e); e.Result == model.Skipped {
		m.sleep.skip()
	} else {
		m.gauge(e)
	}
}

// gauge sets all that only the leader knows.
func (m *Metrics) gauge(e model.Evaluation) {
	m.evaluations.gauge(e)
	m.workloads.gauge(e.Plan)
	m.nodes.gauge(e.Plan)
	m.runs.gauge(e.Plan)
	m.sleep.gauge(e)
	m.upkeep.gauge(e)
}

func (m *Metrics) lead(leads bool) {
	if m.leadership.turn(leads); !leads {
		m.gauge(model.Evaluation{})
	}
}

func (m *Metrics) count(n model.Notice) {
	switch {
	case n.About.Kind == model.KindRunbook: // its runs are counted as they end, and are no healing
	case infrastructural(n):
		m.nodes.count(n)
	default:
		m.workloads.count(n)
	}
}

// begin makes a counter's series before their first step, which increase() would otherwise miss.
func begin[A, B ~string](counter *prometheus.CounterVec, as []A, bs []B) {
	for _, a := range as {
		for _, b := range bs {
			counter.WithLabelValues(string(a), string(b))
		}
	}
}
