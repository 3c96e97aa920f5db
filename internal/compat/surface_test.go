package compat

import (
	"flag"
	"os"
	"strings"
	"testing"
)

const checkout = "../../"

var record = flag.Bool("record", false, "add to testdata/surface what is new, as a release is made")

// surfaces says, for each file of testdata/surface, where its facts come from and whom a break would hurt.
var surfaces = []struct {
	name    string
	present func(*testing.T) facts
	harm    string
}{
	{"crds", crdFacts, "Users' manifests, or what their clusters have stored, would be refused, pruned or read otherwise."},
	{"defaults", defaultFacts, "A policy or a Runbook that leaves this out would act otherwise."},
	{"chart", chartFacts, "An upgrade with users' values would fail, or install something else."},
	{"commands", commandFacts, "Users' scripts, and the chart's extraArgs, would fail or do something else."},
	{"output", outputFacts, "Scripts that read -o json would miss a field, or misread it."},
	{"formats", formatFacts, "What an earlier release has written would not open whole."},
	{"words", wordFacts, "Journals, Snapshots, Runbooks' triggers, Destinations and users' queries have this word in them."},
	{"names", nameFacts, "Clusters have this key or name in them, and Suture would no longer find it."},
	{"metrics", metricFacts, "Users' dashboards, alerts and routes would fall silent."},
	{"api", apiFacts, "Programs that import api/ would not compile, or would mean something else."},
}

func TestWhatWasReleasedStillHolds(t *testing.T) {
	for _, s := range surfaces {
		t.Run(s.name, func(t *testing.T) {
			file := "testdata/surface/" + s.name + ".txt"
			breaks, err := hold(file, s.present(t), *record)
			if err != nil {
				t.Fatal(err)
			}
			if len(breaks) > 0 {
				t.Errorf("%s\n\t%s\nKeep the old beside the new. Only if no user can be hurt, edit internal/compat/%s by hand: see docs/releasing.md.",
					s.harm, strings.Join(breaks, "\n\t"), file)
			}
		})
	}
}

// hold compares the present facts with a file's. It records them only if they break nothing.
func hold(file string, present facts, record bool) (breaks []string, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	released := facts(strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }))
	if breaks = released.brokenBy(present); len(breaks) > 0 || !record {
		return breaks, nil
	}
	return nil, os.WriteFile(file, []byte(strings.Join(released.with(present), "\n")+"\n"), 0o600)
}
