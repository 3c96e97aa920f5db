package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/stage"
)

const (
	// hold is how long a recovery must last.
	hold = 30 * time.Second
	// patience bounds each wait that is no measurement.
	patience = 5 * time.Minute
	// interim is how often a hopeless trial is accounted for.
	interim = 5 * time.Minute
)

type deployment = app.Of[*appsv1.Deployment]

// arena is a cluster on which each contender looks after the namespace of its own name.
type arena struct {
	*stage.Stage
	census     census
	contenders []results.Contender
	// programs must all be running for a trial to count.
	programs []running
	limit    time.Duration
	say      func(format string, args ...any)
}

// trial is a fault with its particulars.
type trial struct {
	results.Trial
	scenario
	// pause comes before the fault, so that it falls at any point of the contenders' rounds.
	pause time.Duration
}

// side is one contender's copy of a trial's workloads.
type side struct {
	who results.Contender
	// prefix begins the names of its workloads.
	prefix string
	// workloads are those that must recover, and db what they need, if anything.
	workloads []deployment
	db        *deployment
	// before holds the pods that were there as the fault struck, and struck how many of each workload's it reached.
	before sets.Set[types.UID]
	struck map[string]int
	// lost holds the pods that the fault has put past recovery, whatever their status still says.
	lost sets.Set[types.UID]
	// from is when recovery could first begin.
	from    time.Time
	outcome results.Outcome
}

// play runs a trial on workloads of its own. It calls account with the result and the time of the fault, and for a
// hopeless workload also with what there is so far.
func (a *arena) play(ctx context.Context, t trial, account func(results.Trial, time.Time) error) (err error) {
	sides := make([]*side, len(a.contenders))
	for i, who := range a.contenders {
		sides[i] = &side{who: who, prefix: fmt.Sprintf("%s-%d-", t.Fault, t.Number), before: sets.New[types.UID](), lost: sets.New[types.UID]()}
	}
	defer func() {
		if ctx.Err() == nil {
			err = errors.Join(err, a.clear(ctx, t, sides))
		}
		if err != nil {
			err = fmt.Errorf("trial %d of %s: %w", t.Number, t.Fault, err)
		}
	}()
	// One at a time, so as not to starve the trials of other lanes.
	for _, s := range sides {
		if err := a.launch(ctx, t, s); err != nil {
			return err
		}
	}
	if err := ctxwait.For(ctx, policy.Defaults().SteadyAfter+2*time.Second+t.pause); err != nil {
		return err
	}
	a.say("%s %d: striking", t.Fault, t.Number)
	began := time.Now()
	for _, s := range sides {
		a.mark(t, s, began)
	}
	if err := t.strike(ctx, a, sides); err != nil {
		return err
	}
	conclude := func(t results.Trial) error {
		if t.Outcomes, err = a.outcomes(ctx, sides, began); err != nil {
			return err
		}
		return account(t, began)
	}
	if slices.Contains(results.Hopeless, t.Fault) {
		return endure(ctx, t.Trial, began, conclude)
	}
	if err := each(ctx, sides, a.timeRecovery); err != nil {
		return err
	}
	return conclude(t.Trial)
}

func each(ctx context.Context, sides []*side, f func(context.Context, *side) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range sides {
		group.Go(func() error { return f(ctx, s) })
	}
	return group.Wait()
}

// mark notes which pods the fault is about to strike.
func (a *arena) mark(t trial, s *side, now time.Time) {
	s.from, s.struck = now, map[string]int{}
	for _, w := range s.workloads {
		pods := a.census.of(w, anyPod)
		for _, pod := range pods {
			s.before.Insert(pod.UID)
		}
		s.struck[w.Name] = int(*w.Object.Spec.Replicas)
		if t.victims != nil {
			victims := t.victims(pods)
			s.struck[w.Name] = len(victims)
			for _, pod := range victims {
				s.lost.Insert(pod.UID)
			}
		}
	}
}

func endure(ctx context.Context, t results.Trial, began time.Time, conclude func(results.Trial) error) error {
	length := time.Duration(t.Seconds * float64(time.Second))
	for passed := time.Duration(0); passed < length; {
		passed = min(passed+interim, length)
		if err := ctxwait.For(ctx, time.Until(began.Add(passed))); err != nil {
			return err
		}
		t.Seconds = passed.Seconds()
		if err := conclude(t); err != nil {
			return err
		}
	}
	return nil
}

// timeRecovery waits until all of a side's replicas have been Ready for hold, or can no longer be so from within the limit.
func (a *arena) timeRecovery(ctx context.Context, s *side) error {
	if s.db != nil {
		if err := await(ctx, s.db.String()+" to serve", s.db.Serves); err != nil {
			return err
		}
		s.from = time.Now()
	}
	watch := stopwatch{from: s.from, limit: a.limit}
	return wait.PollUntilContextCancel(ctx, glance, true, func(context.Context) (done bool, _ error) {
		s.outcome, done = watch.see(time.Now(), a.whole(s))
		return done, nil
	})
}

// whole reports whether each of a side's workloads has all its replicas Ready.
func (a *arena) whole(s *side) bool {
	return !slices.ContainsFunc(s.workloads, func(w deployment) bool {
		return len(a.census.of(w, func(pod *corev1.Pod) bool { return serving(pod) && !s.lost.Has(pod.UID) })) < int(*w.Object.Spec.Replicas)
	})
}

// outcomes adds to each side's time what the audit log says that its contender removed.
func (a *arena) outcomes(ctx context.Context, sides []*side, began time.Time) (map[results.Contender]results.Outcome, error) {
	for _, program := range a.programs {
		if err := program.Err(); err != nil {
			return nil, err
		}
	}
	outcomes := map[results.Contender]results.Outcome{}
	for _, s := range sides {
		removals, err := a.Removals(ctx, userOf(s.who), string(s.who))
		if err != nil {
			return nil, err
		}
		o := s.outcome
		for _, w := range s.workloads {
			own := removals.Where(func(e audit.Entry) bool { return strings.HasPrefix(e.Name, w.Name+"-") && e.Time.After(began) })
			renewed := a.census.of(w, func(pod *corev1.Pod) bool { return steady(pod) && !s.before.Has(pod.UID) })
			o.Removals += len(own)
			o.Fruitless += results.Fate{Struck: s.struck[w.Name], Removed: len(own), Renewed: len(renewed)}.Fruitless()
			o.Early += len(own.Where(func(e audit.Entry) bool { return e.Time.Before(s.from) }))
		}
		outcomes[s.who] = o
	}
	return outcomes, nil
}

func await(ctx context.Context, what string, met func() bool) error {
	err := wait.PollUntilContextTimeout(ctx, glance, patience, true, func(context.Context) (bool, error) { return met(), nil })
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", what, err)
	}
	return nil
}
