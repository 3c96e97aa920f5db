//go:build e2e && linux

package ring_test

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// These are the defaults of Kubernetes' own controllers, and of controller-runtime.
const leaseDuration, renewDeadline, retryPeriod = 15 * time.Second, 10 * time.Second, 2 * time.Second

// ending is what an elector does with its Lease as it stops.
type ending bool

const resigns, stopsDead ending = true, false

// elector stands for a plain Lease, by client-go's own election.
type elector struct {
	// won is when it first took the Lease.
	won atomic.Pointer[time.Time]
	// stop returns when it has made its last call.
	stop func()
}

func (p play) stand(as kubernetes.Interface, lease metav1.ObjectMeta, identity string, end ending) *elector {
	p.T.Helper()
	e := &elector{}
	election, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock:          &resourcelock.LeaseLock{LeaseMeta: lease, Client: as.CoordinationV1(), LockConfig: resourcelock.ResourceLockConfig{Identity: identity}},
		LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod, ReleaseOnCancel: bool(end),
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { e.won.Store(new(time.Now())) },
			OnStoppedLeading: func() {},
		},
	})
	p.Must(err)
	ctx, cancel := context.WithCancel(logr.NewContext(context.Background(), logr.Discard()))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		election.Run(ctx)
	}()
	e.stop = func() {
		cancel()
		<-stopped
	}
	p.T.Cleanup(e.stop)
	return e
}

func (e *elector) hasWon() bool { return e.won.Load() != nil }
