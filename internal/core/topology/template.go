package topology

import (
	"maps"
	"slices"
	"strings"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/packed"
)

// templates tells of those of one namespace.
type templates struct {
	owners []*owner
	// labelling tells one state of their labels from another, and grouping one of which pods are whose. Each is the
	// number of the Snapshot that first has it.
	labelling, grouping uint64
}

// template is nil for a workload that has none.
func (g *Graph) template(o *owner) *Template {
	if o == nil || o.head == nil {
		return nil
	}
	if f := g.files[o]; f != nil && f.template != nil && o.head.template != "" {
		return f.template
	}
	return o.head.template.Unpack(&g.packer)
}

func (g *Graph) putTemplate(o *owner, t *Template) {
	kept := packed.Pack(&g.packer, t)
	if kept == o.headed().template {
		return
	}
	old := g.template(o)
	if g.templates[o.Namespace] == nil {
		g.templates[o.Namespace] = &templates{}
	}
	all := g.templates[o.Namespace]
	if old == nil {
		all.owners = append(all.owners, o)
	}
	if old == nil || !maps.Equal(old.Labels, t.Labels) {
		all.labelling, all.grouping = g.snapshots+1, g.snapshots+1
	}
	o.head.template = kept
	g.declarations.replace(o, old, t)
	g.outdate(o)
}

func (g *Graph) dropTemplate(o *owner) {
	old, all := g.template(o), g.templates[o.Namespace]
	if old == nil {
		return
	}
	o.head.template, all.owners, all.labelling, all.grouping = "", without(all.owners, o), g.snapshots+1, g.snapshots+1
	if g.declarations.replace(o, old, nil); len(all.owners) == 0 {
		delete(g.templates, o.Namespace)
	}
}

// regroup follows the coming or going of a pod, or of a ReplicaSet.
func (g *Graph) regroup(namespace string) {
	if all := g.templates[namespace]; all != nil {
		all.grouping = g.snapshots + 1
	}
}

// suitor is a workload whose template a Service's selector may be meant for, if its pods gain some labels.
type suitor struct {
	*owner
	gained []string
}

// suitors are kept, since in a namespace that sleeps each Snapshot asks this of every Service.
func (v *survey) suitors(s *service) []suitor {
	all := v.templates[s.Spec.Namespace]
	if all == nil {
		return nil
	}
	if s.suitorsOf != all.labelling {
		s.suitors, s.suitorsOf = nil, all.labelling
		for i, labels := range v.labelsOf(all) {
			if gained, may := maySelect(s.Spec.Selector, all.owners[i].Subject, labels); may {
				s.suitors = append(s.suitors, suitor{all.owners[i], gained})
			}
		}
	}
	return s.suitors
}

// labelsOf unpacks a namespace's templates once for each Snapshot.
func (v *survey) labelsOf(all *templates) []map[string]string {
	if v.labels == nil {
		v.labels = map[*templates][]map[string]string{}
	}
	if v.labels[all] == nil {
		for _, o := range all.owners {
			v.labels[all] = append(v.labels[all], v.template(o).Labels)
		}
	}
	return v.labels[all]
}

// maySelect also gives the selector's labels that the pods would have to gain.
func maySelect(selector map[string]string, workload model.Subject, labels map[string]string) (gained []string, may bool) {
	for key, value := range selector {
		switch own, has := labels[key]; {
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
