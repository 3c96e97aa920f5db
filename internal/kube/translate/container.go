package translate

import (
	"hash/crc32"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/model"
)

func statusOf(statuses []corev1.ContainerStatus, name string) corev1.ContainerStatus {
	for _, s := range statuses {
		if s.Name == name {
			return s
		}
	}
	return corev1.ContainerStatus{}
}

func container(p *corev1.Pod, pod *model.Pod, spec corev1.Container, status corev1.ContainerStatus, init bool) model.Container {
	c := model.Container{Name: spec.Name, Init: init, Ready: status.Ready, Running: status.State.Running != nil, Allowance: allowance(spec)}
	c.Image, c.Ports, c.BackOff = crc32.ChecksumIEEE([]byte(spec.Image)), ports(spec), backOff(status.State.Waiting)
	if w := status.State.Waiting; w != nil && !slices.Contains([]string{"ContainerCreating", "PodInitializing", "CrashLoopBackOff"}, w.Reason) {
		c.Waiting = words(w.Reason, w.Message)
	}
	// A loop is told from the exits and not from the reason CrashLoopBackOff, which may show late or never.
	exit, exitRun := status.State.Terminated, status.RestartCount+1
	if exit == nil {
		exit = status.LastTerminationState.Terminated
		if c.Running {
			exitRun--
		}
	}
	if c.Running || exit != nil {
		c.Run = status.RestartCount + 1
	}
	mayFinish := init || (p.Spec.RestartPolicy != corev1.RestartPolicyAlways && !sidecar(spec))
	if exit != nil && (exit.ExitCode != 0 || !mayFinish) {
		c.LastExit = failingExit(exit, exitRun, pod.Created)
	}
	if exit != nil {
		c.Timers.Started = exit.StartedAt.UTC()
	}
	if c.Running {
		c.Timers.Started = status.State.Running.StartedAt.UTC()
		c.Timers.BeenReady = c.Ready || (pod.Timers.BeenReady && pod.Timers.Since.Sub(c.Timers.Started) > time.Second)
	}
	switch { // no status says when a container turned Ready, so it is taken to have done so as late as it could
	case c.Ready && c.Running:
		c.Timers.Since = c.Timers.Started.Add(c.Allowance)
	case c.Ready && exit != nil:
		c.Timers.Since = exit.FinishedAt.UTC()
	}
	return c
}

func failingExit(t *corev1.ContainerStateTerminated, run int32, created time.Time) *model.Exit {
	exit := &model.Exit{Run: run, Code: t.ExitCode, Reason: model.Line(t.Reason), Started: t.StartedAt.UTC(), Finished: t.FinishedAt.UTC()}
	if exit.Finished.Before(created) {
		exit.Finished = created
	}
	if exit.Started.Before(created) { // one that could not start has the start of 1970
		exit.Started = exit.Finished
	}
	// Any other message is the container's own, or the end of its log, and may hold a secret.
	if t.Reason == "StartError" || t.Reason == "ContainerCannotRun" {
		exit.Reason, exit.NeverStarted = words(t.Reason, t.Message), true
	}
	return exit
}

// backOff reads "back-off 1m20s restarting failed container=...". It is zero for any other words.
func backOff(w *corev1.ContainerStateWaiting) time.Duration {
	if w == nil {
		return 0
	}
	length, _, _ := strings.Cut(strings.TrimPrefix(w.Message, "back-off "), " ")
	wait, _ := time.ParseDuration(length)
	return wait
}

func ports(c corev1.Container) []model.Port {
	var all []model.Port
	for _, p := range c.Ports {
		all = append(all, model.Port{Name: p.Name, Number: p.ContainerPort})
	}
	for _, probe := range []*corev1.Probe{c.ReadinessProbe, c.LivenessProbe, c.StartupProbe} {
		number := probedPort(probe)
		if number != 0 && !slices.ContainsFunc(all, func(p model.Port) bool { return p.Number == number }) {
			all = append(all, model.Port{Number: number, Probed: true})
		}
	}
	return all
}

func probedPort(p *corev1.Probe) int32 {
	switch {
	case p == nil:
	case p.HTTPGet != nil:
		return p.HTTPGet.Port.IntVal
	case p.TCPSocket != nil:
		return p.TCPSocket.Port.IntVal
	case p.GRPC != nil:
		return p.GRPC.Port
	}
	return 0
}

// allowance is the longest that a container's probes let it take to turn Ready.
func allowance(c corev1.Container) time.Duration {
	var seconds int64
	if p := c.StartupProbe; p != nil {
		seconds += int64(p.InitialDelaySeconds) + int64(p.FailureThreshold)*int64(p.PeriodSeconds)
	}
	if p := c.ReadinessProbe; p != nil {
		seconds += int64(p.InitialDelaySeconds)
	}
	const year = 365 * 24 * 60 * 60 // as good as for ever, and far from overflow
	return time.Duration(min(seconds, year)) * time.Second
}
