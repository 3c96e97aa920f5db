package results

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestASpreadHasTheMeanAndTheRange(t *testing.T) {
	if got, want := SpreadOf([]float64{4, 1, 2}), (Spread{N: 3, Mean: 2.33, Min: 1, Max: 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := SpreadOf(nil); got != (Spread{}) {
		t.Errorf("no samples give %+v", got)
	}
}

func TestWhichRemovalsCureNothing(t *testing.T) {
	for name, c := range map[string]struct {
		Fate
		want int
	}{
		"one removal, one cure":                  {Fate{Struck: 1, Removed: 1, Renewed: 1}, 0},
		"only the last of five cures":            {Fate{Struck: 1, Removed: 5, Renewed: 1}, 4},
		"no replacement lasts":                   {Fate{Struck: 3, Removed: 70}, 70},
		"a healthy pod is replaced too":          {Fate{Struck: 1, Removed: 2, Renewed: 2}, 1},
		"Kubernetes itself has replaced the pod": {Fate{Struck: 1, Renewed: 1}, 0},
	} {
		if got := c.Fruitless(); got != c.want {
			t.Errorf("%s: %d are fruitless, want %d", name, got, c.want)
		}
	}
}

func TestEachFaultHasTheSameWeight(t *testing.T) {
	var f Faults
	put := func(fault Fault, number int, seconds float64) {
		f.Put(Trial{Fault: fault, Number: number, Outcomes: map[Contender]Outcome{Suture: {Seconds: seconds}}})
	}
	put(Dependency, 2, 999)
	put(WedgedPod, 1, 50)
	put(Dependency, 1, 5)
	put(BrokenNode, 1, 20)
	put(Dependency, 2, 15) // in place of the first account
	put(UnpluggedNode, 1, 40)
	put(KeepsDying, 1, 999)
	if got := f.MeanRecovery(Suture); got != 30 || len(f.Trials) != 6 {
		t.Errorf("the mean is %v, over %+v", got, f.Trials)
	}
}

func TestResultsOpenAsTheyWereStored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "performance", "results.json")
	if r, err := Read(path); err != nil || r != (Results{Version: Version}) {
		t.Fatalf("with no file, got %+v and %v", r, err)
	}
	want := justMet()
	if err := want.Write(path); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
	for _, text := range []string{`{"version": 2}`, `{"version": 1, "faults": {`, `{"version": 1, "fleet": {}}`} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); err == nil {
			t.Errorf("%s was read", text)
		}
	}
}

func TestTheBenchmarksOutputIsRead(t *testing.T) {
	got, err := ParseCases(`goos: linux
BenchmarkEvaluation/pods=150000/sick=1500-2   	       1	 310.5 B/pod	  7.000 cpu-p99-ms	  4.1 p50-ms	  9.25 p99-ms	 300.0 patients
BenchmarkEvaluation/pods=150000/sick=1500-2   	       1	 11 p99-ms	 7.000 cpu-p99-ms
BenchmarkEvaluation/pods=240/sick=0   	       1	 0.02000 p99-ms
PASS`)
	if want := []Case{{150000, 1500, []float64{9.25, 11}}, {240, 0, []float64{0.02}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if _, err := ParseCases("PASS\n"); err == nil {
		t.Error("output with no figure was read")
	}
}
