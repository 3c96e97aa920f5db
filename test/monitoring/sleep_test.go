//go:build e2e

package monitoring_test

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/tell/telemetry"
)

// ofSleep is true of a query that the demo, which has no SleepInfo, gives no data.
func (q query) ofSleep() bool { return strings.Contains(q.expr, "suture_sleep_") }

// The metrics are a leader's own, of a night that goes by in an instant.
func TestThePanelsOfSleepHaveDataAfterANight(t *testing.T) {
	metrics := telemetry.NewMetrics()
	night := model.Plan{Sleep: []model.SleepDecision{{
		Dormitory: &model.Dormitory{Subject: model.DormitoryOf("staging")}, Saving: model.Saving{Replicas: 3, MilliCPU: 1500, MemoryBytes: 1 << 30},
	}}}
	dusk := time.Now()
	metrics.Evaluated(model.Evaluation{Result: model.Decided, Began: dusk, Plan: night})
	server := httptest.NewServer(metrics.Handler())
	t.Cleanup(server.Close)
	p := startPrometheus(t, server.Listener.Addr().String())
	p.Await(t, `suture_sleep_saved_replica_seconds_total == 0`)

	metrics.Evaluated(model.Evaluation{Result: model.Decided, Began: dusk.Add(10 * time.Hour), Plan: night})
	p.Await(t, `job_namespace:suture_sleep_saved_replica_hours:increase1d{namespace="staging"} >= 30`)
	for _, q := range slices.DeleteFunc(queries(t), func(q query) bool { return !q.ofSleep() }) {
		p.Await(t, q.expr)
	}
}
