//go:build e2e

package lab_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/app"
)

// settled is how long a state must last to count. Whether a kubelet reports a briefer one, such
// as the instant in which a crashing container runs, is a matter of chance.
const settled = 4 * time.Second

// tracer follows the one pod of a workload.
type tracer struct {
	*app.Workload
	ctx    context.Context
	client client.Client
	t      *testing.T

	pod    *corev1.Pod
	state  string
	since  time.Time
	states []string
}

// until records settled states up to one that contains all the fragments.
func (tr *tracer) until(fragments ...string) {
	tr.t.Helper()
	_, err := tr.Await(tr.ctx, fmt.Sprintf("a state with %q", fragments), func(pods []*corev1.Pod) bool {
		if len(pods) != 1 {
			return false
		}
		tr.observe(pods[0])
		return time.Since(tr.since) >= settled &&
			!slices.ContainsFunc(fragments, func(f string) bool { return !strings.Contains(tr.state, f) })
	})
	must(tr.t, err)
}

func (tr *tracer) observe(pod *corev1.Pod) {
	tr.pod = pod
	state := describe(pod)
	if state != tr.state {
		tr.state, tr.since = state, time.Now()
	}
	// How long a pod waits for its sandbox depends only on how busy the machine is.
	if pod.Status.PodIP != "" && time.Since(tr.since) >= settled {
		tr.states = slices.Compact(append(tr.states, tr.state))
	}
}

func describe(pod *corev1.Pod) string {
	words := []string{string(pod.Status.Phase)}
	for _, c := range pod.Status.Conditions {
		if c.Status != corev1.ConditionTrue {
			words = append(words, fmt.Sprintf("!%s(%s)", c.Type, c.Reason))
		}
	}
	slices.Sort(words[1:])
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		// Whether a kubelet shows a failing exit or the back-off that follows it is a race of its own.
		if state := describeState(c.State); state == "CrashLoopBackOff" || (c.State.Terminated != nil && c.State.Terminated.ExitCode != 0) {
			words = append(words, fmt.Sprintf("[%s:down restarts=%d]", c.Name, c.RestartCount))
			continue
		}
		words = append(words, fmt.Sprintf("[%s:%s last=%s restarts=%d started=%t ready=%t]", c.Name,
			describeState(c.State), describeState(c.LastTerminationState), c.RestartCount, c.Started != nil && *c.Started, c.Ready))
	}
	return strings.Join(words, " ")
}

func describeState(state corev1.ContainerState) string {
	switch {
	case state.Running != nil:
		return "running"
	case state.Waiting != nil:
		return state.Waiting.Reason
	case state.Terminated != nil:
		return fmt.Sprintf("%s/%d", state.Terminated.Reason, state.Terminated.ExitCode)
	default:
		return "none"
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
