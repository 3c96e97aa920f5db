package topology

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/internal/core/model"
)

// controllerLabels are put on pods by their controllers, so no template has them.
var controllerLabels = []string{
	"pod-template-hash", "rollouts-pod-template-hash", "controller-revision-hash", "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index",
}

// describe describes a Service, once for each Snapshot.
func (v *survey) describe(s *service) model.Dependency {
	if s.described == v.snapshots {
		return s.description
	}
	d, backers := s.describe(s.Spec.Subject), v.backers(s)
	d.Backers = backers.subjects
	if s.FalseDawn > 0 && slices.ContainsFunc(v.behind(s).pods, func(p *pod) bool { return p.flickers }) {
		d.FalseDawn = s.FalseDawn
	}
	idle := d.State == model.Down && len(d.Backers) > 0 && !slices.ContainsFunc(backers.owners, (*owner).wantsPods)
	if d.State == model.Down {
		d.Words = "it has no ready endpoint"
	}
	if idle {
		d.Words += ", as " + d.Backers[0].Short() + " is scaled to zero"
	}
	v.noteSleep(&d, backers.owners, idle)
	s.described, s.description = v.snapshots, d
	return d
}

// backers are workloads, in the order of their subjects.
type backers struct {
	owners   []*owner
	subjects []model.Subject
}

func backersOf(owners []*owner) backers {
	slices.SortFunc(owners, func(a, b *owner) int { return a.Compare(b.Subject) })
	b := backers{owners: slices.Compact(owners)}
	for _, o := range b.owners {
		b.subjects = append(b.subjects, o.Subject)
	}
	return b
}

// behind is the pods among a Service's endpoints, and their workloads.
type behind struct {
	pods []*pod
	backers
}

func (g *Graph) behind(s *service) *behind {
	all := g.templates[s.Spec.Namespace]
	if all != nil && all.grouping <= s.behindOf {
		return &s.behind
	}
	var pods []*pod
	var workloads []*owner
	for _, slice := range s.Slices {
		for _, uid := range slice.Pods {
			if p := g.pods[uid]; p != nil {
				pods, workloads = append(pods, p), append(workloads, p.workload())
			}
		}
	}
	s.behind, s.behindOf = behind{pods, backersOf(without(workloads, nil))}, g.snapshots
	return &s.behind
}

// backers are the workloads that have a pod among a Service's endpoints or, where none has, would have.
func (v *survey) backers(s *service) backers {
	if b := v.behind(s).backers; len(b.owners) > 0 {
		return b
	}
	var selected []*owner
	for _, suitor := range v.suitors(s) {
		if v.gains(suitor.owner, suitor.gained) {
			selected = append(selected, suitor.owner)
		}
	}
	return backersOf(selected)
}

// selects is true if a selector is meant for a workload's pods. Beside a label of the template, it
// may ask for one that pods gain as they run, such as a database's role.
func (g *Graph) selects(selector map[string]string, workload model.Subject, t *Template) bool {
	gained, may := maySelect(selector, workload, t.Labels)
	return may && g.gains(g.owner(workload), gained)
}

// gains is true if each of some labels is on one of a workload's pods, or may be once they are back.
func (g *Graph) gains(o *owner, keys []string) bool {
	if len(keys) == 0 || g.unpeopled(o) {
		return true
	}
	lacking := slices.Clone(keys)
	for direct := range o.family {
		for p := range g.moulds(direct.pods) {
			if lacking = slices.DeleteFunc(lacking, labels.Set(p.Labels).Has); len(lacking) == 0 {
				return true
			}
		}
	}
	return false
}
