package compat

import (
	"os"
	"regexp"
	"testing"

	"sigs.k8s.io/yaml"

	"suture.dev/suture/deploy"
)

var (
	metricRow = regexp.MustCompile("(?m)^\\| `(suture_\\w+)` \\| (\\w+) \\|([^|]*)\\|")
	label     = regexp.MustCompile("`(\\w+)`(?: \\(([^)]*)\\))?")
	quoted    = regexp.MustCompile("`([^`]*)`")
)

// metricFacts reads the table of docs/metrics.md, which the tests of telemetry hold to the registry; and the chart's rules.
func metricFacts(*testing.T) (f facts) {
	for _, row := range metricRow.FindAllStringSubmatch(string(must(os.ReadFile(checkout+"docs/metrics.md"))), -1) {
		f.add(row[1], "is a %s", row[2])
		for _, l := range label.FindAllStringSubmatch(row[3], -1) {
			f.add(row[1], "has the label %s", l[1])
			for _, value := range quoted.FindAllStringSubmatch(l[2], -1) {
				f.add(row[1], "has %s=%q", l[1], value[1])
			}
		}
	}
	var rules struct {
		Groups []struct {
			Rules []struct {
				Alert, Record string
				Labels        map[string]string
			}
		}
	}
	check(yaml.Unmarshal(must(deploy.Manifests.ReadFile("chart/monitoring/rules.yaml")), &rules))
	for _, group := range rules.Groups {
		for _, r := range group.Rules {
			f.add(r.Alert+r.Record, "is a rule")
			for name, value := range r.Labels {
				f.add(r.Alert+r.Record, "has %s=%q", name, value)
			}
		}
	}
	return f
}
