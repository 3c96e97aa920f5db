package watch

import (
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
	"suture.dev/suture/internal/kube/translate"
)

// obstacleSources tell of what stands in the way of pods.
var obstacleSources = []source{
	warningSource(),
	newSource(kube.Claims, helpful, &corev1.PersistentVolumeClaim{}, &corev1.PersistentVolumeClaimList{}, claimEvents),
}

func warningSource() source {
	s := newSource(kube.CoreEvents, helpful, &corev1.Event{}, &corev1.EventList{}, warningEvents)
	s.fields = "type=" + corev1.EventTypeWarning
	return s
}

func warningEvents(e *corev1.Event) (seen, gone topology.Event) {
	if refusal, is := translate.RefusedRescale(e); is {
		return refusal, topology.RescaleForgotten{Autoscaler: refusal.Autoscaler, UID: refusal.UID}
	}
	var nothing topology.Several
	switch news := obstacle.OfEvent(e).(type) {
	case nil:
		return nothing, nothing
	case topology.WarningSeen:
		return news, topology.WarningGone{About: news.About.Subject, UID: news.UID}
	default:
		return news, nothing
	}
}

func claimEvents(c *corev1.PersistentVolumeClaim) (seen, gone topology.Event) {
	claim := obstacle.OfClaim(c)
	return claim, topology.ClaimGone{Claim: claim.Claim.Subject}
}

// endedPodEvents are those of a pod that has finished, or is on its way out.
func endedPodEvents(p *corev1.Pod, left topology.Event) (seen, gone topology.Event) {
	if ended, wanted := obstacle.OfEnded(p); wanted {
		return topology.Several{left, ended}, topology.Several{left, topology.PodRemoved{Namespace: ended.Namespace, Owner: ended.Owner, UID: ended.UID}}
	}
	return left, left
}
