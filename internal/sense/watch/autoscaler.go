package watch

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

var autoscalers = newSource(kube.Autoscalers, addOn, &autoscalingv2.HorizontalPodAutoscaler{}, &autoscalingv2.HorizontalPodAutoscalerList{}, autoscalerEvents)

func autoscalerEvents(h *autoscalingv2.HorizontalPodAutoscaler) (seen, gone topology.Event) {
	e := translate.Autoscaler(h)
	return e, topology.AutoscalerGone{Autoscaler: e.Autoscaler.Subject}
}
