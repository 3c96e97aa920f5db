package topology

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// survey is the taking of one Snapshot.
type survey struct {
	*Graph
	now    time.Time
	book   *policy.Book
	census *census
	// wanted are the subjects that were asked for, well or not.
	wanted map[model.Subject]bool

	described map[model.Subject]model.Dependency
	faults    map[model.Subject]*model.Obstacle // of Services
	asked     map[model.Subject]bool
}

// Snapshot gives every subject that is in trouble or has unfinished business in its record, and
// those that are asked for. Later events do not change it.
func (g *Graph) Snapshot(now time.Time, also ...model.Subject) *model.Snapshot {
	s := &model.Snapshot{Version: model.SnapshotVersion, Time: now, Namespaces: g.sight.Namespaces, Workloads: g.wanting}
	s.ControlPlane, s.Upkeep = g.controlPlane.at(now), g.upkeep(now)
	s.Directives = g.sortedDirectives()
	v := &survey{
		Graph: g, now: now, book: policy.Open(s.Directives),
		wanted: map[model.Subject]bool{}, described: map[model.Subject]model.Dependency{}, asked: map[model.Subject]bool{},
	}
	g.answers.expire(now)
	v.faults, v.census = v.misrouted(), g.takeCensus(v.book, now)
	subjects := g.troubled(now)
	for _, subject := range append(g.lasting(slices.AppendSeq(v.misdeclared(), maps.Keys(v.faults)), now), v.census.stranded()...) {
		subjects[subject] = true
	}
	for _, subject := range also {
		subjects[subject], v.wanted[subject] = true, true
	}
	s.Runbooks = g.shelved(subjects)
	for _, subject := range slices.SortedFunc(maps.Keys(subjects), model.Subject.Compare) {
		if !g.namespaces[subject.Namespace].Terminating {
			s.Patients = append(s.Patients, v.patient(subject))
		}
	}
	v.addHosts(s)
	s.Sleep = v.sleep()
	s.Fallen, s.Questions = v.fallenServices(s.Patients), v.questions(s.Hosts)
	return s
}

func (g *Graph) sortedDirectives() []model.Directive {
	return slices.SortedFunc(maps.Values(g.directives), func(a, b model.Directive) int { return a.Compare(b.Subject) })
}

// clusterBook has the cluster's policy alone, so that it costs the same however many others there are.
func (g *Graph) clusterBook() *policy.Book {
	return policy.Open([]model.Directive{g.directives[model.Subject{Kind: model.KindClusterPolicy, Name: v1alpha1.ClusterPolicyName}]})
}

// Exempt is true of a user, as the API server names it, whom the cluster's policy lets through every hold.
func (g *Graph) Exempt(user string) bool { return g.clusterBook().Exempt(user) }

// addHosts adds the nodes that bear on the patients. A record of such a node or its rack is a patient too, at rest or not: it may be on probation.
func (v *survey) addHosts(s *model.Snapshot) {
	present, racks := map[model.Subject]bool{}, []string{}
	for _, p := range s.Patients {
		if present[p.Subject] = true; p.Kind == model.KindRack {
			racks = append(racks, p.Name)
		}
	}
	s.Hosts, s.Fleet = v.census.finish(racks)
	for _, h := range s.Hosts {
		for _, subject := range []model.Subject{h.Subject, {Kind: model.KindRack, Name: h.Rack}} {
			if _, recorded := v.records[subject]; recorded && !present[subject] {
				s.Patients, present[subject] = append(s.Patients, v.patient(subject)), true
			}
		}
	}
	slices.SortFunc(s.Patients, func(a, b model.Patient) int { return a.Compare(b.Subject) })
}

// lasting gives those of the subjects with a flaw that have had it for longer than it takes to apply
// a set of manifests. Those that the first Snapshot finds are taken to have.
func (g *Graph) lasting(flawed []model.Subject, now time.Time) []model.Subject {
	noticed, since := map[model.Subject]time.Time{}, now
	if g.noticed == nil {
		since = now.Add(-policy.ObstacleWait)
	}
	for _, subject := range flawed {
		if noticed[subject] = g.noticed[subject]; noticed[subject].IsZero() {
			noticed[subject] = since
		}
	}
	g.noticed = noticed
	return slices.DeleteFunc(flawed, func(s model.Subject) bool { return now.Sub(noticed[s]) < policy.ObstacleWait })
}

func (v *survey) questions(hosts []model.Host) (q model.Questions) {
	for _, h := range hosts {
		if !h.Ignored {
			q.Nodes = append(q.Nodes, h.Name)
		}
	}
	for _, subject := range slices.SortedFunc(maps.Keys(v.asked), model.Subject.Compare) {
		if subject.Kind == model.KindAddress {
			q.Addresses = append(q.Addresses, subject.Name)
		} else {
			q.ConfigMaps = append(q.ConfigMaps, subject)
		}
	}
	return q
}

// Find gives the workloads, well or not, that match or have a pod that matches; the nodes, racks, Runbooks and runs that match; and other subjects that are in trouble or have a record.
func (g *Graph) Find(matches func(model.Subject) bool) []model.Subject {
	found := slices.Concat(slices.Collect(maps.Keys(g.workloads)), slices.Collect(maps.Keys(g.records)), g.infrastructure())
	found = slices.AppendSeq(slices.AppendSeq(found, maps.Keys(g.noticed)), maps.Keys(g.shelf.runbooks))
	for book, runs := range g.shelf.runs {
		found = append(found, book)
		for name := range runs {
			found = append(found, runs[name].Subject)
		}
	}
	found = slices.DeleteFunc(found, func(s model.Subject) bool { return !matches(s) })
	for _, p := range g.pods {
		if w, linked := g.workloadOf(p); linked && (matches(w.Subject) || matches(p.Subject)) {
			found = append(found, w.Subject)
		}
	}
	slices.SortFunc(found, model.Subject.Compare)
	return slices.Compact(found)
}

func (g *Graph) troubled(now time.Time) map[model.Subject]bool {
	subjects := map[model.Subject]bool{}
	for uid, p := range g.unsteady {
		if p.ReadyFor(now) >= policy.LongestSteadyAfter {
			delete(g.unsteady, uid)
		} else if w, linked := g.workloadOf(p); linked && g.presence(w.Subject) != model.Deleted {
			subjects[w.Subject] = true
		}
	}
	for subject := range g.short {
		subjects[subject] = true
	}
	for _, subject := range g.obstructed(now) {
		subjects[subject] = true
	}
	for subject, f := range g.records {
		if !now.Before(f.due) {
			subjects[subject] = true
		}
	}
	return subjects
}
