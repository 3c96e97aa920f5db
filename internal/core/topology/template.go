package topology

import (
	"maps"
	"slices"
	"strings"

	"suture.dev/suture/internal/core/model"
)

// labelling tells, for each namespace, one state of its templates' labels from another.
type labelling struct {
	changes uint64
	of      map[string]uint64
}

func (g *Graph) putTemplate(workload model.Subject, t *Template) {
	old := g.templates[workload.Namespace][workload]
	if g.templates.put(workload.Namespace, workload, t); old == nil || !maps.Equal(old.Labels, t.Labels) {
		g.relabel(workload.Namespace)
	}
}

func (g *Graph) dropTemplate(workload model.Subject) {
	if g.templates[workload.Namespace][workload] != nil {
		g.templates.drop(workload.Namespace, workload)
		g.relabel(workload.Namespace)
	}
}

func (g *Graph) relabel(namespace string) {
	g.labelling.changes++
	if g.labelling.of[namespace] = g.labelling.changes; len(g.templates[namespace]) == 0 {
		delete(g.labelling.of, namespace)
	}
}

func (g *Graph) seeTemplate(workload model.Subject, t *Template) {
	g.putTemplate(workload, t)
	if delete(g.declaring, workload); len(t.Declared.Needs)+len(t.Declared.Problems) > 0 {
		g.declaring[workload] = t
	}
}

// suitors are the workloads whose templates a Service's selector may be meant for. They are kept, since in a namespace
// that sleeps each Snapshot asks this of every Service.
func (g *Graph) suitors(s *service) []model.Subject {
	if current := g.labelling.of[s.spec.Namespace]; s.suitorsOf != current {
		s.suitors, s.suitorsOf = nil, current
		for workload, t := range g.templates[s.spec.Namespace] {
			if _, may := maySelect(s.spec.Selector, workload, t); may {
				s.suitors = append(s.suitors, workload)
			}
		}
	}
	return s.suitors
}

// maySelect also gives the selector's labels that the pods would have to gain.
func maySelect(selector map[string]string, workload model.Subject, t *Template) (gained []string, may bool) {
	for key, value := range selector {
		switch own, has := t.Labels[key]; {
		case has && own != value:
			return nil, false
		case !has:
			gained = append(gained, key)
		}
	}
	if len(gained) == len(selector) {
		return nil, len(selector) == 1 && strings.HasPrefix(selector["statefulset.kubernetes.io/pod-name"], workload.Name+"-")
	}
	return slices.DeleteFunc(gained, func(key string) bool { return slices.Contains(controllerLabels, key) }), true
}
