package watch

import (
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/topology"
)

// obstacleSources tell of what stands in the way of pods.
var obstacleSources []source

// endedPodEvents are those of a pod that has finished, or is on its way out.
func endedPodEvents(_ *corev1.Pod, left topology.Event) (seen, gone topology.Event) {
	return left, left
}
