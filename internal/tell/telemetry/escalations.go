package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"suture.dev/suture/internal/core/model"
)

type escalationMetrics struct {
	sent        *prometheus.CounterVec
	undelivered prometheus.Gauge
}

func newEscalationMetrics(add promauto.Factory) escalationMetrics {
	m := escalationMetrics{
		sent: add.NewCounterVec(prometheus.CounterOpts{
			Name: "suture_messages_total", Help: "Tries at sending a message, or its end, to a Destination; and messages that Suture gave up on.",
		}, []string{"to", "result"}),
		undelivered: add.NewGauge(prometheus.GaugeOpts{
			Name: "suture_messages_undelivered", Help: "Messages that Destinations are owed and have not taken. Only the leader counts them.",
		}),
	}
	begin(m.sent, []model.Service{model.Alertmanager, model.PagerDuty, model.Slack, model.Webhook},
		[]model.Delivery{model.Delivered, model.DeliveryFailed, model.DeliveryRefused, model.DeliveryDropped})
	return m
}

// Escalated counts what came of a message.
func (m *Metrics) Escalated(to model.Service, result model.Delivery) {
	m.escalations.sent.WithLabelValues(string(to), string(result)).Inc()
}

// Undelivered sets the number of messages that wait.
func (m *Metrics) Undelivered(messages int) { m.escalations.undelivered.Set(float64(messages)) }
