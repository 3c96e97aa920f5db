package translate

import (
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// Destination reads a Destination.
func Destination(d *v1alpha1.Destination) *model.Destination {
	return &model.Destination{Ref: ref(kube.Destinations.GroupVersionKind, d), Version: d.ResourceVersion, Generation: d.Generation, Spec: d.Spec, Status: d.Status}
}
