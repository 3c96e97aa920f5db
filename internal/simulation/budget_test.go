package simulation

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// replacement is the pod that one of Suture's removals calls for. Kubernetes does not say which that is, so the witness
// gives up on an app's as soon as anyone else adds or removes a pod of it. Its count can thus be too low, and never too high.
type replacement struct {
	since time.Time
	// pod is nil until it is created.
	pod *pod
}

func (w *world) countRemoval(a model.Action, p *pod) {
	w.removed[a.Target.UID], w.evictions[a.For] = true, append(w.evictions[a.For], w.now())
	w.takeAnswer(a.For, w.grounds[targetOf(a)].cause)
	w.underWay[p.app] = slices.DeleteFunc(w.underWay[p.app], func(r *replacement) bool { return r.pod == p })
	if p.app.rolledOut && !p.surplus() {
		w.underWay[p.app] = append(w.underWay[p.app], &replacement{since: w.now()})
	}
}

func (w *world) countCreation(p *pod) {
	awaited := w.underWay[p.app]
	if i := slices.IndexFunc(awaited, func(r *replacement) bool { return r.pod == nil }); i >= 0 {
		awaited[i].pod = p
	} else {
		delete(w.underWay, p.app)
	}
}

// starting is true until the replacement has turned Ready or met trouble, or is nearly overdue.
func (w *world) starting(r *replacement) bool {
	if w.since(r.since) >= policy.ReplaceWithin-time.Minute {
		return false
	}
	return r.pod == nil || (!r.pod.available() && !r.pod.faltered && r.pod.container().State.Waiting == nil && r.pod.host().ailed.Before(r.since))
}

// replacing counts the replacements that are under way among some apps.
func (w *world) replacing(among func(*app) bool) (n int) {
	for a, replacements := range w.underWay {
		for _, r := range replacements {
			if among(a) && w.starting(r) {
				n++
			}
		}
	}
	return n
}

// onTrial is true if the app's recent replacements have all yet to falter, or to prove themselves.
func (w *world) onTrial(a *app) bool {
	recent := slices.DeleteFunc(slices.Clone(w.underWay[a]), func(r *replacement) bool { return w.since(r.since) >= policy.Defaults().SteadyAfter })
	return len(recent) > 0 && !slices.ContainsFunc(recent, func(r *replacement) bool {
		return !w.starting(r) && (r.pod.faltered || !r.pod.available())
	})
}

// taintedRacks has those too whose call was lost, on a node that was tainted in its own right meanwhile. That looks the same.
func (w *world) taintedRacks() map[string]bool {
	racks := map[string]bool{}
	for n, charged := range w.taintedFor {
		if n.tainted() && charged.Kind == model.KindRack && slices.Contains(w.nodes, n) {
			racks[charged.Name] = true
		}
	}
	for _, n := range w.nodes {
		if n.tainted() && w.claims(rackNamed(n.rack()), n) {
			racks[n.rack()] = true
		}
	}
	return racks
}

// taintedForAnotherRack leaves out a node that has outlasted its rack's blame, and keeps its taint in its own right.
func (w *world) taintedForAnotherRack(rack model.Subject) bool {
	for n, charged := range w.taintedFor {
		if n.tainted() && charged.Kind == model.KindRack && charged != rack && slices.Contains(w.nodes, n) && (w.claims(charged, n) || !w.claims(n.subject(), n)) {
			return true
		}
	}
	return false
}

// claims is true if the record of a node or a rack has a node's taint as its own.
func (w *world) claims(subject model.Subject, n *node) bool {
	return !journal.Read(w.recordOf(subject).Journal, time.Now()).Cordon.Tainted[n.Name].IsZero()
}

// taintedNodesInBudget leaves out those that may be lost, and those of a tainted rack.
func (w *world) taintedNodesInBudget(wereLost []*node) (count int) {
	racks := w.taintedRacks()
	for n := range w.taintedFor {
		if n.tainted() && slices.Contains(w.nodes, n) && n.silentFor() < policy.LeaseOverdue && !slices.Contains(wereLost, n) && !racks[n.rack()] {
			count++
		}
	}
	return count
}
