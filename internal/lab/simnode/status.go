package simnode

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// status returns what a kubelet would report for the pod, keeping what others wrote to object.
func (p *pod) status(now time.Time, object *corev1.Pod) corev1.PodStatus {
	status := *object.Status.DeepCopy()
	status.ObservedGeneration = object.Generation
	status.Phase = p.phase()
	status.StartTime = new(stamp(p.admitted))
	status.HostIP, status.HostIPs = p.hostIP, []corev1.HostIP{{IP: p.hostIP}}
	if p.sandbox {
		status.PodIP, status.PodIPs = p.ip, []corev1.PodIP{{IP: p.ip}}
	}
	status.InitContainerStatuses = containerStatuses(p.init)
	for i, c := range p.init {
		if !isSidecar(c.spec) {
			status.InitContainerStatuses[i].Ready = c.succeeded()
		}
	}
	status.ContainerStatuses = containerStatuses(p.main)
	p.updateConditions(now, object)
	for _, condition := range p.conditions {
		status.Conditions = withCondition(status.Conditions, condition)
	}
	return status
}

func (p *pod) phase() corev1.PodPhase {
	switch {
	case p.stopped() && len(namesWhereNot(p.main, (*container).succeeded)) == 0:
		return corev1.PodSucceeded
	case p.stopped():
		return corev1.PodFailed
	case slices.ContainsFunc(p.main, func(c *container) bool { return c.starts == 0 }):
		return corev1.PodPending
	default:
		return corev1.PodRunning
	}
}

func containerStatuses(containers []*container) []corev1.ContainerStatus {
	var statuses []corev1.ContainerStatus
	for _, c := range containers {
		status := corev1.ContainerStatus{
			Name:                 c.spec.Name,
			Image:                c.spec.Image,
			State:                c.state,
			LastTerminationState: c.lastState,
			Ready:                c.ready(),
			Started:              new(c.started()),
			RestartCount:         max(0, c.starts-1),
		}
		if c.starts > 0 {
			status.ContainerID, status.ImageID = c.id(), c.spec.Image
		}
		statuses = append(statuses, status)
	}
	return statuses
}

func (p *pod) updateConditions(now time.Time, object *corev1.Pod) {
	containersReady := p.containersReady()
	for _, next := range []corev1.PodCondition{
		condition(corev1.PodReadyToStartContainers, p.sandbox),
		p.initializedCondition(),
		podReady(containersReady, object),
		containersReady,
		condition(corev1.PodScheduled, true),
	} {
		next.LastTransitionTime = stamp(now)
		if last := findCondition(p.conditions, next.Type); last != nil && last.Status == next.Status {
			next.LastTransitionTime = last.LastTransitionTime
		}
		p.conditions = withCondition(p.conditions, next)
	}
}

func (p *pod) initializedCondition() corev1.PodCondition {
	if p.initialized {
		return condition(corev1.PodInitialized, true)
	}
	incomplete := namesWhereNot(p.init, (*container).letsNextStart)
	return unmet(corev1.PodInitialized, "ContainersNotInitialized", fmt.Sprintf("containers with incomplete status: %v", incomplete))
}

func (p *pod) containersReady() corev1.PodCondition {
	sidecars := slices.DeleteFunc(slices.Clone(p.init), func(c *container) bool { return !isSidecar(c.spec) })
	unready := namesWhereNot(slices.Concat(sidecars, p.main), (*container).ready)
	switch phase := p.phase(); {
	case phase == corev1.PodSucceeded:
		return unmet(corev1.ContainersReady, "PodCompleted", "")
	case phase == corev1.PodFailed:
		return unmet(corev1.ContainersReady, "PodFailed", "")
	case len(unready) > 0:
		return unmet(corev1.ContainersReady, "ContainersNotReady", fmt.Sprintf("containers with unready status: %v", unready))
	default:
		return condition(corev1.ContainersReady, true)
	}
}

func podReady(containersReady corev1.PodCondition, object *corev1.Pod) corev1.PodCondition {
	if containersReady.Status != corev1.ConditionTrue {
		return unmet(corev1.PodReady, containersReady.Reason, containersReady.Message)
	}
	for _, gate := range object.Spec.ReadinessGates {
		if c := findCondition(object.Status.Conditions, gate.ConditionType); c == nil || c.Status != corev1.ConditionTrue {
			return unmet(corev1.PodReady, "ReadinessGatesNotReady", fmt.Sprintf("readiness gate %q is not met", gate.ConditionType))
		}
	}
	return condition(corev1.PodReady, true)
}

func condition(kind corev1.PodConditionType, met bool) corev1.PodCondition {
	if !met {
		return unmet(kind, "", "")
	}
	return corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue}
}

func unmet(kind corev1.PodConditionType, reason, message string) corev1.PodCondition {
	return corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, Reason: reason, Message: message}
}

func findCondition(conditions []corev1.PodCondition, kind corev1.PodConditionType) *corev1.PodCondition {
	if i := slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i >= 0 {
		return &conditions[i]
	}
	return nil
}

func withCondition(conditions []corev1.PodCondition, c corev1.PodCondition) []corev1.PodCondition {
	if old := findCondition(conditions, c.Type); old != nil {
		*old = c
		return conditions
	}
	return append(conditions, c)
}

func namesWhereNot(containers []*container, test func(*container) bool) []string {
	var names []string
	for _, c := range containers {
		if !test(c) {
			names = append(names, c.spec.Name)
		}
	}
	return names
}
