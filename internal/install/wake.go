package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/sense/inquire"
)

const (
	// wakeRounds leave room for three tries, where the first round only puts back a saved value that was wiped.
	// After each all is read again, so the last word is the cluster's.
	wakeRounds    = 4
	betweenRounds = time.Second
)

// Waking is what an uninstall has done about sleep.
type Waking struct {
	Woken []model.Subject
	// Blind is true if SleepRecords may not be listed, as by Helm's Job where sleep is off, so that nothing was looked for.
	Blind bool
}

// wakeAll is for when no replica can write. It wakes a patched kind as the namespace's account even for an administrator,
// since whoever may annotate an object chooses what its wake writes.
func wakeAll(ctx context.Context, cluster *kube.Cluster) (w Waking, err error) {
	failures := map[model.Subject]error{}
	for round := 0; ; round++ {
		all, err := dormitories(ctx, cluster)
		if w.Blind = errors.Is(err, errBlind); w.Blind {
			return w, nil
		} else if err != nil {
			return w, fmt.Errorf("look for what is asleep: %w", err)
		}
		moves, stuck := plan(ctx, cluster, all)
		if len(moves) == 0 || round == wakeRounds {
			for _, m := range moves {
				stuck = append(stuck, fmt.Sprintf("in %s, %s: %s", m.Target.Namespace, m.Target.Short(), whyNot(failures[m.Target.Subject])))
			}
			return w, stillAsleep(stuck)
		}
		if round > 0 {
			time.Sleep(betweenRounds)
		}
		for i, err := range amendAll(ctx, cluster, moves) {
			target := moves[i].Target.Subject
			if failures[target] = err; err == nil && moves[i].Way == model.ToWake && !slices.Contains(w.Woken, target) {
				w.Woken = append(w.Woken, target)
			}
		}
	}
}

func whyNot(err error) string {
	if err == nil {
		return "it was woken, and something has put its saved value back"
	}
	return model.Line(err.Error())
}

// plan also removes the record of each namespace that is all awake. A later install would take it that others had woken it.
func plan(ctx context.Context, cluster *kube.Cluster, all []*model.Dormitory) (moves []model.Move, stuck []string) {
	inquirer := &inquire.Inquirer{Cluster: cluster}
	for _, d := range all {
		if q, needed := sleep.InquiryToWake(d); needed {
			d.Answers = map[model.Topic]*model.Answer{q.Topic: inquirer.Answer(ctx, q)}
		}
		wakes, notes := sleep.Wakes(d)
		moves = append(moves, wakes...)
		for _, n := range notes {
			stuck = append(stuck, strings.TrimSuffix("in "+d.Namespace+", "+n.Object, ", ")+": "+strings.TrimSuffix(n.Message, "."))
		}
		switch {
		case d.Record.Version == "":
		case d.Record.Spec.Format != v1alpha1.SleepRecordFormat:
			stuck = append(stuck, "in "+d.Namespace+": the SleepRecord is a later release's, so uninstall with that one")
		case len(wakes)+len(notes) == 0:
			if _, err := remove(ctx, cluster, named(kube.SleepRecords, d.Namespace, d.Name)); err != nil {
				stuck = append(stuck, "in "+d.Namespace+": all is awake, and its record could not be removed: "+err.Error())
			}
		}
	}
	return moves, stuck
}

// amendAll gives each move's error. One that fails stops no other.
func amendAll(ctx context.Context, cluster *kube.Cluster, moves []model.Move) []error {
	errs := make([]error, len(moves))
	var writing errgroup.Group
	writing.SetLimit(kube.SleepLane.InFlight)
	for i, m := range moves {
		writing.Go(func() error {
			_, errs[i] = repair.API{Cluster: cluster}.Amend(ctx, m.Action)
			return nil
		})
	}
	_ = writing.Wait() // none gives an error
	return errs
}

func stillAsleep(stuck []string) error {
	if len(stuck) == 0 {
		return nil
	}
	return fmt.Errorf("the replicas have gone, and not all could be woken: %s; no saved value was dropped, so mend that, and run: suture uninstall", strings.Join(model.Few(stuck, 20), "; "))
}
