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
	warm  bool
	sight Sight

	pods     map[string]*model.Pod              // by UID
	named    nested[string, string, *model.Pod] // by namespace and name
	unsteady map[string]*model.Pod              // those that are unready, or have crashed of late
	broods   map[model.Subject]*brood

	workloads map[model.Subject]*model.Workload
	short     map[model.Subject]time.Time // since when each has lacked Ready pods
	refused   map[model.Subject]bool      // those whose own status tells of an obstacle
	outdated  map[model.Subject]bool      // those that lack no Ready pod, and have some of an earlier revision
	wanting   int                         // how many want any pod

	templates nested[string, model.Subject, *Template] // by namespace
	declaring map[model.Subject]*Template              // those with a depends-on annotation
	labelling labelling
	services  services
	answers   answers
	// noticed has, for each misrouted Service and misdeclared workload, the time since when it has been so.
	noticed map[model.Subject]time.Time

	replicaSets   map[model.Subject]ReplicaSetSeen
	replicaSetsOf nested[model.Subject, model.Subject, struct{}]

	budgets     nested[string, string, BudgetSeen]
	namespaces  map[string]NamespaceSeen
	directives  map[model.Subject]model.Directive
	records     map[model.Subject]filed
	obstacles   obstacles
	autoscalers autoscalers
	shelf       shelf
	dormitories dormitories

	destinations map[model.Subject]*model.Destination

	nodes map[string]*node
	// silent are the nodes whose kubelets missed their latest check.
	silent    map[string]struct{}
	testimony testimony
	// images counts the containers of Ready pods, by the hash of their image.
	images       map[uint32]int64
	stays        []stay
	staysSwept   time.Time
	controlPlane controlPlane
	handOffs     HandOffsAnswered
	heat         map[model.Subject]heat
}

// filed is a record, and the time from which it needs a look whatever its subject does.
type filed struct {
	record model.Record
	due    time.Time
	trials []trial
}

// New gives an empty graph, at its cold start.
func New() *Graph {
	return &Graph{
		pods:          map[string]*model.Pod{},
		named:         nested[string, string, *model.Pod]{},
		unsteady:      map[string]*model.Pod{},
		broods:        map[model.Subject]*brood{},
		workloads:     map[model.Subject]*model.Workload{},
		short:         map[model.Subject]time.Time{},
		refused:       map[model.Subject]bool{},
		outdated:      map[model.Subject]bool{},
		heat:          map[model.Subject]heat{},
		replicaSets:   map[model.Subject]ReplicaSetSeen{},
		replicaSetsOf: nested[model.Subject, model.Subject, struct{}]{},
		budgets:       nested[string, string, BudgetSeen]{},
		namespaces:    map[string]NamespaceSeen{},
		directives:    map[model.Subject]model.Directive{},
		records:       map[model.Subject]filed{},
		destinations:  map[model.Subject]*model.Destination{},
		templates:     nested[string, model.Subject, *Template]{},
		declaring:     map[model.Subject]*Template{},
		labelling:     labelling{of: map[string]uint64{}},
		services:      newServices(),
		answers:       answers{map[model.Subject]reading{}, map[string]*address{}},
		autoscalers:   newAutoscalers(),
		shelf:         newShelf(),
		dormitories:   newDormitories(),
		obstacles:     newObstacles(),
		nodes:         map[string]*node{},
		silent:        map[string]struct{}{},
		images:        map[uint32]int64{},
	}
}

// Apply takes in an event, and says whether it is urgent: worth an evaluation before the next is due.
func (g *Graph) Apply(event Event, now time.Time) (urgent bool) {
	switch e := event.(type) {
	case PodSeen:
		if e.Template != nil {
			g.putTemplate(e.Pod.Owner.Subject, e.Template)
		}
		return g.seePod(e.Pod, now)
	case PodGone:
		g.dropPod(e.UID, now)
		delete(g.obstacles.unfinalized, e.UID) // a PodEnded follows, for as long as it is held
	case WorkloadSeen:
		g.seeTemplate(e.Workload.Subject, &e.Template)
		return g.seeWorkload(e.Workload, now)
	case WorkloadGone:
		g.dropWorkload(e.Subject)
	case ReplicaSetSeen:
		g.linkReplicaSet(e)
	case ReplicaSetGone:
		g.unlinkReplicaSet(e.ReplicaSet)
		g.forgetBrood(e.ReplicaSet)
	case Several:
		for _, one := range e {
			urgent = g.Apply(one, now) || urgent
		}
	case ObstacleEvent:
		e.applyTo(&g.obstacles, now)
	case SleepEvent:
		return e.applyToSleep(&g.dormitories, now)
	case AutoscalerSeen, AutoscalerGone, RescaleRefused, RescaleForgotten:
		g.autoscalers.apply(e)
	case EtcdMeasured, APIStrained, DryRunPassed:
		return g.controlPlane.apply(e, now)
	case Synced:
		g.sync(e.Sight, now)
	case Entered:
		g.enter(e, now)
	case Left:
		g.Apply(e.Gone, now)
		g.look(e.Sight)
	default:
		return g.applyToDependencies(event, now) || g.applyToNodes(event, now) || g.applyToRules(event, now)
	}
	return urgent
}

func (g *Graph) applyToDependencies(event Event, now time.Time) (urgent bool) {
	switch e := event.(type) {
	case ServiceSeen:
		return g.services.update(e.Subject, now, func(s *service) { s.spec, s.suitors, s.suitorsOf = &e, nil, 0 })
	case ServiceGone:
		return g.services.update(e.Service, now, func(s *service) { s.spec = nil })
	case SliceSeen:
		return g.services.update(e.Service, now, func(s *service) { s.slices[e.Name] = e })
	case SliceGone:
		return g.services.update(e.Service, now, func(s *service) { delete(s.slices, e.Name) })
	case AddressProbed:
		return g.answers.probed(e, now)
	case ConfigMapRead:
		if old := g.answers.configMaps[e.ConfigMap]; e.Result == Failed { // what it last held is the best guess
			e.Hosts = old.Hosts
		}
		g.answers.configMaps[e.ConfigMap] = reading{e, now}
		return true
	}
	return false
}

func (g *Graph) applyToRules(event Event, now time.Time) (urgent bool) {
	switch e := event.(type) {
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
	case RunbookSeen, RunbookGone, RunSeen, RunGone, InquiryAnswered:
		return g.shelf.apply(e, g.sight)
	case DestinationSeen:
		g.seeDestination(e)
	case DestinationGone:
		g.dropDestination(e.Destination)
	case RecordSeen:
		return g.seeRecord(e, now)
	case RecordGone:
		if g.records[e.Subject].record.UID == e.UID {
			delete(g.records, e.Subject)
		}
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
	w.Woke = wokeAt(old, &w, now)
	g.workloads[w.Subject] = &w
	if _, short := g.short[w.Subject]; w.ReadyPods >= w.Desired {
		delete(g.short, w.Subject)
	} else if !short && (g.warm || w.Written.IsZero() || w.Written.After(now)) {
		g.short[w.Subject] = now
	} else if !short {
		g.short[w.Subject] = w.Written
	}
	if delete(g.refused, w.Subject); w.Obstacle != nil {
		g.refused[w.Subject] = true
	}
	if delete(g.outdated, w.Subject); w.Outdated > 0 && w.ReadyPods >= w.Desired {
		g.outdated[w.Subject] = true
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
	delete(g.refused, subject)
	delete(g.outdated, subject)
	delete(g.declaring, subject)
	g.dropTemplate(subject)
	g.forgetBrood(subject)
}

func (g *Graph) linkReplicaSet(e ReplicaSetSeen) {
	g.unlinkReplicaSet(e.ReplicaSet)
	g.replicaSets[e.ReplicaSet] = e
	g.replicaSetsOf.put(e.Owner.Subject, e.ReplicaSet, struct{}{})
}

func (g *Graph) unlinkReplicaSet(rs model.Subject) {
	g.replicaSetsOf.drop(g.replicaSets[rs].Owner.Subject, rs)
	delete(g.replicaSets, rs)
}

// seeRecord never goes back to an earlier version. The reply to each of Suture's writes comes here
// ahead of the watch, so no decision is made on a record that has missed one.
func (g *Graph) seeRecord(e RecordSeen, now time.Time) (urgent bool) {
	r := e.Record
	if !g.sight.covers(r.Subject) { // the reply to a call that was made before its namespace was left
		return false
	}
	if old, known := g.records[r.Subject]; known && old.record.Version != e.Instead && !newer(r.Version, old.record.Version) {
		return false
	}
	f := filed{record: r, trials: trialsOf(r, now)}
	if journal.AtRest(r, now) && r.Subject.Kind != model.KindOutage { // an outage may begin again under its old name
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
