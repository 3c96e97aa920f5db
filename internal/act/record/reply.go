package record

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// sighting gives the event for an object that has just been written or read, or nil if it is not the one that was meant.
type sighting func(instead string) topology.Event

// takeIn tells the sink of an object as a write has left it.
func (s *Store) takeIn(ctx context.Context, o client.Object, err error, gone topology.Event, seen sighting) error {
	switch {
	case err == nil:
		s.Sink(seen(""))
		return nil
	case s.catchUp(ctx, o, err, gone, seen):
		return model.ErrStale
	default:
		return fmt.Errorf("write %s: %w", o.GetName(), err)
	}
}

// catchUp is true if a write failed because its object had moved on. It has then read that, so that the next decision is on the truth.
func (s *Store) catchUp(ctx context.Context, o client.Object, err error, gone topology.Event, seen sighting) bool {
	disowned := o.GetResourceVersion()
	vanished := apierrors.IsNotFound(err) && disowned != "" // of a creation, it means that the namespace or the kind is missing
	if !vanished && !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) {
		return false
	}
	var truth topology.Event
	switch err := s.Cluster.Get(ctx, client.ObjectKeyFromObject(o), o); {
	case err == nil:
		truth = seen(disowned)
	case apierrors.IsNotFound(err):
		truth = gone
	}
	if truth != nil {
		s.Sink(truth)
	}
	return truth != nil
}
