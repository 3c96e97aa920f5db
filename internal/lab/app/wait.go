package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const pollInterval = 200 * time.Millisecond

// Pods lists the workload's pods in order of name, without those that are being deleted.
func (w *Workload) Pods(ctx context.Context) ([]*corev1.Pod, error) {
	var list corev1.PodList
	if err := w.cluster.Client().List(ctx, &list, client.InNamespace(w.Namespace), client.MatchingLabels(w.labels())); err != nil {
		return nil, fmt.Errorf("listing the pods of %s: %w", w, err)
	}
	var pods []*corev1.Pod
	for i := range list.Items {
		if list.Items[i].DeletionTimestamp == nil {
			pods = append(pods, &list.Items[i])
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return pods, nil
}

// Await waits until the workload's pods satisfy met, and returns them. If ctx ends first, the
// error says what was awaited and what was last seen.
func (w *Workload) Await(ctx context.Context, what string, met func([]*corev1.Pod) bool) ([]*corev1.Pod, error) {
	var pods []*corev1.Pod
	seen := "nothing"
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		var err error
		if pods, err = w.Pods(ctx); err == nil {
			seen = describe(pods)
		} else if ctx.Err() == nil {
			seen = err.Error()
		}
		return err == nil && met(pods), nil
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for %s of %s: %w; last saw %s", what, w, err, seen)
	}
	return pods, nil
}

// AwaitReady waits until exactly n of the workload's pods are Ready, and returns those.
func (w *Workload) AwaitReady(ctx context.Context, n int) ([]*corev1.Pod, error) {
	pods, err := w.Await(ctx, fmt.Sprintf("%d Ready pods", n), func(pods []*corev1.Pod) bool { return len(onlyReady(pods)) == n })
	return onlyReady(pods), err
}

// AwaitReadyOff waits until n of the workload's pods are Ready on nodes other than those named.
func (w *Workload) AwaitReadyOff(ctx context.Context, n int, nodes ...string) error {
	_, err := w.Await(ctx, fmt.Sprintf("%d Ready pods off %v", n, nodes), func(pods []*corev1.Pod) bool {
		return len(slices.DeleteFunc(onlyReady(pods), func(pod *corev1.Pod) bool { return slices.Contains(nodes, pod.Spec.NodeName) })) >= n
	})
	return err
}

// Ready reports whether a pod's Ready condition is true.
func Ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func onlyReady(pods []*corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !Ready(pod) })
}

func describe(pods []*corev1.Pod) string {
	var lines []string
	for _, pod := range pods {
		line := fmt.Sprintf("%s %s ready=%t", pod.Name, pod.Status.Phase, Ready(pod))
		for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if c.State.Waiting != nil {
				line += fmt.Sprintf(" %s:%s", c.Name, c.State.Waiting.Reason)
			}
		}
		lines = append(lines, line)
	}
	return "[" + strings.Join(lines, ", ") + "]"
}
