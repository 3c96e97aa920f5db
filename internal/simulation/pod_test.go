package simulation

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pod is a pod of one container, and the kubelet that runs it.
type pod struct {
	corev1.Pod
	app *app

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

func (p *pod) serves() bool { return p.serving }

// readyFor is by the model's own account, and owes nothing to Suture's timers.
func (p *pod) readyFor() time.Duration {
	if !p.ready() {
		return 0
	}
	return time.Since(p.Status.Conditions[0].LastTransitionTime.Time)
}

// step does what a kubelet would do this second.
func (p *pod) step() {
	c := p.container()
	if c.State.Running == nil {
		if !time.Now().Before(p.retryAt) {
			p.start()
		}
		return
	}
	age := time.Since(c.State.Running.StartedAt.Time)
	warm, lacking := age >= p.app.warmUp, p.app.lacking()
	if p.crashing || p.app.broken[p.revision()] || (p.app.lifetime > 0 && age >= p.app.lifetime) || (warm && lacking && !p.app.goesStale) {
		p.exit(age)
		return
	}
	p.wedged = p.wedged || (p.serving && lacking)
	p.serving = warm && !p.wedged && !lacking
	p.setReady(p.serving || p.app.unprobed)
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
	if ready == p.ready() {
		return
	}
	status := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[ready]
	p.Status.Conditions[0] = corev1.PodCondition{Type: corev1.PodReady, Status: status, LastTransitionTime: metav1.Now()}
	p.container().Ready, p.changed, p.faltered = ready, true, p.faltered || !ready
}
