package bench

import (
	"reflect"
	"testing"
	"time"

	"suture.dev/suture/internal/lab/bench/results"
)

func TestARecoveryIsTimedToTheSpellThatLasts(t *testing.T) {
	for name, c := range map[string]struct {
		whole     func(second int) bool
		want      results.Outcome
		settledAt int
	}{
		"at once":               {func(s int) bool { return s >= 5 }, results.Outcome{Healed: true, Seconds: 5}, 35},
		"after a relapse":       {func(s int) bool { return s >= 5 && s != 20 }, results.Outcome{Healed: true, Seconds: 21}, 51},
		"just within the limit": {func(s int) bool { return s >= 100 }, results.Outcome{Healed: true, Seconds: 100}, 130},
		"just too late":         {func(s int) bool { return s >= 101 }, results.Outcome{Seconds: 100}, 101},
		"a relapse after it":    {func(s int) bool { return s >= 95 && s != 110 }, results.Outcome{Seconds: 100}, 110},
		"never":                 {func(int) bool { return false }, results.Outcome{Seconds: 100}, 101},
	} {
		watch := stopwatch{from: time.Unix(0, 0), limit: 100 * time.Second}
		for second := range c.settledAt + 1 {
			if got, settled := watch.see(time.Unix(int64(second), 0), c.whole(second)); settled != (second == c.settledAt) || settled && got != c.want {
				t.Errorf("%s: at %d s it gives %+v, and settled=%t", name, second, got, settled)
			}
		}
	}
}

func TestCPUIsTakenByTheMinute(t *testing.T) {
	var readings []reading
	for at := time.Duration(0); at <= 150*time.Second; at += sampleEvery {
		// It takes 2% of a core for a minute, and 4% after that.
		cpu := 0.02*at.Seconds() + 0.02*max(0, at.Seconds()-60)
		readings = append(readings, reading{at: time.Unix(0, 0).Add(at), cpuSeconds: cpu, resident: at.Seconds(), peak: 200})
	}
	got := footprintOf(readings)
	if got.CPUPercent != (results.Spread{N: 2, Mean: 3, Min: 2, Max: 4}) || got.ResidentMiB != (results.Spread{N: 31, Mean: 75, Max: 150}) || got.PeakMiB != 200 {
		t.Errorf("got %+v", got)
	}
}

func TestASeedGivesTheSameOutagesWithinTheirBounds(t *testing.T) {
	outages := func(seed uint32) (seconds []float64) {
		for _, l := range (Options{Seed: seed, MinOutage: 2 * time.Minute, MaxOutage: 7 * time.Minute}).lanes() {
			for _, trial := range l.trials {
				if trial.Fault == results.Dependency {
					seconds = append(seconds, trial.Seconds)
				}
			}
		}
		return seconds
	}
	if s := results.SpreadOf(outages(1)); s.N != DefaultTrials["dependency"] || s.Min < 120 || s.Max > 420 || s.Min == s.Max {
		t.Errorf("the outages are %v", outages(1))
	}
	if first := outages(1); !reflect.DeepEqual(first, outages(1)) || reflect.DeepEqual(first, outages(2)) {
		t.Errorf("seed 1 gives %v and then %v, and seed 2 %v", first, outages(1), outages(2))
	}
}

func TestBadOptionsAreRefusedBeforeAnythingStarts(t *testing.T) {
	for name, spoil := range map[string]func(*Options){
		"":                   func(*Options) {},
		"an unknown part":    func(o *Options) { o.Parts = []string{"fleat"} },
		"an unknown fault":   func(o *Options) { o.Trials = map[string]int{"fire": 1} },
		"negative trials":    func(o *Options) { o.Trials = map[string]int{stormTrials: -1} },
		"no rest":            func(o *Options) { o.Rest = 0 },
		"outages in reverse": func(o *Options) { o.MaxOutage = time.Second },
		"no growth":          func(o *Options) { o.Scale = 1 },
		"keeping every part": func(o *Options) { o.Keep = true },
	} {
		o := Options{Parts: Parts, Limit: time.Minute, Rest: time.Minute, MinOutage: time.Minute, MaxOutage: time.Minute, Scale: 10}
		spoil(&o)
		if err := o.check(); (err == nil) != (name == "") {
			t.Errorf("%q gives %v", name, err)
		}
	}
}
