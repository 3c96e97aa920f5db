package record

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/runbook"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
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
		case !apierrors.IsConflict(err):
			return nil, fmt.Errorf("record alerts in %s: %w", book.Subject, err)
		}
	}
}

func (s *Store) hearOnce(ctx context.Context, book model.Ref, alerts []runbook.Alert) (noRoom map[string]bool, err error) {
	var b v1alpha1.Runbook
	if err := s.Cluster.Get(ctx, client.ObjectKey{Namespace: book.Namespace, Name: book.Name}, &b); err != nil {
		return nil, err
	}
	heard := runbook.Hear(&model.Runbook{Ref: book, Spec: &b.Spec, Status: b.Status}, alerts, time.Now())
	if !heard.Changed {
		return heard.NoRoom, nil
	}
	before := b.DeepCopy()
	b.Status.Firings = heard.Firings
	written := b.DeepCopy() // the reply is decoded into it, and the alerts' labels are shared
	if err := s.Cluster.Status().Patch(ctx, written, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return nil, err
	}
	s.Sink(topology.RunbookSeen{Runbook: translate.Runbook(written)})
	return heard.NoRoom, nil
}
