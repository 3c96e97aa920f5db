package translate

import (
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// Autoscaler reads a HorizontalPodAutoscaler.
func Autoscaler(h *autoscalingv2.HorizontalPodAutoscaler) topology.AutoscalerSeen {
	a := model.Autoscaler{
		Subject: model.Subject{Kind: model.KindAutoscaler, Namespace: h.Namespace, Name: h.Name},
		Current: int(h.Status.CurrentReplicas), Desired: int(h.Status.DesiredReplicas),
		Refused: slices.ContainsFunc(h.Status.Conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
			return c.Type == autoscalingv2.AbleToScale && c.Reason == "FailedUpdateScale"
		}),
	}
	if h.Status.LastScaleTime != nil {
		a.Scaled = h.Status.LastScaleTime.UTC()
	}
	target := h.Spec.ScaleTargetRef
	return topology.AutoscalerSeen{
		Autoscaler: a,
		Target:     model.Subject{Kind: model.KindOf(schema.FromAPIVersionAndKind(target.APIVersion, target.Kind)), Namespace: h.Namespace, Name: target.Name},
	}
}

// RefusedRescale reads the size from an autoscaler's warning that it could not set it. It is false of any other Event.
func RefusedRescale(e *corev1.Event) (refusal topology.RescaleRefused, is bool) {
	if e.InvolvedObject.Kind != string(model.KindAutoscaler) || e.Reason != "FailedRescale" {
		return refusal, false
	}
	refusal = topology.RescaleRefused{
		Autoscaler: model.Subject{Kind: model.KindAutoscaler, Namespace: e.Namespace, Name: e.InvolvedObject.Name},
		UID:        string(e.UID), At: model.Later(e.LastTimestamp.UTC(), written(e)),
	}
	_, err := fmt.Sscanf(e.Message, "New size: %d;", &refusal.Size)
	return refusal, err == nil
}
