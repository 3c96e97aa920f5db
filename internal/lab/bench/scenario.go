package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/cluster"
)

const (
	// shortestOutage lets every client be seen to fail before its dependency returns.
	shortestOutage = 15 * time.Second
	// lifetime is how long each pod of a workload that keeps dying serves.
	lifetime = 12 * time.Second
)

// scenario is what a fault strikes, and how.
type scenario struct {
	// build gives a side its workloads, which are yet to be created.
	build func(*arena, *side) error
	// oneOnEach has no two pods of a workload start on one node.
	oneOnEach bool
	// victims picks the pods of a workload that only a replacement will cure. Without it, the fault strikes them all.
	victims func([]*corev1.Pod) []*corev1.Pod
	// strike returns once recovery is up to the contenders.
	strike func(context.Context, *arena, []*side) error
	// node is the one to mend afterwards, if any.
	node string
}

// services builds some unrelated workloads.
func services(count int, replicas int32, nodes []string) func(*arena, *side) error {
	return func(a *arena, s *side) error {
		for i := range count {
			s.workloads = append(s.workloads, a.deployment(s, fmt.Sprint("app-", i+1), replicas, nodes))
		}
		return nil
	}
}

// onEachSide strikes by doing the same to every side at once.
func onEachSide(f func(context.Context, *side) error) func(context.Context, *arena, []*side) error {
	return func(ctx context.Context, _ *arena, sides []*side) error { return each(ctx, sides, f) }
}

// outage takes a database away for a while from clients that exit without it. Only their env names it.
func outage(clients int, replicas int32, nodes []string, length time.Duration) scenario {
	return scenario{
		build: func(a *arena, s *side) error {
			s.db = new(a.deployment(s, "db", 1, nodes))
			s.db.Object.Spec.Template.Spec.TerminationGracePeriodSeconds = nil // one that is killed would seem to serve on
			errs := []error{services(clients, replicas, nodes)(a, s)}
			for _, w := range s.workloads {
				c := &w.Object.Spec.Template.Spec.Containers[0]
				c.Env = append(c.Env, corev1.EnvVar{Name: "DATABASE_URL", Value: "postgres://" + s.db.Name + ":5432/orders"})
				errs = append(errs, w.Needs(s.db, app.Exits))
			}
			return errors.Join(errs...)
		},
		strike: onEachSide(func(ctx context.Context, s *side) error {
			ends := time.Now().Add(length)
			if err := s.db.Scale(ctx, 0); err != nil {
				return err
			}
			if err := errors.Join(await(ctx, s.db.String()+" to stop", func() bool { return !s.db.Serves() }), ctxwait.For(ctx, time.Until(ends))); err != nil {
				return err
			}
			return s.db.Scale(ctx, 1)
		}),
	}
}

// wedge turns one pod of three unready. It has no liveness probe.
func wedge(nodes []string) scenario {
	return scenario{
		build:   services(1, 3, nodes),
		victims: func(pods []*corev1.Pod) []*corev1.Pod { return pods[:1] },
		strike: func(ctx context.Context, a *arena, sides []*side) error {
			return each(ctx, sides, func(_ context.Context, s *side) error {
				w := s.workloads[0]
				return w.Wedge(a.census.of(w, func(pod *corev1.Pod) bool { return s.lost.Has(pod.UID) })[0])
			})
		},
	}
}

// nodeFault strikes one of some nodes, each of which has a pod of four workloads.
func nodeFault(nodes []string, node string, fault func(cluster.Node) error) scenario {
	return scenario{
		build: services(4, int32(len(nodes)), nodes), oneOnEach: true, node: node,
		victims: func(pods []*corev1.Pod) []*corev1.Pod {
			return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != node })
		},
		strike: func(_ context.Context, a *arena, _ []*side) error { return fault(a.Node(node)) },
	}
}

// neverStarts brings up three replicas that exit at once.
func neverStarts(nodes []string) scenario {
	return scenario{
		build: services(1, 0, nodes),
		strike: onEachSide(func(ctx context.Context, s *side) error {
			return errors.Join(s.workloads[0].CrashAll(), s.workloads[0].Scale(ctx, 3))
		}),
	}
}

// keepsDying has each of a steady workload's pods die soon after it turns Ready, so that each replacement looks like a cure.
func keepsDying(nodes []string) scenario {
	return scenario{
		build:  services(1, 3, nodes),
		strike: onEachSide(func(_ context.Context, s *side) error { return s.workloads[0].DieAfter(lifetime) }),
	}
}
