package simnode

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/lab/image"
)

// cgroup holds the labels of one of cadvisor's rows.
type cgroup struct{ container, id, image, name, namespace, pod string }

// labels puts extra, which ends in a comma, where "interface" sorts.
func (g cgroup) labels(extra string) string {
	return fmt.Sprintf("{container=%q,id=%q,image=%q,%sname=%q,namespace=%q,pod=%q}", g.container, g.id, g.image, extra, g.name, g.namespace, g.pod)
}

// child returns the cgroup of a pod's container or, given no name, of its sandbox.
func (g cgroup) child(container, image string) cgroup {
	g.name = fmt.Sprintf("%x", sha256.Sum256([]byte(g.id+container)))
	g.container, g.image, g.id = container, image, path.Join(g.id, g.name)
	return g
}

func podCgroup(object *corev1.Pod) cgroup {
	class := strings.ToLower(string(object.Status.QOSClass))
	if object.Status.QOSClass == corev1.PodQOSGuaranteed {
		class = ""
	}
	return cgroup{id: path.Join("/kubepods", class, "pod"+string(object.UID)), namespace: object.Namespace, pod: object.Name}
}

func (s *sample) cadvisor(flaw Flaw) reply {
	e := newExposition(flaw, s.node.at)
	e.addUse(cgroup{id: "/"}, s.node)
	e.addNetwork(cgroup{id: "/"}, s.node)
	for _, p := range s.pods {
		e.addPod(p)
	}
	return e.reply()
}

func (e *exposition) addPod(p podUsage) {
	pod := podCgroup(p.object)
	e.addUse(pod, p.usage)
	// The pod's own cgroup has a quota only if each of its containers does.
	if !slices.ContainsFunc(p.object.Spec.Containers, func(c corev1.Container) bool { return !p.hasQuota(c) }) {
		e.addQuota(pod, p.usage)
	}
	sandbox := pod.child("", image.Name)
	e.addUse(sandbox, p.usage)
	e.addNetwork(sandbox, p.usage)
	for _, c := range p.containers() {
		container := pod.child(c.Name, c.Image)
		e.addUse(container, p.usage)
		if p.hasQuota(c) {
			e.addQuota(container, p.usage)
		}
	}
}

// containers lists those that have a cgroup.
func (p podUsage) containers() []corev1.Container {
	statuses := slices.Concat(p.object.Status.InitContainerStatuses, p.object.Status.ContainerStatuses)
	return slices.DeleteFunc(slices.Concat(p.object.Spec.InitContainers, p.object.Spec.Containers), func(c corev1.Container) bool {
		return !slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == c.Name && s.State.Running != nil })
	})
}

func (e *exposition) addUse(g cgroup, u usage) {
	labels := g.labels("")
	e.add("gauge", "container_memory_working_set_bytes", labels, workingSet)
	e.add("counter", "container_pressure_cpu_waiting_seconds_total", labels, u.running*idleCPUWait)
	e.add("counter", "container_pressure_memory_waiting_seconds_total", labels, u.stalled)
	e.add("counter", "container_pressure_memory_stalled_seconds_total", labels, u.stalled)
}

func (e *exposition) addQuota(g cgroup, u usage) {
	labels := g.labels("")
	e.add("counter", "container_cpu_cfs_periods_total", labels, math.Floor(u.running*periodsPerSecond))
	e.add("counter", "container_cpu_cfs_throttled_periods_total", labels, math.Floor(u.throttled*periodsPerSecond))
	e.add("counter", "container_cpu_cfs_throttled_seconds_total", labels, u.throttled)
}

func (e *exposition) addNetwork(g cgroup, u usage) {
	labels := g.labels(`interface="eth0",`)
	e.add("counter", "container_network_transmit_packets_total", labels, u.packets())
	e.add("counter", "container_network_transmit_packets_dropped_total", labels, u.drops())
	e.add("counter", "container_network_transmit_errors_total", labels, 0)
}
