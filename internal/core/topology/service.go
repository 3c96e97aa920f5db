package topology

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/packed"
)

// service is a Service, unpacked. It is kept for as long as each Snapshot looks at it.
type service struct {
	serviceFacts
	// looked is the number of the latest Snapshot that did, and described that of the one that made the description.
	looked, described uint64
	description       model.Dependency

	// portFault is the last finding on its ports, which stands until its endpoints or its spec change.
	portFault *model.Obstacle
	// suitors stand while its spec, and the labelling that they are of, do.
	suitors   []suitor
	suitorsOf uint64
	// behind stands while its endpoints, and the grouping that it is of, do.
	behind   behind
	behindOf uint64
}

// serviceFacts are a Service and its EndpointSlices, either of which may be seen first.
type serviceFacts struct {
	Spec   *ServiceSeen
	Slices []slice
	gauge
}

// slice is a SliceSeen, less its names.
type slice struct {
	SliceSeen
	Key  key
	Pods []key
}

func (s *service) putSlice(e SliceSeen) {
	kept := slice{SliceSeen: e, Key: keyOf(e.Name)}
	for _, uid := range e.Pods {
		kept.Pods = append(kept.Pods, keyOf(uid))
	}
	kept.Service, kept.Name, kept.SliceSeen.Pods = model.Subject{}, "", nil
	s.dropSlice(e.Name)
	s.Slices = append(s.Slices, kept)
}

func (s *service) dropSlice(name string) {
	s.Slices = slices.DeleteFunc(s.Slices, func(old slice) bool { return old.Key == keyOf(name) })
}

// services are all that are known, with the few that each Snapshot must look at.
type services struct {
	all  map[depend.Digest]packed.Value[serviceFacts]
	open map[depend.Digest]*service
	// fallen were up, and went down of late.
	fallen map[depend.Digest]bool
	// doubtful may be misrouted: they have no endpoint, a fault, or ports that are yet to be checked.
	doubtful map[depend.Digest]bool
}

func newServices() services {
	return services{map[depend.Digest]packed.Value[serviceFacts]{}, map[depend.Digest]*service{}, map[depend.Digest]bool{}, map[depend.Digest]bool{}}
}

// peek gives what is known under a Service's name, if anything is, and does not keep it open.
func (g *Graph) peek(digest depend.Digest) *service {
	if s := g.services.open[digest]; s != nil {
		return s
	}
	if facts := g.services.all[digest].Unpack(&g.packer); facts != nil {
		return &service{serviceFacts: *facts}
	}
	return nil
}

// openService gives one whose own object has been seen, or nil.
func (g *Graph) openService(digest depend.Digest) *service {
	s := g.peek(digest)
	if s == nil || s.Spec == nil {
		return nil
	}
	if s.looked == 0 {
		g.services.open[digest] = s
	}
	s.looked = g.snapshots
	return s
}

// service is openService, for a subject of any kind.
func (g *Graph) service(subject model.Subject) *service {
	if subject.Kind != model.KindService {
		return nil
	}
	return g.openService(depend.DigestOf(subject))
}

// exists is true of a Service whose own object has been seen.
func (g *Graph) exists(subject model.Subject) bool {
	s := g.peek(depend.DigestOf(subject))
	return s != nil && s.Spec != nil
}

// updateService changes what is known of one, and says whether that makes a difference to its clients.
func (g *Graph) updateService(subject model.Subject, now time.Time, change func(*service)) (urgent bool) {
	ss, digest := &g.services, depend.DigestOf(subject)
	s := cmp.Or(g.peek(digest), &service{})
	change(s)
	if s.portFault, s.behindOf = nil, 0; s.Spec == nil {
		s.gauge = gauge{}
		delete(ss.open, digest)
		delete(ss.fallen, digest)
		delete(ss.doubtful, digest)
	} else {
		state, mark := s.reading()
		if ss.doubtful[digest] = true; s.State == model.Up && state == model.Down {
			ss.fallen[digest] = true
		}
		urgent = s.observe(state, mark, now)
	}
	if ss.all[digest] = packed.Pack(&g.packer, &s.serviceFacts); s.Spec == nil && len(s.Slices) == 0 {
		delete(ss.all, digest)
	}
	return urgent
}

func (s *service) reading() (state model.Reach, mark uint64) {
	if s.Spec.External {
		return model.Unseen, 0
	}
	state = model.Down
	for _, slice := range s.Slices {
		// Pods that lack every port that it names are listed all the same.
		if slice.Serving > 0 && (!slice.Portless || len(s.Spec.Targets) == 0) {
			state, mark = model.Up, mark+slice.Sum
		}
	}
	return state, mark
}
