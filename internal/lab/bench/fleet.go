package bench

import (
	"context"
	"time"

	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/programs"
	"suture.dev/suture/internal/lab/stage"
)

// simulated describes a cluster whose nodes serve all that Suture scrapes by default.
func simulated(nodes int) cluster.Options {
	return cluster.Options{Nodes: nodes, RackSize: 6, NodeExporterPort: 9100}
}

func (b *bench) fleet(ctx context.Context, c *conditions) error {
	return b.settle(ctx, c, results.FleetSize, func(r *results.Results, f *results.Fleet) { r.Fleet = f })
}

func (b *bench) growth(ctx context.Context, c *conditions) error {
	return b.settle(ctx, c, results.FleetSize.Times(b.Scale), func(r *results.Results, f *results.Fleet) { r.Growth = f })
}

// settle fills a cluster, and measures what it costs to watch over it while nothing happens.
func (b *bench) settle(ctx context.Context, c *conditions, size results.Size, store func(*results.Results, *results.Fleet)) (err error) {
	var descheduler string
	if !b.Keep {
		if descheduler, err = programs.Descheduler(ctx, b.Progress); err != nil {
			return err
		}
	}
	c.run.Descheduler = programs.DeschedulerVersion
	return b.onStage(ctx, c, simulated(size.Nodes), func(s *stage.Stage) error {
		if err := b.fill(ctx, s, size); err != nil {
			return err
		}
		if err := install(ctx, s); err != nil {
			return err
		}
		if b.Keep {
			b.say("The cluster is up until Ctrl-C. To start a replica, and to be its administrator:\n  KUBECONFIG=%s %s run\n  export KUBECONFIG=%s",
				s.OwnKubeconfig, b.Program, s.Kubeconfig())
			<-ctx.Done()
			return nil
		}
		fleet, err := b.rest(ctx, s, size, descheduler)
		if err != nil {
			return err
		}
		fleet.Run = c.soFar()
		b.say("A replica has %.0f MiB resident and takes %.1f%% of a core, at most. The descheduler has %.0f MiB.",
			fleet.ResidentMiB(), fleet.CPUPercent(), fleet.Descheduler.ResidentMiB.Mean)
		return b.save(func(r *results.Results) { store(r, fleet) })
	})
}

func (b *bench) rest(ctx context.Context, s *stage.Stage, size results.Size, program string) (*results.Fleet, error) {
	b.say("Starting Suture and the descheduler")
	took, err := startSuture(ctx, s)
	if err != nil {
		return nil, err
	}
	descheduler, err := startDescheduler(ctx, s, program, teams(size)...)
	if err != nil {
		return nil, err
	}
	defer descheduler.Stop()
	b.say("Waiting for %v, and then measuring for %v", b.WarmUp, b.Rest)
	if err := ctxwait.For(ctx, b.WarmUp); err != nil {
		return nil, err
	}
	ring, err := leaderFirst(ctx, s)
	if err != nil {
		return nil, err
	}
	subjects := []running{descheduler}
	for _, r := range ring {
		subjects = append(subjects, r)
	}
	began := time.Now()
	footprints, err := measure(ctx, subjects, b.Rest)
	if err != nil {
		return nil, err
	}
	fleet := &results.Fleet{Size: size, WarmUpSeconds: b.WarmUp.Seconds(), RestSeconds: b.Rest.Seconds(), Descheduler: footprints[0], Replicas: footprints[1:]}
	for i, r := range ring {
		fleet.Replicas[i].StartSeconds = results.Round(took[r].Seconds())
	}
	log, err := s.Audit()
	fleet.Writes = writesOf(log, began)
	return fleet, err
}
