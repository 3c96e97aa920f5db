package gate_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"suture.dev/suture/internal/core/gate"
)

// situation is a cluster in which one gate alone stands between Suture and a deed.
type situation struct {
	gate, about, deed string
	arrange           func(*world)
}

// situations are by the list that their gates are in.
var situations = map[string][]situation{
	"gates":        slices.Concat(ofPods, ofTaints),
	"handOffGates": ofHandOffs,
	"runGates":     ofRuns,
	"sleepGates":   ofSleep,
}

// seconded are the gates that are never alone, with what holds the deed before them.
var seconded = map[string]string{
	"runGates/control_plane": "a Runbook takes no turn while the control plane is sick",
}

func TestEachGateAloneHoldsADeed(t *testing.T) {
	for name, all := range situations {
		list := gate.Lists[name]
		for _, s := range all {
			t.Run(name+"/"+s.gate+"/"+s.about, func(t *testing.T) {
				if deeds, words := play(s.arrange); slices.Contains(deeds, s.deed) {
					t.Fatalf("with every gate, Suture would %s; it says %q", s.deed, words)
				}
				whole := *list
				t.Cleanup(func() { *list = whole })
				if *list = slices.DeleteFunc(slices.Clone(whole), func(g gate.Gate) bool { return g.Name == s.gate }); len(*list) == len(whole) {
					t.Fatal("the list has no such gate")
				}
				deeds, words := play(s.arrange)
				switch done, first := slices.Contains(deeds, s.deed), seconded[name+"/"+s.gate]; {
				case !done && first == "":
					t.Errorf("without the gate, Suture would still not %s; it does %q, and says %q", s.deed, deeds, words)
				case done && first != "":
					t.Errorf("it is no longer so that %s; take the gate out of seconded", first)
				}
			})
		}
	}
}

func TestEachGateHasASituation(t *testing.T) {
	for name, list := range gate.Lists {
		for _, g := range *list {
			if !slices.ContainsFunc(situations[name], func(s situation) bool { return s.gate == g.Name }) {
				t.Errorf("add a situation in which %s, of %s, alone holds a deed", g.Name, name)
			}
		}
	}
	files, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	var declared []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(\w+) += \[\]Gate\{`).FindAllSubmatch(text, -1) {
			declared = append(declared, string(match[1]))
		}
	}
	if slices.Sort(declared); !slices.Equal(declared, slices.Sorted(maps.Keys(gate.Lists))) {
		t.Errorf("Lists should have each of %v", declared)
	}
}
