package topology

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// survey is the taking of one Snapshot.
type survey struct {
	*Graph
	now    time.Time
	census *census
	// wanted are the subjects that were asked for, well or not.
	wanted map[model.Subject]bool

	faults map[model.Subject]*model.Obstacle // of Services
	asked  map[model.Subject]bool
	labels map[*templates][]map[string]string
	// needs is where each patient's are gathered.
	needs []model.Need
}

// Snapshot gives every subject that is in trouble or has unfinished business in its record, and
// those that are asked for. Later events do not change it.
func (g *Graph) Snapshot(now time.Time, also ...model.Subject) *model.Snapshot {
	g.snapshots++
	defer g.closeFiles()
	s := &model.Snapshot{Version: model.SnapshotVersion, Time: now, Namespaces: g.sight.Namespaces, Workloads: g.wanting}
	s.ControlPlane, s.Upkeep, s.Directives = g.controlPlane.at(now), g.upkeep(now), append(s.Directives, g.directives...)
	v := &survey{Graph: g, now: now, wanted: map[model.Subject]bool{}, asked: map[model.Subject]bool{}}
	g.expireAnswers(now)
	v.faults, v.census = v.misrouted(), g.takeCensus(now)
	subjects := g.troubled(now)
	for _, subject := range append(g.lasting(slices.AppendSeq(v.misdeclared(), maps.Keys(v.faults)), now), v.census.stranded()...) {
		subjects[subject] = true
	}
	for _, subject := range also {
		subjects[subject], v.wanted[subject] = true, true
	}
	s.Runbooks = g.shelved(subjects)
	s.Patients = v.patients(subjects)
	v.addHosts(s, subjects)
	s.Sleep = v.sleep()
	s.Fallen, s.Questions = v.fallenServices(s.Patients), v.questions(s.Hosts)
	return s
}

func (v *survey) patients(subjects map[model.Subject]bool) (patients []model.Patient) {
	sorted := make([]model.Subject, 0, len(subjects))
	for subject := range subjects {
		if !v.namespaces[subject.Namespace].Terminating {
			sorted = append(sorted, subject)
		}
	}
	slices.SortFunc(sorted, model.Subject.Compare)
	patients = slices.Grow(patients, len(sorted))[:len(sorted)]
	for i, subject := range sorted {
		v.patient(subject, &patients[i])
	}
	return patients
}

// addHosts adds the nodes that bear on the patients. A record of such a node or its rack is a patient too, at rest or not: it may be on probation.
func (v *survey) addHosts(s *model.Snapshot, present map[model.Subject]bool) {
	var racks []string
	for i := range s.Patients {
		if s.Patients[i].Kind == model.KindRack {
			racks = append(racks, s.Patients[i].Name)
		}
	}
	s.Hosts, s.Fleet = v.census.finish(racks)
	before := len(s.Patients)
	for i := range s.Hosts {
		for _, subject := range []model.Subject{s.Hosts[i].Subject, {Kind: model.KindRack, Name: s.Hosts[i].Rack}} {
			if v.records.all[subject] != nil && !present[subject] {
				s.Patients, present[subject] = append(s.Patients, model.Patient{}), true
				v.patient(subject, &s.Patients[len(s.Patients)-1])
			}
		}
	}
	if len(s.Patients) > before {
		slices.SortFunc(s.Patients, func(a, b model.Patient) int { return a.Compare(b.Subject) })
	}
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
	for i := range hosts {
		if !hosts[i].Ignored {
			q.Nodes = append(q.Nodes, hosts[i].Name)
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
	found := slices.AppendSeq(g.infrastructure(), maps.Keys(g.records.all))
	found = slices.AppendSeq(slices.AppendSeq(found, maps.Keys(g.noticed)), maps.Keys(g.shelf.runbooks))
	for book, runs := range g.shelf.runs {
		found = append(found, book)
		for name := range runs {
			found = append(found, runs[name].Subject)
		}
	}
	found = slices.DeleteFunc(found, func(s model.Subject) bool { return !matches(s) })
	for _, o := range g.owners {
		w := o.workload()
		podMatches := func(p *pod) bool {
			return matches(w.Subject) || matches(model.Subject{Kind: model.KindPod, Namespace: o.Namespace, Name: g.traitsOf(p).Name})
		}
		if o.watched() && matches(o.Subject) {
			found = append(found, o.Subject)
		} else if w != nil && slices.ContainsFunc(o.pods, podMatches) {
			found = append(found, w.Subject)
		}
	}
	slices.SortFunc(found, model.Subject.Compare)
	return slices.Compact(found)
}

func (g *Graph) troubled(now time.Time) map[model.Subject]bool {
	subjects := maps.Clone(g.records.dueAt(now))
	for p := range g.unsteady {
		if p.ready && p.whole.ReadyFor(now) >= policy.LongestSteadyAfter {
			delete(g.unsteady, p)
			g.putAway(p)
		} else if w := p.workload(); w.lives() {
			subjects[w.Subject] = true
		}
	}
	for subject := range g.short {
		subjects[subject] = true
	}
	for _, subject := range g.obstructed(now) {
		subjects[subject] = true
	}
	return subjects
}
