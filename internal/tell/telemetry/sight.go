package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// MeterSight adds the gauge of the namespaces that are left out, which asks at each scrape.
func (m *Metrics) MeterSight(leftOut func() int) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "suture_namespaces_left_out", Help: "Listed namespaces that this replica may not watch, and so does not heal. Its log names them.",
	}, func() float64 { return float64(leftOut()) })
}
