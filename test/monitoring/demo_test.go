//go:build e2e

package monitoring_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/prometheus/common/model"

	"suture.dev/suture/internal/lab/demo"
	"suture.dev/suture/test/story"
)

func TestEveryQueryOfEveryDashboardHasDataAfterTheDemo(t *testing.T) {
	program, address := build(t), freeAddress(t)
	p := startPrometheus(t, address)
	must(t, demo.Options{Program: program, Out: t.Output(), MetricsAddress: address, Finally: func(moved int) {
		p.Await(t, demoFacts...)
		p.Await(t, fmt.Sprintf(`suture_repairs_total{cause="Node", outcome="Replacing"} == %d`, moved))
		checkDashboards(t, p)
		checkRules(t, p)
		p.Never(t, `ALERTS{alertstate="firing", severity="page"}`)
		p.Never(t, `count(suture_hot_key_changes) > 10`)
		exposition, err := story.Get(t.Context(), story.Host{}, "http://"+address+"/metrics")
		must(t, err)
		promtool(t, exposition, "check", "metrics")
	}}.Run(t.Context()))
}

// demoFacts are what the demo did, as the metrics should tell it. Data that is there may still be wrong.
var demoFacts = []string{
	`job:suture_ring_leader:sum == 1`,
	`suture_workloads_watched == 10`,
	`suture_repairs_total{cause="Pod", outcome="Succeeded"} == 1`,
	`suture_repairs_total{cause="Dependency", outcome="Replacing"} == 3`,
	// web's pod is sick after 45 s, and its replacement steady after 60 s.
	`increase(suture_time_to_remediate_seconds_count{cause="Pod"}[1h]) > 0 and suture_time_to_remediate_seconds_sum >= 104`,
	`suture_incidents_total{cause="Dependency", outcome="Healed"} == 3 and on (cause) suture_time_to_remediate_seconds_count == 3`,
	`suture_nodes_tainted == 5`,
	`suture_workloads_drifted{drift="unready"} == 1`,  // reports
	`suture_workloads_drifted{drift="outdated"} == 1`, // checkout
	`job:suture_escalations:sum == 2`,
	`max_over_time(job_key:suture_hot_key_changes:max{namespace="media", name="video"}[1h])`,
	`suture_api_requests_total{lane="repairs", answer="ok"} > 16`,
	`ALERTS{alertname="SutureNeedsPerson", reason="BadRelease"}`,
	`ALERTS{alertname="SutureNodesTainted"}`,
}

var inLegend = regexp.MustCompile(`{{(\w+)}}`)

func checkDashboards(t *testing.T, p *story.Prometheus) {
	all := slices.DeleteFunc(queries(t), query.ofSleep)
	for _, q := range all {
		series, err := p.Ask(t.Context(), q.expr, q.instant)
		if err != nil || len(series) == 0 {
			t.Errorf("%s has no data (%v): %s", q.place, err, q.expr)
		}
		for _, label := range inLegend.FindAllStringSubmatch(q.legend, -1) {
			if !slices.ContainsFunc(series, func(s *model.SampleStream) bool { return s.Metric[model.LabelName(label[1])] != "" }) {
				t.Errorf("%s has nothing to put in its legend for %s", q.place, label[0])
			}
		}
	}
	t.Logf("%d queries were run", len(all))
}
