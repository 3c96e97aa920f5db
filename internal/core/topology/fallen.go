package topology

import (
	"slices"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/packed"
	"suture.dev/suture/internal/core/policy"
)

// seedServices sets the timers at a cold start, from what the objects tell.
func (g *Graph) seedServices(fresh Sight, now time.Time) {
	for digest := range g.services.all {
		if s := g.peek(digest); s.Spec != nil && fresh.covers(s.Spec.Subject) {
			if delete(g.services.fallen, digest); g.seed(s, now) {
				g.services.fallen[digest] = true
			}
			g.services.all[digest] = packed.Pack(&g.packer, &s.serviceFacts)
		}
	}
}

func (g *Graph) seed(s *service, now time.Time) (fallen bool) {
	updated, revised := s.Spec.Created, false
	for _, slice := range s.Slices {
		updated, revised = model.Later(updated, slice.Updated), revised || slice.Revised
	}
	if updated.After(now) {
		updated = now
	}
	if s.gauge = (gauge{State: s.State, Mark: s.Mark, First: updated}); s.State != model.Down {
		s.Since = g.servedSince(s)
		return false
	}
	s.Since, s.Fell, s.Outage = updated, updated, revised
	return revised
}

// servedSince is when the longest serving of its pods turned Ready.
func (g *Graph) servedSince(s *service) (since time.Time) {
	for _, p := range g.behind(s).pods {
		if turned := g.traitsOf(p).Timers.Since; p.ready && (since.IsZero() || turned.Before(since)) {
			since = turned
		}
	}
	return since
}

// fallenServices gives those that fell or came back within policy.Memory, those that a patient's record still points to,
// and those that have slept for longer in a patient's namespace.
func (v *survey) fallenServices(patients []model.Patient) []model.Dependency {
	var found []*service
	for digest := range v.services.fallen {
		switch s := v.openService(digest); {
		case v.now.Sub(s.Since) <= policy.Memory:
			found = append(found, s)
		case !v.overnight(s):
			delete(v.services.fallen, digest)
		case inhabited(patients, s.Spec.Namespace):
			found = append(found, s)
		}
	}
	if len(patients) == 0 {
		return nil
	}
	for i := range patients {
		for _, d := range patients[i].Record.Status.Dependencies {
			if d.FellAt.IsZero() {
				continue
			}
			if s := v.service(model.SubjectOf(d.Culprit)); s != nil {
				found = append(found, s)
			}
		}
	}
	slices.SortFunc(found, func(a, b *service) int { return a.Spec.Compare(b.Spec.Subject) })
	found = slices.Compact(found)
	fallen := slices.Grow([]model.Dependency(nil), len(found))
	for _, s := range found {
		fallen = append(fallen, v.describe(s))
	}
	return fallen
}

func inhabited(patients []model.Patient, namespace string) bool {
	_, found := slices.BinarySearchFunc(patients, namespace, func(p model.Patient, namespace string) int { return strings.Compare(p.Namespace, namespace) })
	return found
}
