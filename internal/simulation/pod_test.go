package simulation

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/kube/obstacle"
)

// pod is a pod of one container, and the kubelet that runs it.
type pod struct {
	corev1.Pod
	app *app
	// node is nil in a world that has none.
	node *node
	// mountFailures counts the times that its volume has failed.
	mountFailures int32

	wedged, crashing bool
	// serving is true while it does its work, which no status tells.
	serving bool
	// faltered is true once it has exited, or lost its readiness.
	faltered bool
	// retryAt is when the kubelet starts the container, while it does not run.
	retryAt time.Time
	backOff time.Duration
	changed bool
}

func (p *pod) container() *corev1.ContainerStatus { return &p.Status.ContainerStatuses[0] }
func (p *pod) revision() string                   { return p.OwnerReferences[0].Name }
func (p *pod) ready() bool                        { return p.container().Ready }

func (p *pod) serves() bool { return p.serving && (p.node == nil || !p.node.unplugged) }

// running is true while a kubelet looks after it.
func (p *pod) running() bool {
	return p.Spec.NodeName != "" && (p.node == nil || !p.node.unplugged && !p.node.restarting)
}

// readyFor is by the model's own account, and owes nothing to Suture's timers.
func (p *pod) readyFor() time.Duration {
	if !p.ready() {
		return 0
	}
	return time.Since(p.Status.Conditions[0].LastTransitionTime.Time)
}

// step does what a kubelet would do this second.
func (p *pod) step() {
	c, n := p.container(), cmp.Or(p.node, &node{})
	if c.State.Running == nil {
		if !time.Now().Before(p.retryAt) && !p.heldUp(n) {
			p.start()
		}
		return
	}
	age := time.Since(c.State.Running.StartedAt.Time)
	warm, lacking := age >= p.app.warmUp, p.app.lacking()
	if p.crashing || n.crashing || p.app.broken[p.revision()] || (p.app.lifetime > 0 && age >= p.app.lifetime) || (warm && lacking && !p.app.goesStale) {
		p.exit(age)
		return
	}
	p.wedged = p.wedged || (p.serving && lacking)
	p.serving = warm && !p.wedged && !lacking && !n.offline
	p.setReady(p.serving || p.app.unprobed)
}

// heldUp is true of a new pod that its node cannot start.
func (p *pod) heldUp(n *node) bool {
	if c := p.container(); n.noPulls && c.State == (corev1.ContainerState{}) {
		c.State.Waiting, p.changed = &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: "dial tcp: i/o timeout"}, true
	}
	return p.Status.Phase == corev1.PodPending && (n.noPulls || (n.noMounts && len(p.Spec.Volumes) > 0))
}

// warn sends the Event that a kubelet would, now and then, of a volume that does not mount.
func (w *world) warn(p *pod) {
	if p.node == nil || !p.node.noMounts || !p.heldUp(p.node) || time.Now().Second()%20 != 0 {
		return
	}
	p.mountFailures++
	w.send(obstacle.OfEvent(&corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: p.Namespace, UID: p.UID},
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: p.Namespace, Name: p.Name, UID: p.UID},
		Type:           corev1.EventTypeWarning, Reason: "FailedMount", Count: p.mountFailures, FirstTimestamp: p.CreationTimestamp, LastTimestamp: metav1.Now(),
		Message: `MountVolume.MountDevice failed for volume "data" : rpc error: code = DeadlineExceeded desc = context deadline exceeded`,
	}))
}

func (p *pod) start() {
	c := p.container()
	if c.State.Terminated != nil {
		c.RestartCount++
		c.LastTerminationState = c.State
	}
	c.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
	p.Status.Phase, p.changed = corev1.PodRunning, true
	p.setReady(p.app.unprobed)
}

// exit leaves the container terminated through its whole back-off, as kubelets from 1.35 may: it never shows CrashLoopBackOff.
func (p *pod) exit(age time.Duration) {
	c := p.container()
	c.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: 1, Reason: "Error", StartedAt: c.State.Running.StartedAt, FinishedAt: metav1.Now(),
	}}
	if age > 10*time.Minute {
		p.backOff = 0
	}
	if p.retryAt = time.Now().Add(p.backOff); p.backOff > 0 {
		p.retryAt = p.retryAt.Add(p.app.lateness)
	}
	p.backOff = min(max(2*p.backOff, 10*time.Second), 5*time.Minute)
	p.setReady(false)
	p.changed, p.faltered, p.serving = true, true, false
}

func (p *pod) setReady(ready bool) {
	status := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[ready]
	if ready == p.ready() && status == p.Status.Conditions[0].Status {
		return
	}
	p.Status.Conditions[0] = corev1.PodCondition{Type: corev1.PodReady, Status: status, LastTransitionTime: metav1.Now()}
	p.container().Ready, p.changed, p.faltered = ready, true, p.faltered || !ready
}
