//go:build e2e

// Package examples_test applies the files of examples/ on real nodes, beside real workloads, Prometheus and Alertmanager.
// It asserts what happens and logs how long it took: the times are measurements, and no test rests on them.
package examples_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// doomedNode is unplugged by one story, and has no pod of any other.
const doomedNode = "node-3"

var suite = &story.Suite{Patience: 3 * time.Minute}

func TestMain(m *testing.M) { suite.Main(m, cluster.Real, checkFilesNeedOnlyCRDs) }

// checkFilesNeedOnlyCRDs tries the examples as they are, before any more of Suture is there.
func checkFilesNeedOnlyCRDs(ctx context.Context, s *stage.Stage) error {
	if _, err := s.Suture(ctx, "install", "--crds-only"); err != nil {
		return err
	}
	_, err := s.Run(ctx, s.Kubectl(), "", "apply", "--dry-run=server", "-f", "../../examples")
	return err
}

// The stories are subtests, so that they can share the one Prometheus that Suture asks.
func TestExample(t *testing.T) {
	s := suite.Begin(t)
	s.Kubectl("label", "node/node-1", "pool=cheap")
	s.Kubectl("label", "node/node-2", "pool=dear")
	s.Kubectl("label", "node", doomedNode, "pool=doomed")
	s.Kubectl("taint", "node", doomedNode, "pool=doomed:NoSchedule")
	loadImage(s)
	shared := startMonitoring(s)

	for name, tell := range map[string]func(*example){
		"CacheIsEnlarged":        cacheIsEnlarged,
		"CacheIsPutBack":         cacheIsPutBack,
		"PostgresFailsOver":      postgresFailsOver,
		"PostgresAwaitsItsFence": postgresAwaitsItsFence,
		"PoolFollowsTheLoad":     poolFollowsTheLoad,
		"ReleaseIsRolledBack":    releaseIsRolledBack,
		"MemoryIsRaised":         memoryIsRaised,
		"MemoryStopsAtTheCap":    memoryStopsAtTheCap,
		"CertificateIsRenewed":   certificateIsRenewed,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tell(begin(t, shared))
		})
	}
}

// startMonitoring has Prometheus scrape the shop's pods, Alertmanager tell Suture of the manual's alerts, and Suture ask Prometheus.
func startMonitoring(s *story.Story) *story.Prometheus {
	receiver, token := story.FreeAddress(s.T, s), filepath.Join(s.T.TempDir(), "token")
	s.Must(os.WriteFile(token, []byte("a-token-that-is-only-for-this-test"), 0o600))
	alertmanager := story.StartAlertmanager(s.T, s, fmt.Sprintf(`{
		route: {receiver: suture, group_by: [alertname, namespace], group_wait: 1s, group_interval: 2s},
		receivers: [{name: suture, webhook_configs: [{url: "http://%s/alerts", http_config: {authorization: {credentials_file: %q}}}]}]}`, receiver, token))
	prometheus := story.StartPrometheus(s.T, s, story.Scraping{
		Jobs: []string{discoverPods(s)}, Alertmanager: alertmanager,
		Rules: "groups:\n" + alertRules(s, "cache-pressure", edits{"[5m]": "[12s]", "for: 10m": "for: 4s"}) + alertRules(s, "postgresql", edits{"for: 1m": "for: 6s"}),
	})
	s.Must(suite.Replica.Terminate(s.Context()))
	s.Must(suite.StartLeader(s.Context(), "--runbook-prometheus-url="+prometheus.URL(), "--alerts-address="+receiver, "--alerts-token-file="+token))
	return prometheus
}
