package simulation

import (
	"math/rand/v2"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// faults are what may happen to an app, people included.
var faults = []struct {
	name   string
	strike func(*world, *app, *rand.Rand)
}{
	{"a pod wedges", func(_ *world, a *app, dice *rand.Rand) { pick(dice, a.pods).wedged = true }},
	{"a pod crash-loops", func(_ *world, a *app, dice *rand.Rand) { pick(dice, a.pods).crashing = true }},
	{"a pod recovers", func(_ *world, a *app, dice *rand.Rand) { pick(dice, a.pods).wedged = false }},
	{"every pod wedges", func(_ *world, a *app, _ *rand.Rand) { a.wedgeAll() }},
	{"pods die young", func(_ *world, a *app, dice *rand.Rand) { a.lifetime = seconds(dice, 1, 50) }},
	{"pods live again", func(_ *world, a *app, _ *rand.Rand) { a.lifetime = 0 }},
	{"a release", func(w *world, a *app, dice *rand.Rand) { w.release(a, dice.IntN(2) == 0) }},
	{"it is scaled", func(_ *world, a *app, dice *rand.Rand) { a.replicas = 1 + dice.IntN(8) }},
	{"a person deletes a pod", func(w *world, a *app, dice *rand.Rand) { w.remove(pick(dice, a.pods)) }},
	{"the database goes down or comes back", func(w *world, _ *app, _ *rand.Rand) { w.apps[0].replicas = 1 - w.apps[0].replicas }},
	{"the outside database goes down or comes back", func(w *world, _ *app, _ *rand.Rand) { w.outside.down = !w.outside.down }},
	{"a person overrides", func(w *world, a *app, _ *rand.Rand) { w.override(a.Subject) }},
	{"a person pauses or resumes", func(w *world, _ *app, dice *rand.Rand) { w.pause(dice.IntN(3) == 0) }},
	{"Suture is killed", func(w *world, _ *app, _ *rand.Rand) { w.killSuture(w.downtime()) }},
	{"etcd stops", func(w *world, _ *app, dice *rand.Rand) { w.stopEtcd(seconds(dice, 5, 60)) }},
}

// nodeFaults are what may happen to a node. Most are mended when they strike again.
var nodeFaults = []struct {
	name   string
	strike func(*world, *node)
}{
	{"its pods lose the network", func(_ *world, n *node) { n.offline = !n.offline }},
	{"its pods crash", func(_ *world, n *node) { n.crashing = !n.crashing }},
	{"it is unplugged", func(_ *world, n *node) { n.unplugged = !n.unplugged }},
	{"its kubelet is firewalled", func(_ *world, n *node) { n.firewalled = !n.firewalled }},
	{"its kubelet stops", func(_ *world, n *node) { n.restarting = !n.restarting }},
	{"it runs short of inodes", func(_ *world, n *node) { n.readings[model.InodeExhaustion] = 0.93 - n.readings[model.InodeExhaustion] }},
	{"a detector flags it", func(_ *world, n *node) { n.deadlock(true) }},
	{"a person cordons it", func(_ *world, n *node) { n.Spec.Unschedulable, n.changed = !n.Spec.Unschedulable, true }},
	{"a person removes the taint", func(_ *world, n *node) { n.untaint() }},
	{"a person overrides", func(w *world, n *node) { w.override(n.subject()) }},
	{"its rack goes dark", func(w *world, n *node) {
		for _, mate := range w.nodes {
			mate.unplugged = mate.unplugged || mate.Labels[rackLabel] == n.Labels[rackLabel]
		}
	}},
}

func (n *node) mend() {
	n.offline, n.crashing, n.unplugged, n.firewalled, n.restarting, n.Spec.Unschedulable = false, false, false, false, false, false
	n.deadlock(false)
	clear(n.readings)
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }

func seconds(dice *rand.Rand, least, most int) time.Duration {
	return time.Duration(least+dice.IntN(most-least+1)) * time.Second
}

func (a *app) wedgeAll() {
	for _, p := range a.pods {
		p.wedged = true
	}
}

func (w *world) release(a *app, broken bool) {
	a.generation++
	a.rolledOut, a.broken[a.revision()] = false, broken
	delete(w.latched, a.Subject)
}

func (w *world) override(subject model.Subject) {
	if w.records[subject] != nil {
		delete(w.latched, subject)
		w.edit(subject, func(h client.Object) { h.GetAnnotations()[v1alpha1.OverrideAnnotation] = "true" })
	}
}

func (w *world) pause(paused bool) {
	d := translate.Pause(&v1alpha1.Pause{})
	d.Subject = model.Subject{Kind: model.KindPause, Name: "cluster"}
	if paused {
		w.direct("pause", d)
		return
	}
	delete(w.directives, "pause")
	w.send(topology.DirectiveGone{Subject: d.Subject})
}

// stopEtcd stills the control plane for a while. Suture finds that out from a call that hangs, and its end from dry runs.
func (w *world) stopEtcd(d time.Duration) {
	w.etcdStopped = true
	for end := time.Now().Add(d); time.Now().Before(end); w.pass(time.Second) {
		w.send(topology.APIStrained{Words: "its calls hang"})
	}
	w.etcdStopped = false
	for range policy.DryRunsToRecover {
		w.pass(time.Second)
		w.send(topology.DryRunPassed{})
	}
}

// slowEtcd lets time go by in which writes land, and Suture is read-only.
func (w *world) slowEtcd(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); w.pass(5 * time.Second) {
		w.send(topology.EtcdMeasured{P99: model.Known(2, time.Now(), "etcd")})
	}
}

func (w *world) paused() bool {
	_, paused := w.directives["pause"]
	return paused
}
