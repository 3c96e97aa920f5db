package topology

import (
	"time"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/packed"
	"suture.dev/suture/internal/core/policy"
)

// Graph is Suture's picture of a cluster. Events may come in any order, so links are followed only when a Snapshot is
// taken. What is well is kept packed, and no Snapshot looks at it. It is not safe for concurrent use.
type Graph struct {
	warm   bool
	sight  Sight
	packer packed.Packer
	// snapshots counts those that have been taken.
	snapshots uint64

	pods     map[key]*pod  // by UID
	named    map[key]*pod  // by namespace and name, but for those that are named after their ReplicaSet
	unsteady map[*pod]bool // those that are unready, or have crashed of late
	owners   map[key]*owner
	files    map[*owner]*file

	short    map[model.Subject]time.Time // since when each workload has lacked Ready pods
	refused  map[model.Subject]bool      // those whose own status tells of an obstacle
	outdated map[model.Subject]bool      // those that lack no Ready pod, and have some of an earlier revision
	wanting  int                         // how many want any pod

	templates    map[string]*templates // by namespace
	declarations declarations
	services     services
	answers      answers
	// noticed has, for each misrouted Service and misdeclared workload, the time since when it has been so.
	noticed map[model.Subject]time.Time

	budgets    nested[string, string, BudgetSeen]
	namespaces map[string]NamespaceSeen
	// directives are in the order of their subjects, and book is what they say. It is nil once they have changed.
	directives  []model.Directive
	book        *policy.Book
	records     records
	obstacles   obstacles
	autoscalers autoscalers
	shelf       shelf
	dormitories dormitories

	destinations map[model.Subject]*model.Destination

	nodes     map[string]*node
	roster    roster
	testimony testimony
	// images counts the containers of Ready pods, by the hash of their image.
	images       map[uint32]int32
	stays        []stay
	staysSwept   time.Time
	controlPlane controlPlane
	handOffs     HandOffsAnswered
	heat         map[model.Subject]heat
}

// New gives an empty graph, at its cold start.
func New() *Graph {
	g := &Graph{
		pods:         map[key]*pod{},
		named:        map[key]*pod{},
		unsteady:     map[*pod]bool{},
		owners:       map[key]*owner{},
		files:        map[*owner]*file{},
		short:        map[model.Subject]time.Time{},
		refused:      map[model.Subject]bool{},
		outdated:     map[model.Subject]bool{},
		heat:         map[model.Subject]heat{},
		budgets:      nested[string, string, BudgetSeen]{},
		namespaces:   map[string]NamespaceSeen{},
		records:      newRecords(),
		destinations: map[model.Subject]*model.Destination{},
		templates:    map[string]*templates{},
		declarations: declarations{map[depend.Digest][]*owner{}, map[*owner]bool{}},
		services:     newServices(),
		answers:      answers{map[model.Subject]reading{}, map[string]*address{}},
		autoscalers:  newAutoscalers(),
		shelf:        newShelf(),
		dormitories:  newDormitories(),
		obstacles:    newObstacles(),
		nodes:        map[string]*node{},
		images:       map[uint32]int32{},
	}
	g.callRoll()
	return g
}

// Apply takes in an event, and says whether it is urgent: worth an evaluation before the next is due.
func (g *Graph) Apply(event Event, now time.Time) (urgent bool) {
	switch e := event.(type) {
	case PodSeen:
		return g.seePod(e, now)
	case PodGone:
		g.dropPod(e.UID, now)
		delete(g.obstacles.unfinalized, e.UID) // a PodEnded follows, for as long as it is held
	case WorkloadSeen:
		return g.seeWorkload(e, now)
	case WorkloadGone:
		g.dropWorkload(e.Subject)
	case ReplicaSetSeen:
		g.linkReplicaSet(e)
	case ReplicaSetGone:
		g.dropReplicaSet(e.ReplicaSet)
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
		return g.updateService(e.Subject, now, func(s *service) { s.Spec, s.suitors, s.suitorsOf = &e, nil, 0 })
	case ServiceGone:
		g.declarations.doubt(e.Service)
		return g.updateService(e.Service, now, func(s *service) { s.Spec = nil })
	case SliceSeen:
		return g.updateService(e.Service, now, func(s *service) { s.putSlice(e) })
	case SliceGone:
		return g.updateService(e.Service, now, func(s *service) { s.dropSlice(e.Name) })
	case AddressProbed:
		return g.answers.probed(e, now)
	case ConfigMapRead:
		if old := g.answers.configMaps[e.ConfigMap]; e.Result == Failed { // what it last held is the best guess
			e.Hosts = old.Hosts
		}
		g.answers.configMaps[e.ConfigMap] = reading{e, now}
		g.outdateMentions(e.ConfigMap.Namespace)
		return true
	}
	return false
}

func (g *Graph) applyToRules(event Event, now time.Time) (urgent bool) {
	switch e := event.(type) {
	case BudgetSeen:
		g.budgets.put(e.Namespace, e.Budget.Name, e)
		g.outdateBudgets(e.Namespace)
	case BudgetGone:
		g.budgets.drop(e.Namespace, e.Name)
		g.outdateBudgets(e.Namespace)
	case NamespaceSeen:
		g.namespaces[e.Name] = e
	case NamespaceGone:
		delete(g.namespaces, e.Name)
	case DirectiveSeen:
		return g.seeDirective(e.Directive)
	case DirectiveGone:
		g.dropDirective(e.Subject)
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
		if g.records.of(e.Subject).UID == e.UID {
			g.records.drop(e.Subject)
		}
	}
	return false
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
