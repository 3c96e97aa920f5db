package telemetry

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

var updateReference = flag.Bool("update", false, "write the table in docs/metrics.md anew")

func TestTheReferenceIsCurrent(t *testing.T) {
	const file = "../../../docs/metrics.md"
	stored, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	generated := regexp.MustCompile(`(?m)^\| Metric \|.*\n(\|.*\n)*`)
	table := "| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n"
	for _, f := range families(t) {
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", f.GetName(), strings.ToLower(f.GetType().String()), labelsOf(f), f.GetHelp())
	}
	if *updateReference {
		if err := os.WriteFile(file, generated.ReplaceAllLiteral(stored, []byte(table)), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(generated.Find(stored)) != table {
		t.Errorf("%s is out of date; run this test with -update. Its table should be:\n%s", file, table)
	}
}

// families gives each of Suture's own metrics. It fails if one has no series, and so would be left out.
func families(t *testing.T) []*dto.MetricFamily {
	m := NewMetrics()
	m.MeterRing(func() model.Standing { return model.Standing{} })
	m.MeterReceiver()
	m.MeterSight(func() int { return 0 })
	m.MeterCalls("repairs", nil, http.DefaultTransport)
	e := model.Evaluation{Result: model.Decided, Snapshot: &model.Snapshot{Upkeep: model.Upkeep{Hot: []model.HotKey{{}}}}}
	for _, kind := range []model.Kind{model.KindDeployment, model.KindNode, model.KindRack} {
		e.Plan.Decisions = append(e.Plan.Decisions, troubled(kind, v1alpha1.DegradedStabilized, model.ReasonLatched))
	}
	e.Plan.Runbooks = []model.RunbookDecision{{Runbook: &model.Runbook{}, Health: troubled(model.KindRunbook, v1alpha1.DegradedStabilized, model.ReasonLatched)}}
	e.Plan.Sleep = []model.SleepDecision{dormant("staging", 1)}
	m.Evaluated(e)
	all, err := m.registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	all = slices.DeleteFunc(all, func(f *dto.MetricFamily) bool { return !strings.HasPrefix(f.GetName(), "suture_") })
	descs := make(chan *prometheus.Desc)
	go func() { m.registry.Describe(descs); close(descs) }()
	for desc := range descs {
		gathered := func(f *dto.MetricFamily) bool { return strings.Contains(desc.String(), `"`+f.GetName()+`"`) }
		if strings.Contains(desc.String(), `"suture_`) && !slices.ContainsFunc(all, gathered) {
			t.Errorf("give this a series here: %s", desc)
		}
	}
	return all
}

// labelsOf lists the values too of the labels that are a metric's own, and so have them all from the start.
func labelsOf(f *dto.MetricFamily) string {
	values := map[string][]string{}
	for _, series := range f.GetMetric() {
		for _, label := range series.GetLabel() {
			values[label.GetName()] = append(values[label.GetName()], "`"+label.GetValue()+"`")
		}
	}
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		label := "`" + name + "`"
		if slices.Contains([]string{"drift", "result", "rule", "state"}, name) {
			label += " (" + strings.Join(slices.Compact(slices.Sorted(slices.Values(values[name]))), ", ") + ")"
		}
		labels = append(labels, label)
	}
	return strings.Join(labels, ", ")
}
