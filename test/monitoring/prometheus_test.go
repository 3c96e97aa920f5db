//go:build e2e

package monitoring_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/test/story"
)

// patience is there to end a broken test.
const patience = 3 * time.Minute

func build(t *testing.T) (program string) {
	program = filepath.Join(t.TempDir(), "suture")
	must(t, story.Build(t.Context(), program))
	return program
}

func freeAddress(t *testing.T) string { return story.FreeAddress(t, story.Host{}) }

// startPrometheus gives it the chart's rules.
func startPrometheus(t *testing.T, targets ...string) *story.Prometheus {
	rules, err := os.ReadFile(rulesFile)
	must(t, err)
	p := story.StartPrometheus(t, story.Host{}, story.Scraping{
		Jobs: []string{story.Job("suture", "suture-system", targets...)}, Rules: string(rules), Interval: 2 * time.Second,
	})
	p.Await(t, "up")
	return p
}

// checkRules fails the test if a rule's latest evaluation did.
func checkRules(t *testing.T, p *story.Prometheus) {
	t.Helper()
	body, err := p.Get(t.Context(), "/api/v1/rules")
	must(t, err)
	if sound := strings.Count(body, `"health":"ok"`); sound != len(rules(t)) {
		t.Errorf("only %d rules are sound: %s", sound, body)
	}
}
