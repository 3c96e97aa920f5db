package results

import (
	"slices"
	"testing"
)

// The targets, by their places.
const (
	recovery = iota
	release
	fruitless
	memory
	growth
	evaluation
	settled
	storm
)

func fleetOf(size Size, mebibytes, cpu, start float64) *Fleet {
	return &Fleet{
		Size: size, RestSeconds: 60, Descheduler: Footprint{ResidentMiB: Spread{Mean: 150}}, Writes: Writes{"leases": 90},
		Replicas: []Footprint{{}, {ResidentMiB: Spread{Mean: mebibytes}, CPUPercent: Spread{Mean: cpu}, StartSeconds: start}},
	}
}

// justMet has every figure at its target, or as near as that allows.
func justMet() Results {
	faults := &Faults{LimitSeconds: 600}
	for _, fault := range Curable {
		faults.Trials = append(faults.Trials, Trial{Fault: fault, Seconds: 120, Outcomes: map[Contender]Outcome{Plain: {Seconds: 120}, Descheduler: {Seconds: 10}, Suture: {Seconds: 20}}})
	}
	for _, fault := range Hopeless {
		faults.Trials = append(faults.Trials, Trial{Fault: fault, Seconds: 3600, Outcomes: map[Contender]Outcome{Descheduler: {Fruitless: 60}, Suture: {Fruitless: 3}}})
	}
	return Results{
		Version: Version, Faults: faults, Fleet: fleetOf(FleetSize, 75, 4.5, 1), Growth: fleetOf(FleetSize.Times(10), 75+2*43200.0/1024, 45, 10),
		Storm:      &Storm{Trials: []StormTrial{{OutageSeconds: 120, Outcome: Outcome{Healed: true, Seconds: 60}}, {OutageSeconds: 400, Outcome: Outcome{Healed: true, Seconds: 5}}}},
		Evaluation: &Evaluation{Cases: []Case{{150_000, 1500, []float64{19, 21}}, {15_000, 1500, []float64{10}}}},
	}
}

func TestEachTargetIsJudgedAtItsBound(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(Results)
		targets []int
		want    Verdict
	}{
		"nothing":                    {func(Results) {}, nil, Met},
		"a slower recovery":          {func(r Results) { r.Faults.Trials[1].Outcomes[Suture] = Outcome{Seconds: 21} }, []int{recovery}, Missed},
		"a quicker descheduler":      {func(r Results) { r.Faults.Trials[0].Outcomes[Descheduler] = Outcome{Seconds: 9.9} }, []int{release}, Missed},
		"an eviction in the outage":  {func(r Results) { r.Faults.Trials[0].Outcomes[Suture] = Outcome{Seconds: 20, Early: 1} }, []int{release}, Missed},
		"one more that is fruitless": {func(r Results) { r.Faults.Trials[2].Outcomes[Suture] = Outcome{Seconds: 20, Fruitless: 1} }, []int{fruitless}, Missed},
		"more memory":                {func(r Results) { r.Fleet.Replicas[0].ResidentMiB.Mean = 76 }, []int{memory}, Missed},
		"more memory at scale":       {func(r Results) { r.Growth.Replicas[1].ResidentMiB.Mean++ }, []int{growth}, Missed},
		"a slower start at scale":    {func(r Results) { r.Growth.Replicas[0].StartSeconds = 10.1 }, []int{growth}, Missed},
		"more CPU at scale":          {func(r Results) { r.Growth.Replicas[1].CPUPercent.Mean++ }, []int{growth}, Missed},
		"a slower evaluation":        {func(r Results) { r.Evaluation.Cases[0].P99[0]++; r.Evaluation.Cases[1].P99[0] = 20 }, []int{evaluation}, Missed},
		"a cost that follows pods":   {func(r Results) { r.Evaluation.Cases[1].P99[0] = 9 }, []int{evaluation}, Missed},
		"5% of a core":               {func(r Results) { r.Fleet.Replicas[0].CPUPercent.Mean = 5 }, []int{settled}, Missed},
		"another write":              {func(r Results) { r.Fleet.Writes["events"] = 1 }, []int{settled}, Missed},
		"a 429":                      {func(r Results) { r.Storm.Trials[1].Throttled = 1 }, []int{storm}, Missed},
		"one slow storm":             {func(r Results) { r.Storm.Trials[0].Outcome.Seconds = 61 }, []int{storm}, Missed},
		"a storm that is not healed": {func(r Results) { r.Storm.Trials[0].Outcome.Healed = false }, []int{storm}, Missed},
		"a storm that is cut short":  {func(r Results) { r.Storm.Trials[1].Outcome.Healed = false }, []int{storm}, NotMeasured},
		"a brief outage":             {func(r Results) { r.Storm.Trials[0].OutageSeconds = 119 }, []int{storm}, NotMeasured},
		"a brief one, on real nodes": {func(r Results) { r.Faults.Trials[0].Seconds = 119 }, []int{release}, NotMeasured},
		"a rest with no scrape":      {func(r Results) { r.Fleet.RestSeconds = 55 }, []int{settled}, NotMeasured},
		"a shorter limit":            {func(r Results) { r.Faults.LimitSeconds = 60 }, []int{recovery, release, fruitless}, NotMeasured},
		"a fault left out":           {func(r Results) { r.Faults.Trials[3].Fault = BrokenNode }, []int{recovery, fruitless}, NotMeasured},
		"less than an hour":          {func(r Results) { r.Faults.Trials[5].Seconds = 3300 }, []int{fruitless}, NotMeasured},
		"another build at scale":     {func(r Results) { r.Growth.Run.Suture = "2.0.0" }, []int{growth}, NotMeasured},
		"a smaller scale":            {func(r Results) { r.Growth.Size = FleetSize.Times(3) }, []int{growth}, NotMeasured},
		"another size of evaluation": {func(r Results) { r.Evaluation.Cases[0].Pods = 100_000 }, []int{evaluation}, NotMeasured},
	} {
		r := justMet()
		c.change(r)
		for i, target := range r.Targets() {
			want := Met
			if slices.Contains(c.targets, i) {
				want = c.want
			}
			if target.Verdict != want {
				t.Errorf("with %s, %q is %s at %q; want %s", name, target.Measure, target.Verdict, target.Figure, want)
			}
		}
	}
}
