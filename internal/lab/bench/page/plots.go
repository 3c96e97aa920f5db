package page

import (
	"fmt"

	"suture.dev/suture/internal/lab/bench/results"
)

func recovery(f *results.Faults) plot {
	p := plot{title: "Seconds to recover, on real nodes: the mean, and each trial"}
	for _, fault := range results.Curable {
		if f == nil || !f.Has(fault) {
			continue
		}
		for _, who := range results.Contenders {
			b := bar{group: titleOf(fault), who: who, value: results.TallyOf(who, f.Of(fault)).Seconds.Mean}
			for _, trial := range f.Of(fault) {
				b.samples = append(b.samples, trial.Outcomes[who].Seconds)
			}
			b.label = figure(b.value)
			p.bars = append(p.bars, b)
		}
	}
	return p
}

func fruitless(f *results.Faults) plot {
	p := plot{title: "Evictions and deletions that cured nothing, on real nodes"}
	if f == nil {
		return p
	}
	add := func(group string, trials []results.Trial) {
		for _, who := range results.Contenders {
			count := results.TallyOf(who, trials).Fruitless
			p.bars = append(p.bars, bar{group: group, who: who, value: float64(count), label: number(count)})
		}
	}
	add("Curable", f.Of(results.Curable...))
	add("Hopeless", f.Of(results.Hopeless...))
	return p
}

func memory(fleets ...*results.Fleet) plot {
	p := plot{title: "Resident MiB, on simulated nodes"}
	for _, f := range fleets {
		if f != nil {
			group, rival := fmt.Sprintf("%s pods", number(f.Size.Pods)), f.Descheduler.ResidentMiB.Mean
			p.bars = append(p.bars,
				bar{group: group, who: results.Descheduler, value: rival, label: figure(rival)},
				bar{group: group, who: results.Suture, value: f.ResidentMiB(), label: figure(f.ResidentMiB())})
		}
	}
	return p
}
