package simulation

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// rollout is what a workload's controller keeps.
type rollout struct {
	generation int64
	rolledOut  bool
	// sets are its revisions, the latest last.
	sets []*replicaSet
	// progressed is when the latest last gained a Ready pod, and best how many it then had.
	progressed time.Time
	best       int
}

type replicaSet struct {
	name     string
	number   int64
	replicas int
}

func (s *replicaSet) owns(p *pod) bool { return p.set == s }

func (a *app) latest() *replicaSet { return a.sets[len(a.sets)-1] }

func (a *app) outdated() int { return a.count(func(p *pod) bool { return p.set != a.latest() }) }

func (a *app) progress() model.Rollout {
	const deadline = 10 * time.Minute
	switch {
	case a.rolledOut:
		return model.RolloutComplete
	case a.rolling && a.since(a.progressed) >= deadline:
		return model.RolloutStalled
	default:
		return model.RolloutProgressing
	}
}

// control does what an app's controllers and kubelets would do this second, and tells the watch.
func (w *world) control(a *app, now time.Time) {
	w.autoscale(a, now)
	w.noteWaking(a, now)
	a.roll(now)
	for _, set := range a.sets {
		w.shrinkSet(a, set)
	}
	lacking := a.lacking()
	for _, p := range a.pods {
		if w.place(p); p.running() {
			p.step(now, lacking)
			w.warn(p, now)
		}
	}
	for _, set := range a.sets {
		for a.count(set.owns) < set.replicas && !a.stuck && a.overQuota.IsZero() {
			w.create(a, set)
		}
	}
	a.rolledOut = a.rolledOut || (a.readyPods() == a.replicas && a.outdated() == 0)
	w.report(a)
}

func (w *world) report(a *app) {
	state, moved := a.state(), false
	if !a.overQuota.IsZero() && len(a.pods) >= a.replicas {
		state.overQuota = time.Time{}
	}
	if state != a.sent {
		a.sent, a.version, moved = state, w.nextVersion(), true
		w.stream(ofWorkloads, a.String(), func() topology.Event { return a.events() })
	}
	for _, p := range a.pods {
		if p.changed {
			p.changed, p.ResourceVersion, moved = false, w.nextVersion(), true
			w.stream(ofPods, string(p.UID), p.seen)
		}
	}
	if a.route() {
		w.stream(ofServices, a.String(), func() topology.Event { return a.serviceEvents() })
	}
	if moved && a.budget != nil {
		w.stream(ofRules, a.String(), func() topology.Event { return a.budgetEvents() })
	}
}

// roll shares the replicas out among the revisions: with Kubernetes' default surge and unavailability of a quarter each,
// or all at once.
func (a *app) roll(now time.Time) {
	if len(a.sets) == 0 || a.latest().number != a.generation {
		a.sets, a.progressed, a.best = append(a.sets, &replicaSet{name: a.revision(), number: a.generation}), now, 0
	}
	latest, old, earlier := a.latest(), a.sets[:len(a.sets)-1], 0
	for _, set := range old {
		if !a.rolling {
			set.replicas = 0
		}
		set.replicas = min(set.replicas, a.replicas-earlier)
		earlier += set.replicas
	}
	if latest.replicas = min(a.replicas, a.replicas+(a.replicas+3)/4-earlier); earlier == 0 && a.rolledOut {
		return
	}
	ready := a.count(func(p *pod) bool { return latest.owns(p) && p.available() })
	if ready > a.best {
		a.progressed, a.best = now, ready
	}
	spare := earlier + ready - (a.replicas - a.replicas/4)
	for _, set := range old {
		fewer := min(set.replicas, max(0, spare))
		set.replicas, spare = set.replicas-fewer, spare-fewer
	}
}

// dismissLastOrdinals is how a StatefulSet with parallel pod management is scaled down, whichever of its pods are sick.
func (w *world) dismissLastOrdinals(a *app) {
	for _, p := range slices.Clone(a.pods) {
		if p.surplus() {
			w.dismiss(p)
		}
	}
}

// surplus is true of a StatefulSet's pod that would not be made again.
func (p *pod) surplus() bool {
	ordinal, err := strconv.Atoi(strings.TrimPrefix(p.Name, p.app.Name+"-"))
	return p.app.Kind == model.KindStatefulSet && err == nil && ordinal >= p.app.replicas
}

// shrinkSet removes the pods that are too many: the unready first, and then the newest.
func (w *world) shrinkSet(a *app, set *replicaSet) {
	for a.count(set.owns) > set.replicas && (!a.stuck || a.Kind != model.KindStatefulSet) {
		var doomed *pod
		for _, p := range a.pods {
			if set.owns(p) && (doomed == nil || doomed.available() || !p.available()) {
				doomed = p
			}
		}
		w.dismiss(doomed)
	}
}

func (w *world) create(a *app, set *replicaSet) {
	p := a.newPod(set)
	if a.pods, w.pods[string(p.UID)] = append(a.pods, p), p; w.built > 0 {
		p.Spec.NodeName = ""
		w.place(p)
	}
	w.countCreation(p)
}

// dismiss removes a pod that Suture had no part in removing.
func (w *world) dismiss(p *pod) {
	w.remove(p)
	delete(w.underWay, p.app)
}

func (w *world) remove(p *pod) {
	is, uid := func(other *pod) bool { return other == p }, string(p.UID)
	if p.app.pods = slices.DeleteFunc(p.app.pods, is); p.node != nil {
		p.node.pods = slices.DeleteFunc(p.node.pods, is)
	}
	delete(w.pods, uid)
	w.stream(ofPods, uid, func() topology.Event { return topology.PodGone{UID: uid} })
}
