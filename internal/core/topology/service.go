package topology

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// service is a Service with its EndpointSlices, either of which may be seen first.
type service struct {
	spec   *ServiceSeen
	slices map[string]SliceSeen
	gauge
	// portFault is the last finding on its ports, which stands until its endpoints or its spec change.
	portFault *model.Obstacle
	// suitors stand while its spec, and the labelling that they are of, do.
	suitors   []model.Subject
	suitorsOf uint64
}

// gauge is a dependency's state, with Suture's own timers.
type gauge struct {
	state                model.Reach
	since, fell, changed time.Time
	// outage is true if fell is a fall, and not the wait of a new Service for its first endpoint.
	outage    bool
	falseDawn time.Duration
	// first is when the state was first known. An outage before that went unseen.
	first time.Time
	// mark stands for its endpoints, or its DNS answer.
	mark uint64
}

// observe takes in a reading, and says whether it differs from the last.
func (g *gauge) observe(state model.Reach, mark uint64, now time.Time) (news bool) {
	old := *g
	switch lasted := now.Sub(old.since); {
	case state == old.state:
		if state == model.Up && mark != old.mark {
			g.changed = now
		}
	case state == model.Down && old.outage && lasted < policy.OptionalAfter:
		// A server with no readiness probe is up for a moment at each restart. That is one outage, less the moment.
		g.since, g.fell, g.falseDawn = now, old.fell.Add(lasted), max(old.falseDawn, lasted)
	case state == model.Down:
		g.since, g.fell, g.falseDawn, g.outage = now, now, 0, old.state == model.Up
	case old.state == model.Down:
		g.since = now
	default:
		g.first = now
	}
	g.state, g.mark = state, mark
	return state != old.state || g.changed != old.changed
}

// services are all that are known, with the few that each Snapshot must look at.
type services struct {
	all      map[model.Subject]*service
	byDigest map[depend.Digest]model.Subject
	// fallen were up, and went down of late.
	fallen map[model.Subject]bool
	// doubtful may be misrouted: they have no endpoint, a fault, or ports that are yet to be checked.
	doubtful map[model.Subject]bool
}

func newServices() services {
	return services{map[model.Subject]*service{}, map[depend.Digest]model.Subject{}, map[model.Subject]bool{}, map[model.Subject]bool{}}
}

// known gives a Service whose own object has been seen, or nil.
func (ss services) known(subject model.Subject) *service {
	if s := ss.all[subject]; s != nil && s.spec != nil {
		return s
	}
	return nil
}

// update changes what is known of a Service, and says whether that makes a difference to its clients.
func (ss services) update(subject model.Subject, now time.Time, change func(*service)) (urgent bool) {
	s := ss.all[subject]
	if s == nil {
		s = &service{slices: map[string]SliceSeen{}}
		ss.all[subject] = s
	}
	if change(s); s.spec == nil {
		ss.forget(subject)
		return false
	}
	ss.byDigest[depend.DigestOf(subject)], ss.doubtful[subject], s.portFault = subject, true, nil
	wasUp := s.state == model.Up
	state, mark := s.reading()
	if wasUp && state == model.Down {
		ss.fallen[subject] = true
	}
	return s.observe(state, mark, now)
}

func (ss services) forget(subject model.Subject) {
	delete(ss.byDigest, depend.DigestOf(subject))
	delete(ss.fallen, subject)
	delete(ss.doubtful, subject)
	if ss.all[subject].gauge = (gauge{}); len(ss.all[subject].slices) == 0 {
		delete(ss.all, subject)
	}
}

func (s *service) reading() (state model.Reach, mark uint64) {
	if s.spec.External {
		return model.Unseen, 0
	}
	state = model.Down
	for _, slice := range s.slices {
		// Pods that lack every port that it names are listed all the same.
		if slice.Serving > 0 && (!slice.Portless || len(s.spec.Targets) == 0) {
			state, mark = model.Up, mark+slice.Sum
		}
	}
	return state, mark
}

// seedServices sets the timers at a cold start, from what the objects tell.
func (g *Graph) seedServices(fresh Sight, now time.Time) {
	for subject, s := range g.services.all {
		if s.spec == nil || !fresh.covers(subject) {
			continue
		}
		delete(g.services.fallen, subject)
		updated, revised := s.spec.Created, false
		for _, slice := range s.slices {
			updated, revised = model.Later(updated, slice.Updated), revised || slice.Revised
		}
		if updated.After(now) {
			updated = now
		}
		s.gauge = gauge{state: s.state, mark: s.mark, first: updated}
		if s.state != model.Down {
			s.since = g.servedSince(s)
			continue
		}
		if s.since, s.fell, s.outage = updated, updated, revised; revised {
			g.services.fallen[subject] = true
		}
	}
}

// servedSince is when the longest serving of its pods turned Ready.
func (g *Graph) servedSince(s *service) (since time.Time) {
	for _, p := range g.podsBehind(s) {
		if p.Ready && (since.IsZero() || p.Timers.Since.Before(since)) {
			since = p.Timers.Since
		}
	}
	return since
}

func (g *Graph) podsBehind(s *service) []*model.Pod {
	var pods []*model.Pod
	for _, slice := range s.slices {
		for _, uid := range slice.Pods {
			if p := g.pods[uid]; p != nil {
				pods = append(pods, p)
			}
		}
	}
	return pods
}

// fallenServices gives those that fell or came back within policy.Memory, those that a patient's record still points to,
// and those that have slept for longer in a patient's namespace.
func (v *survey) fallenServices(patients []model.Patient) []model.Dependency {
	old := func(s model.Subject) bool { return v.now.Sub(v.services.all[s].since) > policy.Memory }
	maps.DeleteFunc(v.services.fallen, func(s model.Subject, _ bool) bool { return old(s) && !v.overnight(s) })
	if len(patients) == 0 {
		return nil
	}
	subjects, inhabited := maps.Clone(v.services.fallen), map[string]bool{}
	for i := range patients {
		inhabited[patients[i].Namespace] = true
	}
	maps.DeleteFunc(subjects, func(s model.Subject, _ bool) bool { return old(s) && !inhabited[s.Namespace] })
	for i := range patients {
		for _, d := range patients[i].Record.Status.Dependencies {
			if s := model.SubjectOf(d.Culprit); !d.FellAt.IsZero() && v.services.known(s) != nil {
				subjects[s] = true
			}
		}
	}
	var fallen []model.Dependency
	for _, subject := range slices.SortedFunc(maps.Keys(subjects), model.Subject.Compare) {
		fallen = append(fallen, v.service(subject))
	}
	return fallen
}
