package watch

import (
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// destinations are an add-on for the same reason as Runbooks. The cluster's own are read whichever namespaces are listed.
var destinations = func() source {
	s := newSource(kube.Destinations, addOn, &v1alpha1.Destination{}, &v1alpha1.DestinationList{}, func(o *v1alpha1.Destination) (seen, gone topology.Event) {
		d := translate.Destination(o)
		return topology.DestinationSeen{Destination: d}, topology.DestinationGone{Destination: d.Ref}
	})
	s.alsoIn = v1alpha1.SystemNamespace
	return s
}()
