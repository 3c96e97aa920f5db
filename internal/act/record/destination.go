package record

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// WriteDestination replaces a Destination's status. It fails with model.ErrStale if that has moved on.
func (s *Store) WriteDestination(ctx context.Context, d *model.Destination, status v1alpha1.DestinationStatus) error {
	o := &v1alpha1.Destination{ObjectMeta: metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name, ResourceVersion: d.Version}}
	return s.takeIn(ctx, o, replaceStatus(ctx, s.Cluster, o, &status), topology.DestinationGone{Destination: d.Ref}, func(instead string) topology.Event {
		return topology.DestinationSeen{Destination: translate.Destination(o), Instead: instead}
	})
}
