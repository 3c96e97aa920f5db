package bench

import (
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
	for _, team := range teams(size) {
		if err := s.EnsureNamespace(ctx, team); err != nil {
			return err
		}
	}
	if err := s.WithoutControllers(ctx, func() error {
		writing, ctx := errgroup.WithContext(ctx)
		writing.SetLimit(writers)
		for number := 0; number < size.Services && ctx.Err() == nil; number++ {
			if number%results.FleetSize.Services == 0 {
				b.say("Writing service %d of %d", number+1, size.Services)
			}
			writing.Go(func() error { return service{number: number, of: size}.create(ctx, s.Client()) })
		}
		return writing.Wait()
	}); err != nil {
		return err
	}
	b.say("Waiting for the controllers to catch up")
	for _, team := range teams(size) {
		if err := awaitSettled(ctx, s.Client(), team); err != nil {
			return err
		}
	}
	return nil
}

// awaitSettled waits until every Deployment of a namespace is available in full, and has its endpoints.
func awaitSettled(ctx context.Context, c client.Client, namespace string) error {
	var deployments appsv1.DeploymentList
	var endpoints discoveryv1.EndpointSliceList
	cached := &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	err := wait.PollUntilContextTimeout(ctx, 2*time.Second, 3*patience, true, func(ctx context.Context) (bool, error) {
		if err := errors.Join(c.List(ctx, &deployments, cached), c.List(ctx, &endpoints, cached)); err != nil {
			return false, err
		}
		return len(deployments.Items) == servicesInATeam && len(endpoints.Items) >= servicesInATeam &&
			!slices.ContainsFunc(deployments.Items, func(d appsv1.Deployment) bool { return d.Status.AvailableReplicas != *d.Spec.Replicas }), nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the services of %s to settle: %w", namespace, err)
	}
	return nil
}
