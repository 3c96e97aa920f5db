package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"suture.dev/suture/internal/core/model"
)

// upkeepMetrics tell of the cluster as a whole.
type upkeepMetrics struct {
	watched, unready, outdated, unfinalized prometheus.Gauge
	hot, escalated                          *census
}

func newUpkeepMetrics(registry *prometheus.Registry) *upkeepMetrics {
	add := promauto.With(registry)
	drifted := add.NewGaugeVec(prometheus.GaugeOpts{
		Name: "suture_workloads_drifted",
		Help: "Workloads that lack Ready pods, and the others that have pods of an earlier revision, on the leader.",
	}, []string{"drift"})
	return &upkeepMetrics{
		watched:  add.NewGauge(prometheus.GaugeOpts{Name: "suture_workloads_watched", Help: "Workloads that want any pod, well or not, on the leader."}),
		unready:  drifted.WithLabelValues("unready"),
		outdated: drifted.WithLabelValues("outdated"),
		unfinalized: add.NewGauge(prometheus.GaugeOpts{
			Name: "suture_pods_stuck_on_finalizers", Help: "Pods that still have finalizers a minute after their grace period has ended, on the leader.",
		}),
		hot: newCensus(registry, "suture_hot_key_changes", "Changes in about the last minute, of the ten workloads and nodes that had most, on the leader.",
			"kind", "namespace", "name"),
		escalated: newCensus(registry, "suture_escalations", "Records whose trouble needs a person, as waiting will not end it, on the leader.", "record", "reason"),
	}
}

func (m *upkeepMetrics) gauge(e model.Evaluation) {
	s := e.Snapshot
	if s == nil {
		s = &model.Snapshot{}
	}
	m.watched.Set(float64(s.Workloads))
	m.unready.Set(float64(s.Upkeep.Unready))
	m.outdated.Set(float64(s.Upkeep.Outdated))
	m.unfinalized.Set(float64(s.Upkeep.Unfinalized))
	hot, escalated := map[key]int{}, map[key]int{}
	for _, k := range s.Upkeep.Hot {
		hot[key{string(k.Kind), k.Namespace, k.Name}] = k.Changes
	}
	for _, d := range e.Plan.Decisions {
		if model.Reason(d.Status.Reason).NeedsPerson() {
			escalated[key{string(d.Patient.RecordSubject().Kind), d.Status.Reason}]++
		}
	}
	m.hot.replace(hot)
	m.escalated.replace(escalated)
}
