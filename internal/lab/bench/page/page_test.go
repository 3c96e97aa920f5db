package page

import (
	"bytes"
	"encoding/xml"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"suture.dev/suture/internal/lab/bench/results"
)

var update = flag.Bool("update", false, "write the page anew from the stored results")

const docs = "../../../../docs"

func TestThePageIsCurrent(t *testing.T) {
	r, err := results.Read(ResultsPath(docs))
	if err == nil && *update {
		err = Write(docs, r)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range filesOf(t, r) {
		if got, _ := os.ReadFile(filepath.Join(docs, name)); !bytes.Equal(got, want) {
			t.Errorf("docs/%s is not what the results give: run make manual", name)
		}
	}
}

func filesOf(t *testing.T, r results.Results) map[string][]byte {
	t.Helper()
	files, err := Files(r)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestWhatWasNotMeasuredHasNoFigureAndNoPlot(t *testing.T) {
	for name, content := range filesOf(t, results.Results{}) {
		if name != "performance.md" && content != nil {
			t.Errorf("%s is drawn", name)
		}
		if bytes.Contains(content, []byte("| met |")) || bytes.Contains(content, []byte(".svg")) {
			t.Errorf("%s says:\n%s", name, content)
		}
	}
}

func TestEveryPartIsShown(t *testing.T) {
	footprint := func(mebibytes float64) results.Footprint {
		return results.Footprint{ResidentMiB: results.SpreadOf([]float64{mebibytes}), CPUPercent: results.SpreadOf([]float64{1, 3}), StartSeconds: 1}
	}
	outage := func(number int, o results.Outcome) results.Trial {
		return results.Trial{Fault: results.Dependency, Number: number, Seconds: 120, Outcomes: map[results.Contender]results.Outcome{results.Suture: o}}
	}
	files := filesOf(t, results.Results{
		Faults: &results.Faults{Run: results.Run{Unfinished: 2}, LimitSeconds: 600, Trials: []results.Trial{
			outage(1, results.Outcome{Healed: true, Seconds: 10, Removals: 6}), outage(2, results.Outcome{Seconds: 600, Removals: 2, Fruitless: 2}),
			{Fault: results.KeepsDying, Number: 1, Seconds: 300},
		}},
		Fleet:      &results.Fleet{Size: results.FleetSize, Replicas: []results.Footprint{footprint(80)}, Descheduler: footprint(150)},
		Growth:     &results.Fleet{Size: results.FleetSize.Times(2), Replicas: []results.Footprint{footprint(155)}},
		Storm:      &results.Storm{Trials: []results.StormTrial{{Outcome: results.Outcome{Seconds: 600}, Writes: results.Writes{"leases": 1200, "events": 3}}}},
		Evaluation: &results.Evaluation{Cases: []results.Case{{Pods: 150000, Sick: 1500, P99: []float64{8, 12}}}},
	})
	for _, want := range []string{
		"| 305 (10.0 to 600); healed 1 |", "| 2 of 8 |", "| Keeps dying | 1, of 5 minutes |", "| 80 MiB, against 150 MiB | **missed** |",
		"2 of its trials did not finish",
		"| 2.0 (1.0 to 3.0) |", "costs 16.0 KiB", "| Not in 600 s |", "3 to `events`, 1,200 to `leases`", "| 150,000 | 1,500 | 10.0 (8.0 to 12.0) | 2 |",
	} {
		if !bytes.Contains(files["performance.md"], []byte(want)) {
			t.Errorf("the page lacks %q:\n%s", want, files["performance.md"])
		}
	}
	for name, content := range files {
		if err := xml.Unmarshal(content, new(struct{})); strings.HasSuffix(name, ".svg") && err != nil {
			t.Errorf("%s is no XML: %v", name, err)
		}
	}
}
