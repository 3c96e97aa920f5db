// Package notify sends the messages that Destinations are owed. Each Destination has a courier of its own, and
// none of them is in the evaluator's way, so one that is down or hangs delays nothing else.
package notify

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/beat"
)

// interval is how often the records are read.
const interval = time.Second

// View is the replica's picture of the cluster.
type View interface {
	Destinations() []*model.Destination
	Destination(model.Subject) *model.Destination
	Troubles() *model.Troubles
}

// Store writes a Destination's status. The View has the reply before it returns.
type Store interface {
	WriteDestination(context.Context, *model.Destination, v1alpha1.DestinationStatus) error
}

// Secrets reads one value of a namespace's Secret, with that Secret's version. What a person must mend is an *Obstacle.
type Secrets interface {
	Read(ctx context.Context, namespace string, key v1alpha1.SecretKey) (value, version string, err error)
}

// Meter counts.
type Meter interface {
	Escalated(model.Service, model.Delivery)
	// Undelivered is given the number of messages that wait, in all.
	Undelivered(int)
}

// Notifier serves every Destination.
type Notifier struct {
	View    View
	Store   Store
	Secrets Secrets
	Meter   Meter
	Log     *slog.Logger
	// Transport carries the calls to the destinations.
	Transport http.RoundTripper

	troubles atomic.Pointer[model.Troubles]
}

// Serve goes on for a leader's term, which must have begun with a fresh list of the records and the Destinations.
func (n *Notifier) Serve(term context.Context) {
	var running sync.WaitGroup
	defer n.Meter.Undelivered(0)
	defer running.Wait()
	couriers := map[model.Ref]context.CancelFunc{}
	beat.Each(term, interval, func() {
		destinations := n.View.Destinations()
		if len(destinations) > 0 {
			n.troubles.Store(n.View.Troubles())
		}
		present, undelivered := map[model.Ref]bool{}, 0
		for _, d := range destinations {
			present[d.Ref], undelivered = true, undelivered+int(d.Status.Undelivered)
			if couriers[d.Ref] == nil {
				ctx, dismiss := context.WithCancel(term)
				couriers[d.Ref] = dismiss
				running.Go(func() { newCourier(n, d).run(ctx) })
			}
		}
		for ref, dismiss := range couriers {
			if !present[ref] {
				dismiss()
				delete(couriers, ref)
			}
		}
		n.Meter.Undelivered(undelivered)
	})
}
