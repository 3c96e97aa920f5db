package translate

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
)

// criticalPriority is the least priority of Kubernetes' own system-critical classes.
const criticalPriority = 2_000_000_000

// Live is false for a pod that has finished, or is on its way out. One whose work has ended is
// unready for a moment before its phase says so, and that is no trouble.
func Live(p *corev1.Pod) bool {
	ended := func(c corev1.ContainerStatus) bool {
		exit, restarts := c.State.Terminated, p.Spec.RestartPolicy
		return exit != nil && (restarts == corev1.RestartPolicyNever || (restarts == corev1.RestartPolicyOnFailure && exit.ExitCode == 0))
	}
	return p.DeletionTimestamp == nil && p.Status.Phase != corev1.PodSucceeded && p.Status.Phase != corev1.PodFailed &&
		!slices.ContainsFunc(p.Status.ContainerStatuses, ended)
}

// Pod gives the small pod, with its timers as its status tells them.
func Pod(p *corev1.Pod) *model.Pod {
	_, mirror := p.Annotations[corev1.MirrorPodAnnotationKey]
	out := &model.Pod{
		Ref:         ref(kube.Pods.GroupVersionKind, p),
		Revision:    p.Labels[appsv1.ControllerRevisionHashLabelKey],
		Labels:      p.Labels,
		Node:        p.Spec.NodeName,
		Created:     p.CreationTimestamp.UTC(),
		Pending:     p.Status.Phase == corev1.PodPending,
		Mirror:      mirror,
		Critical:    p.Spec.Priority != nil && *p.Spec.Priority >= criticalPriority,
		OptOut:      optOut(p),
		SafeToEvict: safeToEvict(p),
		LocalMounts: localMounts(p),
		Obstacle:    obstacle.OfPod(p),
		Probed:      slices.ContainsFunc(p.Spec.Containers, func(c corev1.Container) bool { return c.ReadinessProbe != nil && !policy.MeshSidecar(c.Name) }),
		Claims:      claims(p),
		Fit:         fit(p),
		Sources:     obstacle.KeyedSources(p),
	}
	out.Owner = out.Ref
	if owner, owned := controller(p); owned && !mirror {
		out.Owner = owner
	}
	if out.Owner.Kind == model.KindReplicaSet {
		out.Revision = out.Owner.Name
	}
	readConditions(p, out)
	for _, c := range p.Spec.InitContainers {
		out.Containers = append(out.Containers, container(p, out, c, statusOf(p.Status.InitContainerStatuses, c.Name), !sidecar(c)))
	}
	for _, c := range p.Spec.Containers {
		out.Containers = append(out.Containers, container(p, out, c, statusOf(p.Status.ContainerStatuses, c.Name), false))
	}
	for _, c := range out.Containers { // a quick restart does not move the Ready condition
		if out.Ready && c.Running && c.Timers.Started.After(out.Timers.Since) {
			out.Timers.Since = c.Timers.Started
		}
	}
	return out
}

func readConditions(p *corev1.Pod, out *model.Pod) {
	out.Timers.Since = out.Created
	if out.Node != "" {
		out.Timers.Scheduled = out.Created
	}
	for _, c := range p.Status.Conditions {
		holds, changed := c.Status == corev1.ConditionTrue, c.LastTransitionTime.UTC()
		switch {
		case c.Type == corev1.PodScheduled && holds && !changed.IsZero():
			out.Timers.Scheduled = changed
		case c.Type == corev1.PodScheduled && !holds && c.Reason != corev1.PodReasonSchedulingGated:
			out.Trouble = words(c.Reason, c.Message)
		case c.Type == corev1.PodReadyToStartContainers:
			out.Sandboxed = holds
		case c.Type == corev1.PodReady:
			if out.Ready = holds; !holds {
				out.Trouble = words(c.Reason, c.Message)
			}
			if !changed.IsZero() {
				out.Timers.Since = changed
			}
		}
	}
	// The kubelet first writes Ready=False along with the start time. A later transition was from True.
	started := p.Status.StartTime
	out.Timers.BeenReady = out.Ready || (started != nil && out.Timers.Since.Sub(started.Time) > time.Second)
}

func sidecar(c corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func claims(p *corev1.Pod) []string {
	var names []string
	for _, v := range p.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			names = append(names, v.PersistentVolumeClaim.ClaimName)
		} else if v.Ephemeral != nil {
			names = append(names, p.Name+"-"+v.Name)
		}
	}
	return names
}

// localMounts leaves out plain init containers: what they write, they write again in a new pod.
func localMounts(p *corev1.Pod) []model.Mount {
	diesWithPod := func(name string) bool {
		return slices.ContainsFunc(p.Spec.Volumes, func(v corev1.Volume) bool {
			return v.Name == name && (v.EmptyDir != nil || v.Ephemeral != nil)
		})
	}
	var mounts []model.Mount
	for i, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		if i < len(p.Spec.InitContainers) && !sidecar(c) {
			continue
		}
		for _, m := range c.VolumeMounts {
			if !m.ReadOnly && diesWithPod(m.Name) {
				mounts = append(mounts, model.Mount{Container: c.Name, Path: m.MountPath})
			}
		}
	}
	return mounts
}
