// Package obstacle reads, from what Kubernetes reports, why a pod cannot be created, placed or started.
package obstacle

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// OfPod gives what the status of a pod says stands in its way, or nil.
func OfPod(p *corev1.Pod) *model.Obstacle {
	for _, c := range p.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status != corev1.ConditionTrue {
			return &model.Obstacle{
				Cause: v1alpha1.CauseUnschedulable, Passing: true, Summary: "No node takes its pods.",
				Words: []string{model.Line(c.Message)}, Advice: "Change what it asks for, or add a node that fits.",
			}
		}
	}
	return nil
}

// OfCreation reads the error with which a controller failed to create a pod.
func OfCreation(_, message string, since time.Time) *model.Obstacle {
	return &model.Obstacle{
		Cause: v1alpha1.CauseAdmission, Summary: "Its controller cannot create pods.",
		Words: []string{model.Line(message)}, Advice: "Mend what the message names.", Since: since,
	}
}
