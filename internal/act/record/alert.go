package record

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/runbook"
	"suture.dev/suture/internal/core/topology"
)

// Hear records alerts in a Runbook's status, and gives the IDs of those that it has no room for. The leader and every
// other replica write that status too, so it starts from what is stored, and starts again until the context ends.
func (s *Store) Hear(ctx context.Context, book model.Ref, alerts []runbook.Alert) (noRoom map[string]bool, err error) {
	for {
		switch noRoom, err = s.hearOnce(ctx, book, alerts); {
		case err == nil:
			return noRoom, nil
		case apierrors.IsNotFound(err): // it wants no alerts any more
			s.Sink(topology.RunbookGone{Runbook: book})
			return nil, nil
		case !errors.Is(err, model.ErrStale):
			return nil, fmt.Errorf("record alerts in %s: %w", book.Subject, err)
		}
	}
}

func (s *Store) hearOnce(ctx context.Context, book model.Ref, alerts []runbook.Alert) (noRoom map[string]bool, err error) {
	var b v1alpha1.Runbook
	if err := s.Cluster.Get(ctx, client.ObjectKey{Namespace: book.Namespace, Name: book.Name}, &b); err != nil {
		return nil, err
	}
	stored := model.Runbook{Ref: book, Version: b.ResourceVersion, Spec: &b.Spec, Status: b.Status}
	heard := runbook.Hear(&stored, alerts, time.Now())
	if !heard.Changed {
		return heard.NoRoom, nil
	}
	stored.Status.Firings = heard.Firings
	if err := s.WriteRunbook(ctx, stored); err != nil {
		return nil, err
	}
	return heard.NoRoom, nil
}
