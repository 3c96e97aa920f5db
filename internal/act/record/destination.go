package record

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// WriteDestination replaces a Destination's status. It fails with model.ErrStale if that has moved on.
func (s *Store) WriteDestination(ctx context.Context, d *model.Destination, status v1alpha1.DestinationStatus) error {
	o := &v1alpha1.Destination{ObjectMeta: metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name, ResourceVersion: d.Version}}
	err := replaceStatus(ctx, s.Cluster, o, &status)
	if err == nil {
		s.Sink(topology.DestinationSeen{Destination: translate.Destination(o)})
		return nil
	}
	if apierrors.IsConflict(err) {
		if err = s.Cluster.Get(ctx, client.ObjectKeyFromObject(o), o); err == nil {
			s.Sink(topology.DestinationSeen{Destination: translate.Destination(o), Instead: d.Version})
			return model.ErrStale
		}
	}
	if apierrors.IsNotFound(err) {
		s.Sink(topology.DestinationGone{Destination: d.Ref})
		return model.ErrStale
	}
	return fmt.Errorf("write the status of %s: %w", d.Subject, err)
}
