package translate

import (
	"hash/fnv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// Service describes a Service.
func Service(s *corev1.Service) topology.ServiceSeen {
	seen := topology.ServiceSeen{
		Ref: ref(kube.Services.GroupVersionKind, s), Labels: s.Labels, Selector: s.Spec.Selector, Created: s.CreationTimestamp.UTC(),
		External: s.Spec.Type == corev1.ServiceTypeExternalName, Managed: metav1.GetControllerOfNoCopy(s) != nil,
	}
	for _, p := range s.Spec.Ports {
		seen.Targets = append(seen.Targets, model.Port{Name: p.TargetPort.StrVal, Number: p.TargetPort.IntVal})
	}
	return seen
}

// Slice describes an EndpointSlice.
func Slice(s *discoveryv1.EndpointSlice) topology.SliceSeen {
	seen := topology.SliceSeen{
		Service: model.Subject{Kind: model.KindService, Namespace: s.Namespace, Name: s.Labels[discoveryv1.LabelServiceName]},
		Name:    s.Name, Portless: len(s.Ports) == 0, Updated: written(s), Revised: s.Generation > 1,
	}
	for _, e := range s.Endpoints {
		if ptr.Deref(e.Conditions.Terminating, false) {
			continue
		}
		if e.TargetRef != nil {
			seen.Pods = append(seen.Pods, string(e.TargetRef.UID))
		}
		// With publishNotReadyAddresses every endpoint is ready, and only serving follows the pod.
		if ptr.Deref(e.Conditions.Ready, true) && ptr.Deref(e.Conditions.Serving, true) && len(e.Addresses) > 0 {
			hash := fnv.New64a()
			hash.Write([]byte(e.Addresses[0]))
			seen.Serving, seen.Sum = seen.Serving+1, seen.Sum+hash.Sum64()
		}
	}
	return seen
}
