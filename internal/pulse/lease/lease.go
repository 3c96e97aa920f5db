// Package lease is an Authority that rests on a Kubernetes Lease.
package lease

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/util/retry"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/window"
)

const (
	name = "suture"
	// These are Kubernetes' own defaults.
	duration      = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 2 * time.Second
)

// Authority lets the replica that holds the Lease act.
type Authority struct {
	leases   coordinationv1.LeasesGetter
	identity string
}

// New gives the Authority of one replica, which serves its signals at an address. It makes no call.
func New(cluster *kube.Cluster, identity, address string) (*Authority, error) {
	leases, err := coordinationv1.NewForConfig(cluster.Config)
	if err != nil {
		return nil, fmt.Errorf("connect for the Lease: %w", err)
	}
	return &Authority{leases: addressed{leases.Leases(v1alpha1.SystemNamespace), address}, identity: identity}, nil
}

// lock gives a new one each time, since a lock remembers what it last read.
func (a *Authority) lock() resourcelock.Interface {
	return &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: name},
		Client:     a.leases,
		LockConfig: resourcelock.ResourceLockConfig{Identity: a.identity},
	}
}

// Lead waits until this replica holds the Lease. The context that it gives ends when the Lease is lost.
func (a *Authority) Lead(ctx context.Context) (context.Context, error) {
	won := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: a.lock(), LeaseDuration: duration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { won <- term },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return nil, fmt.Errorf("stand for the Lease: %w", err)
	}
	go elector.Run(ctx)
	select {
	case term := <-won:
		return term, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Grant reads the Lease afresh, and gives a window only if it will close before another replica could take the Lease.
func (a *Authority) Grant(ctx context.Context, actions []model.Action, holds []model.Hold) (window.Window, error) {
	if len(actions) == 0 {
		return window.Window{}, nil
	}
	expires := time.Now().Add(policy.WindowLength)
	held, _, err := a.lock().Get(ctx)
	switch {
	case err != nil:
		return window.Window{}, fmt.Errorf("read the Lease: %w", err)
	case held.HolderIdentity != a.identity:
		return window.Window{}, errors.New("this replica no longer holds the Lease")
	case held.RenewTime.Add(duration).Before(expires):
		return window.Window{}, errors.New("the Lease has not been renewed of late")
	}
	return window.For(actions, holds, expires.Add(-policy.WindowLength), policy.WindowLength), nil
}

// Resign frees the Lease, if this replica holds it, so that a successor need not wait for it to run out.
func (a *Authority) Resign(ctx context.Context) error {
	// The term's last renewal may land between the read and the write.
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		lock := a.lock()
		held, _, err := lock.Get(ctx)
		if err != nil || held.HolderIdentity != a.identity {
			return err
		}
		held.HolderIdentity = ""
		return lock.Update(ctx, *held)
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("free the Lease: %w", err)
	}
	return nil
}
