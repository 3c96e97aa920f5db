package bench

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/programs"
	"suture.dev/suture/internal/lab/stage"
)

// confineHolds does what the chart does for listed namespaces, so that no rival's call waits for Suture's webhook.
const confineHolds = `{"webhooks": [{"name": "hold.suture.dev", "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "` + string(results.Suture) + `"}}}]}`

// faults runs every contender on one real cluster.
func (b *bench) faults(ctx context.Context, c *conditions) error {
	descheduler, err := programs.Descheduler(ctx, b.Progress)
	if err != nil {
		return err
	}
	c.run.Descheduler, c.run.Seed = programs.DeschedulerVersion, b.Seed
	return b.onStage(ctx, c, cluster.Options{Kind: cluster.Real, Nodes: len(soundNodes) + len(faultyNodes)}, func(s *stage.Stage) error {
		a, err := b.openArena(ctx, s, results.Contenders...)
		if err != nil {
			return err
		}
		evictor, err := startDescheduler(ctx, s, descheduler, string(results.Descheduler))
		if err != nil {
			return err
		}
		defer evictor.Stop()
		deleter, err := startScript(ctx, s, string(results.Script))
		if err != nil {
			return err
		}
		defer deleter.Stop()
		a.programs = append(a.programs, evictor, deleter)
		return b.runLanes(ctx, c, a)
	})
}

// openArena makes the contenders' namespaces, and starts Suture on its own one.
func (b *bench) openArena(ctx context.Context, s *stage.Stage, contenders ...results.Contender) (_ *arena, err error) {
	a := &arena{Stage: s, contenders: contenders, limit: b.Limit, say: b.say}
	for _, who := range contenders {
		if err := s.EnsureNamespace(ctx, string(who)); err != nil {
			return nil, err
		}
	}
	if a.census, err = takeCensus(ctx, s.Config()); err != nil {
		return nil, err
	}
	if err := install(ctx, s); err != nil {
		return nil, err
	}
	webhooks := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "suture"}}
	if err := s.Client().Patch(ctx, webhooks, client.RawPatch(types.StrategicMergePatchType, []byte(confineHolds))); err != nil {
		return nil, err
	}
	started, err := startSuture(ctx, s, "--namespaces="+string(results.Suture))
	for r := range started {
		a.programs = append(a.programs, r)
	}
	return a, err
}

// runLanes runs the lanes side by side. A trial that cannot be carried out has no result, and ends no other.
func (b *bench) runLanes(ctx context.Context, c *conditions, a *arena) error {
	faults := &results.Faults{LimitSeconds: b.Limit.Seconds()}
	lanes, planned := b.lanes(), 0
	for _, l := range lanes {
		planned += len(l.trials)
	}
	account := func(t results.Trial, _ time.Time) error {
		b.sayOutcomes(t)
		return b.save(func(r *results.Results) {
			faults.Put(t)
			faults.Run, r.Faults = c.soFar(), faults
			faults.Run.Unfinished = planned - len(faults.Trials)
		})
	}
	errs := make([]error, len(lanes))
	var running sync.WaitGroup
	for i, l := range lanes {
		running.Go(func() {
			if ctxwait.For(ctx, l.delay) != nil {
				return
			}
			for _, t := range l.trials {
				if err := a.play(ctx, t, account); err != nil && ctx.Err() == nil {
					b.say("Failed: %v", err)
					errs[i] = errors.Join(errs[i], err)
				}
			}
		})
	}
	running.Wait()
	return errors.Join(append(errs, ctx.Err())...)
}

func (b *bench) sayOutcomes(t results.Trial) {
	line := fmt.Sprintf("%s %d:", t.Fault, t.Number)
	for _, who := range results.Contenders {
		if o, ran := t.Outcomes[who]; ran {
			line += " " + string(who)
			if o.Seconds > 0 {
				line += fmt.Sprintf(" %.1f s,", o.Seconds)
			}
			line += fmt.Sprintf(" %d of %d removals fruitless;", o.Fruitless, o.Removals)
		}
	}
	b.say("%s", strings.TrimSuffix(line, ";"))
}
