package simnode

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/lab/fault"
)

// minGrace is the least time that a kubelet gives a container to stop.
const minGrace = 2 * time.Second

// faultsOf gives the present faults of a container, by its name.
type faultsOf func(container string) fault.Faults

// pod is the state machine of one pod. It has no clock and does no I/O.
type pod struct {
	hostIP, ip string
	admitted   time.Time
	init, main []*container
	// sandbox says that the pod has its network. It is made one step after admission.
	sandbox     bool
	initialized bool
	// volume is the one that a failed mount names, if it has any, and unmounted says that the pod waits for it.
	volume    string
	unmounted bool
	// conditions are those last reported, which hold the transition times.
	conditions []corev1.PodCondition
}

func newPod(object *corev1.Pod, hostIP, ip string) *pod {
	p := &pod{hostIP: hostIP, ip: ip, initialized: len(object.Spec.InitContainers) == 0}
	if len(object.Spec.Volumes) > 0 {
		claim := slices.IndexFunc(object.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil })
		p.volume = object.Spec.Volumes[max(claim, 0)].Name
	}
	for i := range object.Spec.InitContainers {
		spec := &object.Spec.InitContainers[i]
		p.init = append(p.init, newContainer(object, spec, initPolicy(object, spec)))
	}
	for i := range object.Spec.Containers {
		p.main = append(p.main, newContainer(object, &object.Spec.Containers[i], object.Spec.RestartPolicy))
	}
	return p
}

// restartLate leaves each restart to the kubelet's rounds.
func (p *pod) restartLate() {
	for _, c := range slices.Concat(p.init, p.main) {
		c.rounds = roundsOf(c.pod + c.spec.Name)
	}
}

func newContainer(object *corev1.Pod, spec *corev1.Container, policy corev1.RestartPolicy) *container {
	c := &container{
		spec:   spec,
		policy: policy,
		grace:  minGrace,
		pod:    fmt.Sprintf("%s_%s(%s)", object.Name, object.Namespace, object.UID),
		state:  waiting("ContainerCreating", ""),
	}
	if grace := object.Spec.TerminationGracePeriodSeconds; grace != nil {
		c.grace = max(seconds(*grace), minGrace)
	}
	if len(object.Spec.InitContainers) > 0 {
		c.state = waiting("PodInitializing", "")
	}
	return c
}

func initPolicy(object *corev1.Pod, spec *corev1.Container) corev1.RestartPolicy {
	switch {
	case isSidecar(spec):
		return corev1.RestartPolicyAlways
	case object.Spec.RestartPolicy == corev1.RestartPolicyNever:
		return corev1.RestartPolicyNever
	default:
		return corev1.RestartPolicyOnFailure
	}
}

func isSidecar(spec *corev1.Container) bool {
	return spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// advance moves the pod on to now. Once deleted, it only winds down.
func (p *pod) advance(now time.Time, deleted bool, faults faultsOf) {
	p.unmounted = false
	switch {
	case p.admitted.IsZero():
		p.admitted = now
	case deleted || p.over():
		p.retire(now, faults)
	case !p.sandbox && p.volume != "" && faults(p.main[0].spec.Name).Node.MountsFail:
		p.unmounted = true
	default:
		p.sandbox = true
		p.advanceInit(now, faults)
		if p.initialized {
			for _, c := range p.main {
				c.advance(now, faults(c.spec.Name))
			}
		}
	}
}

// advanceInit runs the init containers in order. Sidecars that had their turn keep running.
func (p *pod) advanceInit(now time.Time, faults faultsOf) {
	blocked := false
	for _, c := range p.init {
		if !blocked || c.starts > 0 {
			c.advance(now, faults(c.spec.Name))
		}
		blocked = blocked || !c.letsNextStart()
	}
	p.initialized = p.initialized || !blocked
}

func (c *container) letsNextStart() bool {
	if isSidecar(c.spec) {
		return c.started()
	}
	return c.succeeded()
}

// retire stops the main containers, and then the sidecars.
func (p *pod) retire(now time.Time, faults faultsOf) {
	for _, group := range [][]*container{p.main, p.init} {
		for _, c := range group {
			c.retire(now, faults(c.spec.Name))
		}
		if !allDone(group) {
			return
		}
	}
	p.sandbox = false
}

// serving names the containers that served at the last step.
func (p *pod) serving() []string {
	return namesWhereNot(slices.Concat(p.init, p.main), (*container).idle)
}

// over reports whether the pod has run its course, sidecars apart.
func (p *pod) over() bool {
	return allDone(p.main) || slices.ContainsFunc(p.init, func(c *container) bool { return c.done && !c.succeeded() })
}

// stopped reports whether nothing runs or will run.
func (p *pod) stopped() bool { return allDone(p.main) && allDone(p.init) }

func allDone(containers []*container) bool {
	return !slices.ContainsFunc(containers, func(c *container) bool { return !c.done })
}
