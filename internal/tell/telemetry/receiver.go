package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"suture.dev/suture/internal/core/model"
)

// MeterReceiver adds the metrics of the receiver of alerts, and gives what counts each post.
func (m *Metrics) MeterReceiver() func(model.Receipt) {
	add := promauto.With(m.registry)
	posts := add.NewCounterVec(prometheus.CounterOpts{
		Name: "suture_receiver_posts_total", Help: "Posts to this replica's receiver of alerts, if it has one, by their answer.",
	}, []string{"result"})
	alerts := add.NewCounterVec(prometheus.CounterOpts{
		Name: "suture_receiver_alerts_total", Help: "Alerts in those posts, repeats included, by what became of them.",
	}, []string{"result"})
	for _, result := range []model.PostResult{
		model.PostAccepted, model.PostMalformed, model.PostUnauthenticated, model.PostWrongMethod, model.PostOversized, model.PostNoRoom, model.PostUnavailable,
	} {
		posts.WithLabelValues(string(result))
	}
	for fate := range model.AlertFailed + 1 {
		alerts.WithLabelValues(fate.String())
	}
	return func(r model.Receipt) {
		posts.WithLabelValues(string(r.Result)).Inc()
		for fate, n := range r.Alerts {
			alerts.WithLabelValues(model.AlertFate(fate).String()).Add(float64(n))
		}
	}
}
