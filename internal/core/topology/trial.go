package topology

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// trial is a model.Trial, with its node.
type trial struct {
	model.Trial
	node string
}

// trialsOf gives a record's judged replacements. The graph keeps them apart, as a record at rest is in no Snapshot.
func trialsOf(r model.Record, now time.Time) (trials []trial) {
	for attempt := range journal.Attempts(r.Journal) {
		for _, t := range attempt.Targets {
			at := model.Later(attempt.Time, attempt.Ended)
			if judged := t.Outcome == model.Succeeded || t.Outcome == model.Failed; judged && t.Node != "" && now.Sub(at) < policy.Memory {
				trials = append(trials, trial{model.Trial{Workload: r.Subject, At: at, Failed: t.Outcome == model.Failed}, t.Node})
			}
		}
	}
	return trials
}

func (c *census) trialsByNode() map[string][]model.Trial {
	byNode := map[string][]model.Trial{}
	for subject, trials := range c.records.trials {
		recent := false
		for _, t := range trials {
			if c.now.Sub(t.At) < policy.Memory {
				byNode[t.node], recent = append(byNode[t.node], t.Trial), true
			}
		}
		if !recent {
			delete(c.records.trials, subject)
		}
	}
	for _, trials := range byNode {
		slices.SortFunc(trials, func(a, b model.Trial) int { return cmp.Or(a.At.Compare(b.At), a.Workload.Compare(b.Workload)) })
	}
	return byNode
}
