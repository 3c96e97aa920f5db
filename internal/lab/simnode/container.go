package simnode

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/lab/fault"
	"suture.dev/suture/internal/lab/image"
)

const (
	// relist is how long a kubelet takes to notice a change in a container.
	relist = time.Second
	// resync is how long it leaves a failing pod alone when nothing changes.
	resync = 10 * time.Second

	exitStartError = 128
	exitKilled     = 137
)

// container is the state machine of one container.
type container struct {
	spec   *corev1.Container
	policy corev1.RestartPolicy
	// grace is how long a program that ignores SIGTERM has left.
	grace time.Duration
	// pod identifies the pod in messages, as name_namespace(uid).
	pod string

	state, lastState corev1.ContainerState
	starts           int32
	// done says that it will never start again.
	done bool

	// While it runs:
	run                          *run
	startup, liveness, readiness prober
	termAt                       time.Time

	// After a failure:
	backOff backOff
	retryAt time.Time
	// backOffState takes the failure's place in the status at showAt, unless the retry comes first.
	showAt       time.Time
	backOffState corev1.ContainerState
	// rounds, if set, makes restarts late.
	rounds *rounds
}

// advance takes at most one visible step, so that every state is reported.
func (c *container) advance(now time.Time, faults fault.Faults) {
	switch {
	case c.done:
	case c.run != nil:
		c.supervise(now, faults)
	case !now.Before(c.retryAt):
		c.start(now, faults)
	case !now.Before(c.showAt):
		c.enter(c.backOffState)
	}
}

// enter changes state. An exit moves to lastState when something else takes its place.
func (c *container) enter(state corev1.ContainerState) {
	if c.state.Terminated != nil {
		c.lastState = c.state
	}
	c.state = state
}

func (c *container) start(now time.Time, faults fault.Faults) {
	if c.spec.Image != image.Name {
		c.failToPull(now, "the lab has only "+image.Name)
		return
	}
	// A container that has run has its image on the node.
	if faults.Node.PullsFail && c.starts == 0 {
		c.failToPull(now, "failed to resolve reference: failed to do request: dial tcp: i/o timeout")
		return
	}
	c.starts++
	p := programOf(c.spec)
	if p.missing != "" {
		c.failToStart(now, p.missing)
		return
	}
	c.run = &run{program: p, began: now, servesAt: now.Add(faults.Delay)}
	c.termAt = time.Time{}
	c.startup = newProber(c.spec.StartupProbe, now)
	c.liveness = newProber(c.spec.LivenessProbe, now)
	c.readiness = newProber(c.spec.ReadinessProbe, now)
	c.enter(corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: stamp(now)}})
}

func (c *container) supervise(now time.Time, faults fault.Faults) {
	if code, ended := c.exit(now, faults); ended {
		c.finish(now, code)
		return
	}
	c.run.work(now, faults)
	if c.startup.verdict == undecided {
		c.startup.poll(now, c.run.answers)
	}
	if c.started() {
		c.liveness.poll(now, c.run.answers)
		c.readiness.poll(now, c.run.answers)
	}
	if c.startup.verdict == failing || c.liveness.verdict == failing {
		c.terminate(now)
	}
}

func (c *container) exit(now time.Time, faults fault.Faults) (code int32, ended bool) {
	if code, ended := c.run.exit(now, faults); ended || c.termAt.IsZero() {
		return code, ended
	}
	if c.run.application {
		return 0, true
	}
	// Process 1 of a container ignores a SIGTERM that it does not handle.
	return exitKilled, now.Sub(c.termAt) >= c.grace
}

// terminate sends SIGTERM, once.
func (c *container) terminate(now time.Time) {
	if c.termAt.IsZero() {
		c.termAt = now
	}
}

// retire winds the container down for good.
func (c *container) retire(now time.Time, faults fault.Faults) {
	c.policy = corev1.RestartPolicyNever
	if c.run != nil {
		c.supervise(now, faults)
		c.terminate(now)
		return
	}
	c.done = true
	if c.state.Waiting != nil && c.lastState.Terminated != nil {
		c.state, c.lastState = c.lastState, corev1.ContainerState{}
	}
}

func (c *container) finish(now time.Time, code int32) {
	exit := &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Error", StartedAt: stamp(c.run.began), FinishedAt: stamp(now)}
	if code == 0 {
		exit.Reason = "Completed"
	}
	ran := now.Sub(c.run.began)
	c.run = nil
	c.record(now, ran, exit)
}

// record notes an exit, and plans the restart if one is due.
func (c *container) record(now time.Time, ran time.Duration, exit *corev1.ContainerStateTerminated) {
	exit.ContainerID = c.id()
	c.enter(corev1.ContainerState{Terminated: exit})
	if c.policy == corev1.RestartPolicyNever || c.policy == corev1.RestartPolicyOnFailure && exit.ExitCode == 0 {
		c.done = true
		return
	}
	if ran > backOffReset {
		c.backOff = 0
	}
	wait := c.backOff.take()
	c.retryAt, c.showAt = now.Add(max(wait, relist)), now.Add(resync)
	if c.rounds != nil && wait > 0 {
		first, last := c.rounds.through(wait)
		c.showAt, c.retryAt = now.Add(first), now.Add(last)
	}
	// Kubelets are seen to show the back-off early for a probed container that dies at once.
	if c.spec.ReadinessProbe != nil && ran < relist {
		c.showAt = now.Add(relist)
	}
	c.backOffState = waiting("CrashLoopBackOff",
		fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", wait, c.spec.Name, c.pod))
}

func (c *container) failToStart(now time.Time, command string) {
	message := fmt.Sprintf("failed to create containerd task: unable to start container process: "+
		"exec: %q: executable file not found in $PATH", command)
	c.record(now, 0, &corev1.ContainerStateTerminated{
		ExitCode: exitStartError, Reason: "StartError", Message: message,
		StartedAt: metav1.Unix(0, 0), FinishedAt: stamp(now),
	})
	if !c.done {
		c.enter(waiting("RunContainerError", message))
	}
}

func (c *container) failToPull(now time.Time, why string) {
	c.enter(waiting("ErrImagePull", fmt.Sprintf("failed to pull and unpack image %q: %s", c.spec.Image, why)))
	// Unlike a restart, a pull waits after its first failure too.
	c.backOff = max(c.backOff, backOff(firstBackOff))
	c.retryAt, c.showAt = now.Add(c.backOff.take()), now.Add(resync)
	c.backOffState = waiting("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q", c.spec.Image))
}

func (c *container) started() bool { return c.run != nil && c.startup.verdict == passing }

func (c *container) ready() bool { return c.started() && c.readiness.verdict == passing }

func (c *container) idle() bool { return c.run == nil || !c.run.serving || !c.termAt.IsZero() }

func (c *container) succeeded() bool {
	return c.done && c.state.Terminated != nil && c.state.Terminated.ExitCode == 0
}

func (c *container) id() string { return fmt.Sprintf("simulated://%s-%d", c.spec.Name, c.starts) }

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

// stamp rounds a time as the API does, so that a status compares equal to its stored copy.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t).Rfc3339Copy() }
