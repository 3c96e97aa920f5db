package report

import (
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func (o Object) infrastructure() bool { return model.Kind(o.Kind).Infrastructure() }

// bearingOn leaves out the nodes and racks that are known to bear only on other namespaces. A
// command that reads one namespace cannot see the others' pods, so it also goes by what was recorded.
func bearingOn(namespaces []string, findings []Finding, recorded map[Object][]v1alpha1.Culprit) []Finding {
	bears, elsewhere := map[Object]bool{}, map[Object]bool{}
	for _, f := range findings {
		if f.Namespace != "" {
			bears[f.Culprit], bears[f.Root] = true, true
		}
	}
	for _, node := range only(findings, isKind(model.KindNode)) {
		affected := slices.Clone(node.Affected)
		for _, workload := range recorded[node.Object] {
			affected = append(affected, ObjectOf(model.SubjectOf(workload)))
		}
		elsewhere[node.Object] = !bears[node.Object] && !concerns(affected, namespaces)
		bears[node.Object] = bears[node.Object] || (len(affected) > 0 && !elsewhere[node.Object])
	}
	for _, rack := range only(findings, isKind(model.KindRack)) {
		has := func(nodes map[Object]bool) bool {
			return slices.ContainsFunc(rack.Affected, func(node Object) bool { return nodes[node] })
		}
		elsewhere[rack.Object] = !bears[rack.Object] && !has(bears) && has(elsewhere)
	}
	return only(findings, func(f Finding) bool { return !elsewhere[f.Object] && !elsewhere[f.Root] })
}

// concerns is false for workloads that are known to lie wholly in other namespaces.
func concerns(affected []Object, namespaces []string) bool {
	return len(namespaces) == 0 || len(affected) == 0 || len(affected) >= v1alpha1.MaxListed ||
		slices.ContainsFunc(affected, func(o Object) bool { return slices.Contains(namespaces, o.Namespace) })
}
