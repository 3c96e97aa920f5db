package simulation

import (
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// grounds are the facts that Suture takes from its watch, as they stood when it decided. One that a stale watch has kept
// from it is left out. What it must look up again before it acts is not here.
type grounds struct {
	observed, excluded, paused, mayDelete      bool
	broken, latched, needDown, onTrial         bool
	handsOff, cordoned, lastUsable, unapproved bool
	// lost is true of a node that has been silent for long, and of a pod on one that Kubernetes has given up on.
	lost bool
	// hidden is true of a node that is well, and that the leader cannot reach.
	hidden, untainted bool
	replicas          int
	budgets           policy.Budgets
	// silent are the nodes that were lost, though they may be back before the call lands.
	silent []*node
	// blind is true if Suture could not see what had become of its earlier repairs.
	blind bool
	// cause and outage are its own word, from the intent.
	cause  v1alpha1.Cause
	outage string
}

func (r *replica) groundsOf(a model.Action) grounds {
	g := grounds{budgets: policy.Open([]model.Directive{r.directives["policy"]}).Budgets, blind: r.behind(ofPods, ofWorkloads, ofNodes, ofLeases, ofRules), mayDelete: true}
	if !r.behind(ofRules) {
		workloads := ptr.Deref(r.rules.Workloads, v1alpha1.ClusterWorkloads{})
		g.observed, g.mayDelete, g.paused = workloads.Mode != v1alpha1.Enforce, workloads.BlockedByPDB == v1alpha1.DeleteUnready, r.paused()
		g.unapproved = !r.now().Before(r.approved[a.Target.Name].Add(r.skew.Abs())) && (r.rules.Racks == nil || r.rules.Racks.Mode != v1alpha1.Enforce)
	}
	if n := r.node(a.Target.Name); n != nil && !r.behind(ofNodes) {
		g.lost = n.silentFor() >= policy.LeaseOverdue
		removed := r.handsOff[n.Name]
		g.handsOff, g.cordoned = removed.heard && r.since(removed.at) < policy.HandsOff, n.Spec.Unschedulable
		g.lastUsable = n.ready() && n.heard() && !n.firewalled && n.hiddenFromPeers == 0 && !slices.ContainsFunc(r.nodes, func(other *node) bool { return other != n && other.ready() && !other.tainted() })
	}
	if a.Op == model.SetTaint {
		g.silent = slices.DeleteFunc(slices.Clone(r.nodes), func(n *node) bool { return n.silentFor() < policy.LeaseOverdue })
	}
	if n := r.node(a.For.Name); n != nil {
		g.untainted, g.hidden = !n.tainted() && !r.behind(ofNodes), n.firewalled && !n.broken()
	}
	if sleeper := r.app(a.Target.Subject); sleeper != nil {
		g.excluded = sleeper.excluded && !r.behind(ofWorkloads)
	}
	if p := r.pods[a.Target.UID]; p != nil {
		g.replicas, g.latched, g.onTrial = p.app.replicas, r.latched[a.For], r.onTrial(p.app) && !g.blind && r.skew.Abs() <= policy.WindowSlack
		g.lost = p.lost() && p.host().unplugged && !p.host().ready() && !g.blind
		g.excluded, g.broken = p.app.excluded && !r.behind(ofWorkloads), p.app.broken[p.revision()] && !r.presumed[p.revision()]
		g.needDown = r.knownDown(p.app) && !r.behind(ofServices, ofWorkloads)
	}
	return g
}

// lost is true of a pod whose node has not been heard from for so long that its status means nothing.
func (p *pod) lost() bool { return p.node != nil && p.node.silentFor() >= policy.LeaseOverdue }

// checkCallToRemove holds Suture to what it must look up just before its call.
func (w *world) checkCallToRemove(a model.Action) {
	w.hold(a.Target, promise{"no pod is removed twice", !w.removed[a.Target.UID]}, promise{"nothing is done during a pause", !w.paused()})
	if p := w.pods[a.Target.UID]; p != nil {
		w.hold(a.Target,
			promise{"a Ready pod is left alone", !p.available() || p.lost()},
			promise{"a protected pod is left alone", !p.protected()})
	}
}

func (p *pod) protected() bool {
	return p.Annotations[v1alpha1.ExcludeMark] != "" || p.Spec.Priority != nil || strings.HasPrefix(p.Namespace, "kube-") ||
		p.app.Kind == model.KindDaemonSet || p.app.Kind == model.KindJob
}

// checkRemoval holds a removal to every promise, as it lands.
func (w *world) checkRemoval(a model.Action, p *pod) {
	g := w.grounds[targetOf(a)]
	moved := g.cause == v1alpha1.CauseNode
	shared, stranded := moved || g.cause == v1alpha1.CauseDependency || g.outage != "", moved && (p.lost() || p.available())
	w.hold(a.Target,
		promise{"an intent is stored first", w.intended(a)},
		promise{"it acts inside a window that lists the action", w.permitted(a)},
		promise{"Observe changes nothing", a.DryRun || !g.observed},
		promise{"a protected workload is left alone", !g.excluded},
		promise{"only an opt-in passes a PDB, and only for an unready pod", a.Op == model.Evict || (g.mayDelete && !p.available())},
		promise{"what may still run with its volume stays", !p.stateful() || ((!p.available() || p.host().heard()) && (!moved || !g.lost))},
		promise{"a bad release is left alone", !g.broken || moved || g.cause == v1alpha1.CauseDependency},
		promise{"a latched workload is left alone", !g.latched || moved || w.returned.After(w.lastEviction(a.For))},
		promise{"a declared dependency that is down holds", !g.needDown || stranded},
		promise{"an earlier attempt is judged first", !g.onTrial || shared})
	if !a.DryRun && !g.blind {
		w.hold(a.Target,
			promise{"a workload's budget is kept", stranded || w.replacing(func(other *app) bool { return other == p.app }) < g.budgets.Workload(g.replicas)},
			promise{"a namespace's budget is kept", w.replacing(func(other *app) bool { return other.Namespace == p.Namespace }) < g.budgets.Namespace},
			promise{"the cluster's budget is kept", w.replacing(func(*app) bool { return true }) < g.budgets.Cluster})
	}
}

func (w *world) checkCallToTaint(a model.Action) {
	w.hold(a.Target,
		promise{"nothing is done during a pause", a.Undo || !w.paused()},
		promise{"other people's cordons are theirs", a.Undo || !w.grounds[targetOf(a)].cordoned})
}

// checkTaint holds a change of taint to every promise, as it lands.
func (w *world) checkTaint(a model.Action, n *node) {
	if w.hold(a.Target, promise{"an intent is stored first", w.intended(a)}); a.Undo {
		delete(w.taintedFor, n)
		return
	}
	g := w.grounds[targetOf(a)]
	nodes := w.taintedNodesInBudget(g.silent)
	ofRack, lost := a.For.Kind == model.KindRack, g.lost || (g.blind && a.Site.Lost)
	w.hold(a.Target,
		promise{"it acts inside a window that lists the action", w.permitted(a)},
		promise{"Observe changes nothing", a.DryRun || ofRack || ptr.Deref(w.rules.Nodes, v1alpha1.NodeRules{}).Mode == v1alpha1.Enforce},
		promise{"a taint that a person has removed stays off", !g.handsOff},
		promise{"a usable node is left", !g.lastUsable},
		promise{"the budget for nodes is kept", a.DryRun || ofRack || lost || g.blind || nodes < max(1, len(w.nodes)*g.budgets.NodePercent/100)},
		promise{"one rack is tainted at a time", a.DryRun || !ofRack || !w.taintedForAnotherRack(a.For)},
		promise{"a rack waits for approval", a.DryRun || !ofRack || !g.unapproved})
	if a.DryRun {
		return
	}
	if w.taints[n.Name] = append(w.taints[n.Name], w.now()); !lost || ofRack {
		w.taintedFor[n] = a.For
	}
	w.examineTaint(a, n)
}

// checkSleeper holds a write of sleep's to every promise, once it has landed.
func (w *world) checkSleeper(action model.Action, a *app) {
	g, asleep := w.grounds[targetOf(action)], a.replicas == 0 && a.saved > 0
	w.hold(a.Subject,
		promise{"a person's count is kept, or else saved", a.replicas == a.wanted || (asleep && a.saved == a.wanted)},
		promise{"it acts inside a window that lists the action", action.Undo || w.permitted(action)},
		promise{"a protected workload is left alone", action.Undo || !g.excluded},
		promise{"nothing is done during a pause", action.Undo || !g.paused})
}

// lastEviction is set back by the time that Suture takes to heed a return.
func (w *world) lastEviction(s model.Subject) (last time.Time) {
	for _, last = range w.evictions[s] {
		last = last.Add(-policy.ReturnWait - 2*time.Second)
	}
	return last
}

// knownDown is true of an app that declares just the database, while that has no pod.
func (w *world) knownDown(a *app) bool {
	db := w.app(model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "db"})
	return strings.TrimSuffix(a.manifest.Annotations[v1alpha1.DependsOnAnnotation], ".shop") == "db" && db != nil && db.replicas == 0 && len(db.pods) == 0
}

// garbage is a journal that a person has spoiled.
const garbage = "garbage"

// checkLatch runs after each write to a record. Only a person's override or release may end a latch, and those clear w.latched.
func (w *world) checkLatch(s model.Subject) {
	r := w.recordOf(s)
	sound := r.Unreadable == "" || w.records[s].object.GetAnnotations()[v1alpha1.JournalAnnotation] == garbage
	w.hold(s, promise{"a journal can be read, and is bounded", sound && len(r.Journal) <= journal.MaxEntries})
	state, a := journal.Read(r.Journal, time.Now()), w.app(s)
	w.hold(s, promise{"no latch is lost", state.Latched || !w.latched[s] || (a == nil && s.Kind != model.KindNode)})
	if a != nil {
		w.latched[s] = state.Latched && !r.Override && state.Revision == a.revision()
	} else {
		w.latched[s] = state.Latched && !r.Override && s.Kind == model.KindNode && w.node(s.Name) != nil
	}
}

// checkIncident runs at each write to a record. An incident keeps its name, and so its trace, until it is over.
func (w *world) checkIncident(before, after model.Record) {
	was, is := before.Incident(), after.Incident()
	troubled := (after.Status.Phase != "" && after.Status.Phase != v1alpha1.Healthy) || journal.Read(after.Journal, time.Now()).Incident
	w.hold(after.Subject, promise{"an incident keeps its name until it is over", troubled != is.IsZero() && (!troubled || was.IsZero() || is == was || ahead(before.Journal))})
}

// ahead is true of a journal that has an entry from the future, as a clock that has gone back leaves it.
func ahead(j model.Journal) bool {
	return slices.ContainsFunc(j, func(e model.Entry) bool { return model.Later(e.Time, e.Ended).After(time.Now()) })
}
