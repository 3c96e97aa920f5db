package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/stage"
)

const (
	servicesInATeam = 40
	// writers keep the API server busy, and within its limits.
	writers = 16
)

// teams gives the namespaces of a fleet.
func teams(size results.Size) (names []string) {
	for i := 0; i < size.Services; i += servicesInATeam {
		names = append(names, service{number: i}.namespace())
	}
	return names
}

// fill makes a settled cluster with the fewest writes. It writes each ReplicaSet and its bound pods itself, as the
// controllers and the scheduler would. Those then take over, and write the statuses and the endpoints.
func (b *bench) fill(ctx context.Context, s *stage.Stage, size results.Size) error {
	namespaces := teams(size)
	if err := write(ctx, len(namespaces), func(ctx context.Context, i int) error { return s.EnsureNamespace(ctx, namespaces[i]) }); err != nil {
		return err
	}
	if err := s.WithoutControllers(ctx, func() error {
		return write(ctx, size.Services, func(ctx context.Context, number int) error {
			if number%results.FleetSize.Services == 0 {
				b.say("Writing service %d of %d", number+1, size.Services)
			}
			return service{number: number, of: size}.create(ctx, s.Client())
		})
	}); err != nil {
		return err
	}
	for i, team := range namespaces {
		if number := i * servicesInATeam; number%results.FleetSize.Services == 0 {
			b.say("Waiting for the controllers to catch up with service %d of %d", number+1, size.Services)
		}
		if err := awaitSettled(ctx, s.Client(), team); err != nil {
			return err
		}
	}
	return nil
}

// write calls f with each number below count, several at a time, until a call fails.
func write(ctx context.Context, count int, f func(context.Context, int) error) error {
	group, writing := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for i := 0; i < count && writing.Err() == nil; i++ {
		group.Go(func() error { return f(writing, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// awaitSettled waits until every Deployment of a namespace is available in full, and has its endpoints.
func awaitSettled(ctx context.Context, c client.Client, namespace string) error {
	var deployments appsv1.DeploymentList
	var endpoints discoveryv1.EndpointSliceList
	cached := &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	var failed error // a busy API server may fail a call, which is no reason to lose the fleet
	err := wait.PollUntilContextTimeout(ctx, 2*time.Second, 6*patience, true, func(ctx context.Context) (bool, error) {
		failed = errors.Join(c.List(ctx, &deployments, cached), c.List(ctx, &endpoints, cached))
		return failed == nil && len(deployments.Items) == servicesInATeam && len(endpoints.Items) >= servicesInATeam &&
			!slices.ContainsFunc(deployments.Items, func(d appsv1.Deployment) bool { return d.Status.AvailableReplicas != *d.Spec.Replicas }), nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the services of %s to settle: %w", namespace, errors.Join(err, failed))
	}
	return nil
}
