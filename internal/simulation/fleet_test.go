package simulation

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const (
	healWorkloads = "workloads: {mode: Enforce, namespaceSelector: {}}\n"
	healNodes     = healWorkloads + "nodes: {mode: Enforce, rackLabel: " + rackLabel + "}\n"
)

// fleet builds nodes in racks of six, heals them, and lets apps run on them until they are steady.
func (w *world) fleet(nodes, apps, replicas int, adjust ...func(*app)) []*app {
	w.policy(healNodes)
	w.build(nodes, 6)
	return w.fill(apps, replicas, adjust...)
}

func (w *world) fill(apps, replicas int, adjust ...func(*app)) (filled []*app) {
	for range apps {
		a := w.deploy("shop", fmt.Sprint("app", len(w.apps)), replicas)
		for _, change := range adjust {
			change(a)
		}
		filled = append(filled, a)
	}
	w.pass(70 * time.Second)
	return filled
}

func on(nodes ...*node) func(*app) { return func(a *app) { a.prefers = nodes } }

func withClaim(a *app) {
	a.template = func(p *corev1.Pod) {
		p.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	}
}

// agent deploys one pod on each node, under another kind of controller.
func (w *world) agent(kind model.Kind, name string) *app {
	a := w.deploy("shop", name, len(w.nodes))
	a.Kind = kind
	return a
}

func (w *world) taintedNodes() (names []string) {
	for _, n := range w.nodes {
		if n.tainted() {
			names = append(names, n.Name)
		}
	}
	return names
}

// expectTainted checks which nodes are tainted now.
func (w *world) expectTainted(nodes ...*node) {
	w.t.Helper()
	var names []string
	for _, n := range nodes {
		names = append(names, n.Name)
	}
	if !slices.Equal(w.taintedNodes(), names) {
		w.t.Fatalf("the tainted nodes are %v, and should be %v", w.taintedNodes(), names)
	}
}

// expectNoBlame checks that no node or rack has ever been blamed.
func (w *world) expectNoBlame() {
	w.t.Helper()
	for subject := range w.records {
		if slices.ContainsFunc(w.recordOf(subject).Journal, func(e model.Entry) bool { return e.Reason == model.ReasonBlamed }) {
			w.t.Fatalf("%s was blamed", subject)
		}
	}
}

func (w *world) expectStanding(subject model.Subject, phase v1alpha1.Phase, reason model.Reason) {
	w.t.Helper()
	if status := w.recordOf(subject).Status; status.Phase != phase || status.Reason != string(reason) {
		w.t.Fatalf("%s is %s (%s), and should be %s (%s): %s", subject, status.Phase, status.Reason, phase, reason, status.Message)
	}
}

func (w *world) untilTainted(n *node, tainted bool) time.Duration {
	w.t.Helper()
	return w.passUntil(fmt.Sprint("the taint of ", n.Name, " to be ", tainted), func() bool { return n.tainted() == tainted })
}

// flag builds three nodes, and has the first tainted for a condition.
func (w *world) flag() *node {
	w.fleet(3, 0, 0)
	w.nodes[0].deadlock(true)
	w.untilTainted(w.nodes[0], true)
	return w.nodes[0]
}

func (w *world) expectQuiet() {
	w.t.Helper()
	w.pass(90 * time.Second)
	last := w.lastWrite
	if w.pass(2 * time.Minute); w.lastWrite != last {
		w.t.Fatal("Suture goes on writing")
	}
}

func (w *world) lastEntry(subject model.Subject, step model.Step) (last model.Entry) {
	for _, e := range w.recordOf(subject).Journal {
		if e.Action == step {
			last = e
		}
	}
	return last
}
