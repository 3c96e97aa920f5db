//go:build e2e && linux

package ring_test

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

const (
	webReplicas = 4
	// steady is how long a story lets its pods be Ready: steadyAfter, and a margin for a slow watch.
	steady = 6 * time.Second
)

// reserve has the Deployment for the next story that runs alone, which turns steady while the story before it plays.
var reserve struct {
	web      story.App
	launched int
}

// takeWeb moves a story that runs alone into a namespace that has the steady Deployment web.
func (p play) takeWeb() (story.App, []*corev1.Pod) {
	p.T.Helper()
	if reserve.launched == 0 {
		p.reserveWeb()
	}
	web := reserve.web
	p.reserveWeb()
	p.Namespace = web.Namespace
	p.clearAway(web)
	return web, p.awaitSteady(web)
}

func (p play) reserveWeb() {
	p.T.Helper()
	reserve.launched++
	reserve.web = app.Deployment(p.Cluster, fmt.Sprintf("reserve-%02d", reserve.launched), "web", webReplicas)
	onUnjudgedNodes(reserve.web)
	reserve.web.Spread(&reserve.web.Object.Spec.Template.Spec) // wedged pods that shared a node would defer each other's repair
	p.Must(reserve.web.Create(p.Context()))
}

// launch creates a Deployment for the length of the story, on nodes that Suture does not judge.
func (p play) launch(name string, replicas int32, adjust ...story.Adjust) story.App {
	p.T.Helper()
	a := p.Deployment(name, replicas)
	for _, change := range append(adjust, onUnjudgedNodes) {
		change(a)
	}
	p.Must(a.Create(p.Context()))
	p.clearAway(a)
	return a
}

func onUnjudgedNodes(a story.App) {
	a.Object.Spec.Template.Spec.NodeSelector = map[string]string{cluster.RackLabel: "rack-1"}
}

// clearAway keeps a workload's troubles out of later stories.
func (p play) clearAway(a story.App) {
	p.T.Cleanup(func() { p.Must(p.Client().Delete(p.Context(), a.Object)) })
}

func (p play) awaitSteady(a story.App) []*corev1.Pod {
	p.T.Helper()
	pods := p.Ready(a, int(*a.Object.Spec.Replicas), 0)
	for _, pod := range pods {
		time.Sleep(time.Until(readySince(pod).Add(steady)))
	}
	return pods
}

// readySince is rounded down to the second.
func readySince(pod *corev1.Pod) time.Time {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.LastTransitionTime.Time
		}
	}
	return time.Time{}
}
