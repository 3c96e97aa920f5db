package topology

import (
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// Graph is Suture's picture of a cluster. Events may come in any order, so links are followed
// only when a Snapshot is taken. It is not safe for concurrent use.
type Graph struct {
	warm bool

	pods     map[string]*model.Pod // by UID
	unsteady map[string]*model.Pod // those that are unready, or have crashed of late
	broods   map[model.Subject]*brood

	workloads map[model.Subject]*model.Workload
	short     map[model.Subject]time.Time // since when each has lacked Ready pods
	wanting   int                         // how many want any pod

	replicaSets   map[model.Subject]ReplicaSetSeen
	replicaSetsOf nested[model.Subject, model.Subject, struct{}]

	budgets    nested[string, string, BudgetSeen]
	namespaces map[string]NamespaceSeen
	directives map[model.Subject]model.Directive
	records    map[model.Subject]filed
	obstacles  obstacles
}

// filed is a record, and the time from which it needs a look whatever its subject does.
type filed struct {
	record model.Record
	due    time.Time
}

// New gives an empty graph, at its cold start.
func New() *Graph {
	return &Graph{
		pods:          map[string]*model.Pod{},
		unsteady:      map[string]*model.Pod{},
		broods:        map[model.Subject]*brood{},
		workloads:     map[model.Subject]*model.Workload{},
		short:         map[model.Subject]time.Time{},
		replicaSets:   map[model.Subject]ReplicaSetSeen{},
		replicaSetsOf: nested[model.Subject, model.Subject, struct{}]{},
		budgets:       nested[string, string, BudgetSeen]{},
		namespaces:    map[string]NamespaceSeen{},
		directives:    map[model.Subject]model.Directive{},
		records:       map[model.Subject]filed{},
		obstacles:     newObstacles(),
	}
}

// Apply takes in an event, and says whether it is urgent: worth an evaluation before the next is due.
func (g *Graph) Apply(event Event, now time.Time) (urgent bool) {
	switch e := event.(type) {
	case PodSeen:
		return g.seePod(e.Pod, now)
	case PodGone:
		g.dropPod(e.UID, now)
	case WorkloadSeen:
		return g.seeWorkload(e.Workload, now)
	case WorkloadGone:
		g.dropWorkload(e.Subject)
	case ReplicaSetSeen:
		g.unlinkReplicaSet(e.ReplicaSet)
		g.replicaSets[e.ReplicaSet] = e
		g.replicaSetsOf.put(e.Owner.Subject, e.ReplicaSet, struct{}{})
	case ReplicaSetGone:
		g.unlinkReplicaSet(e.ReplicaSet)
		g.forgetBrood(e.ReplicaSet)
	case BudgetSeen:
		g.budgets.put(e.Namespace, e.Budget.Name, e)
	case BudgetGone:
		g.budgets.drop(e.Namespace, e.Name)
	case NamespaceSeen:
		g.namespaces[e.Name] = e
	case NamespaceGone:
		delete(g.namespaces, e.Name)
	case DirectiveSeen:
		urgent = g.directives[e.Directive.Subject].Generation != e.Directive.Generation
		g.directives[e.Directive.Subject] = e.Directive
	case DirectiveGone:
		delete(g.directives, e.Subject)
		return true
	case RecordSeen:
		return g.seeRecord(e, now)
	case RecordGone:
		if g.records[e.Subject].record.UID == e.UID {
			delete(g.records, e.Subject)
		}
	case Several:
		for _, one := range e {
			urgent = g.Apply(one, now) || urgent
		}
	case ObstacleEvent:
		e.applyTo(&g.obstacles, now)
	case Synced:
		g.establish()
		g.warm = true
	}
	return urgent
}

func (g *Graph) seeWorkload(w model.Workload, now time.Time) (urgent bool) {
	old := g.workloads[w.Subject]
	if old != nil && old.Desired > 0 {
		g.wanting--
	}
	if w.Desired > 0 {
		g.wanting++
	}
	g.workloads[w.Subject] = &w
	if _, short := g.short[w.Subject]; w.ReadyPods >= w.Desired {
		delete(g.short, w.Subject)
	} else if !short {
		g.short[w.Subject] = now
	}
	g.pruneRevisions(&w)
	_, recorded := g.records[w.Subject]
	return recorded && old != nil && (old.Latest != w.Latest || old.Number != w.Number)
}

func (g *Graph) dropWorkload(subject model.Subject) {
	if w := g.workloads[subject]; w != nil && w.Desired > 0 {
		g.wanting--
	}
	delete(g.workloads, subject)
	delete(g.short, subject)
	g.forgetBrood(subject)
}

func (g *Graph) unlinkReplicaSet(rs model.Subject) {
	g.replicaSetsOf.drop(g.replicaSets[rs].Owner.Subject, rs)
	delete(g.replicaSets, rs)
}

// seeRecord never goes back to an earlier version. The reply to each of Suture's writes comes here
// ahead of the watch, so no decision is made on a record that has missed one.
func (g *Graph) seeRecord(e RecordSeen, now time.Time) (urgent bool) {
	r := e.Record
	if old, known := g.records[r.Subject]; known && old.record.Version != e.Instead && !newer(r.Version, old.record.Version) {
		return false
	}
	f := filed{record: r}
	if journal.AtRest(r, now) {
		f.due = journal.Expiry(r)
	}
	g.records[r.Subject] = f
	return true
}

// newer takes versions that cannot be compared in the order of their arrival.
func newer(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return err != nil || order > 0
}

// nested is a map of maps that keeps no empty inner map.
type nested[Outer, Inner comparable, Value any] map[Outer]map[Inner]Value

func (n nested[Outer, Inner, Value]) put(outer Outer, inner Inner, value Value) {
	if n[outer] == nil {
		n[outer] = map[Inner]Value{}
	}
	n[outer][inner] = value
}

func (n nested[Outer, Inner, Value]) drop(outer Outer, inner Inner) {
	if delete(n[outer], inner); len(n[outer]) == 0 {
		delete(n, outer)
	}
}
