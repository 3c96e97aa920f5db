package bench

import (
	"context"
	"net/http"
	"time"

	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/stage"
)

const (
	stormTrials = "storm"
	// The clients share one namespace, and so its budget.
	stormClients, stormReplicas = 85, 4
)

// storm has Suture alone look after many clients of one database, on simulated nodes.
func (b *bench) storm(ctx context.Context, c *conditions) error {
	c.run.Seed = b.Seed
	storm := &results.Storm{Nodes: results.FleetSize.Nodes, Workloads: stormClients, Pods: stormClients * stormReplicas}
	options := simulated(storm.Nodes)
	options.LateRestarts = true
	return b.onStage(ctx, c, options, func(s *stage.Stage) error {
		a, err := b.openArena(ctx, s, results.Suture)
		if err != nil {
			return err
		}
		account := func(t results.Trial, began time.Time) error {
			b.sayOutcomes(t)
			log, err := s.Audit()
			if err != nil {
				return err
			}
			throttled := log.Where(func(e audit.Entry) bool { return e.Code == http.StatusTooManyRequests && e.Time.After(began) })
			return b.save(func(r *results.Results) {
				storm.Trials = append(storm.Trials, results.StormTrial{
					OutageSeconds: t.Seconds, Outcome: t.Outcomes[results.Suture], Throttled: len(throttled), Writes: writesOf(log, began),
				})
				storm.Run, r.Storm = c.soFar(), storm
				storm.Run.Unfinished = b.trials(stormTrials) - len(storm.Trials)
			})
		}
		d := b.dice()
		for i := range b.trials(stormTrials) {
			length := d.between(b.MinOutage, b.MaxOutage)
			b.say("Outage %d will last %v", i+1, length)
			if err := a.play(ctx, d.trial(results.Dependency, i, length, outage(stormClients, stormReplicas, nil, length)), account); err != nil {
				return err
			}
		}
		return nil
	})
}
