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

// service describes a Service that is known, once for each Snapshot.
func (v *survey) service(subject model.Subject) model.Dependency {
	if d, described := v.described[subject]; described {
		return d
	}
	s := v.services.known(subject)
	d := s.describe(subject)
	d.Backers = v.backers(s)
	if slices.ContainsFunc(v.podsBehind(s), readyBetweenCrashes) {
		d.FalseDawn = s.falseDawn
	}
	if d.State == model.Down {
		d.Words = "it has no ready endpoint"
		if idle := slices.DeleteFunc(slices.Clone(d.Backers), v.wantsPods); len(idle) > 0 && len(idle) == len(d.Backers) {
			d.Words += ", as " + idle[0].Short() + " is scaled to zero"
		}
	}
	v.noteSleep(&d)
	v.described[subject] = d
	return d
}

func readyBetweenCrashes(p *model.Pod) bool { return !p.Probed && crashed(p) }

func (g gauge) describe(subject model.Subject) model.Dependency {
	return model.Dependency{Subject: subject, State: g.state, Since: g.since, Fell: g.fell, Changed: g.changed}
}

func (g *Graph) wantsPods(workload model.Subject) bool {
	w := g.workloads[workload]
	return w == nil || w.Desired > 0
}

// backers are the workloads that have a pod among a Service's endpoints or, where none has, would have.
func (g *Graph) backers(s *service) []model.Subject {
	var backers []model.Subject
	for _, p := range g.podsBehind(s) {
		if w, linked := g.workloadOf(p); linked {
			backers = append(backers, w.Subject)
		}
	}
	if len(backers) == 0 {
		for _, workload := range g.suitors(s) {
			if g.selects(s.spec.Selector, workload, g.templates[workload.Namespace][workload]) {
				backers = append(backers, workload)
			}
		}
	}
	slices.SortFunc(backers, model.Subject.Compare)
	return slices.Compact(backers)
}

// selects is true if a selector is meant for a workload's pods. Beside a label of the template, it
// may ask for one that pods gain as they run, such as a database's role.
func (g *Graph) selects(selector map[string]string, workload model.Subject, t *Template) bool {
	gained, may := maySelect(selector, workload, t)
	return may && (g.unpeopled(workload) || !slices.ContainsFunc(gained, func(key string) bool {
		return !g.anyPodOf(workload, func(p *model.Pod) bool { return labels.Set(p.Labels).Has(key) })
	}))
}

func (g *Graph) anyPodOf(workload model.Subject, met func(*model.Pod) bool) bool {
	for _, owner := range g.ownersIn(workload) {
		if b := g.broods[owner]; b != nil {
			for _, p := range b.pods {
				if met(p) {
					return true
				}
			}
		}
	}
	return false
}
