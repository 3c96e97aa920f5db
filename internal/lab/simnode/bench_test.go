package simnode

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/lab/fault"
	"suture.dev/suture/internal/lab/image"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// bench steps a pod through made-up time, a second at a step.
type bench struct {
	object  *corev1.Pod
	machine *pod
	now     time.Time
	faults  fault.Faults
	// healthy names a container that the faults spare.
	healthy string
	deleted bool
	last    string
}

func newBench(policy corev1.RestartPolicy, main corev1.Container, init ...corev1.Container) *bench {
	object := &corev1.Pod{Spec: corev1.PodSpec{RestartPolicy: policy, InitContainers: init, Containers: []corev1.Container{main}}}
	return &bench{object: object, machine: newPod(object, "127.0.0.1", "198.18.0.1"), now: epoch}
}

func (b *bench) faultsOf(container string) fault.Faults {
	if b.healthy != "" && container == b.healthy {
		return fault.Faults{}
	}
	return b.faults
}

// run returns each change of status in so many seconds, with the second at which it came.
func (b *bench) run(seconds int) []string {
	var changes []string
	for range seconds {
		b.machine.advance(b.now, b.deleted, b.faultsOf)
		b.object.Status = b.machine.status(b.now, b.object)
		if state := summary(b.object.Status); state != b.last {
			changes, b.last = append(changes, fmt.Sprintf("%.0f %s", b.now.Sub(epoch).Seconds(), state)), state
		}
		b.now = b.now.Add(time.Second)
	}
	return changes
}

func summary(status corev1.PodStatus) string {
	words := []string{string(status.Phase)}
	for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		state := "running"
		if c.State.Waiting != nil {
			state = c.State.Waiting.Reason
		} else if c.State.Terminated != nil {
			state = c.State.Terminated.Reason
		}
		words = append(words, fmt.Sprintf("%s/%d", state, c.RestartCount))
	}
	if findCondition(status.Conditions, corev1.PodReady).Status == corev1.ConditionTrue {
		words = append(words, "Ready")
	}
	return strings.Join(words, " ")
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n  %s\nwant:\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func command(argv ...string) corev1.Container {
	return corev1.Container{Image: image.Name, Command: argv}
}

func httpProbe(failures int32) *corev1.Probe {
	return &corev1.Probe{PeriodSeconds: 1, SuccessThreshold: 1, FailureThreshold: failures}
}

func application() corev1.Container {
	c := command(image.Serve)
	c.ReadinessProbe = httpProbe(1)
	return c
}

func sidecar(argv ...string) corev1.Container {
	c := command(argv...)
	c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	return c
}
