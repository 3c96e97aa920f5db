package translate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"suture.dev/suture/internal/core/model"
)

func resources(list corev1.ResourceList) model.Resources {
	return model.Resources{MilliCPU: list.Cpu().MilliValue(), Memory: list.Memory().Value(), Pods: list.Pods().Value()}
}

func fit(p *corev1.Pod) model.Fit {
	f := model.Fit{Requests: resources(resourcehelper.PodRequests(p, resourcehelper.PodResourcesOptions{})), Selectors: nodeSelectors(p.Spec)}
	f.Requests.Pods = 1
	for _, t := range p.Spec.Tolerations {
		// Every pod has these two, and a node that has their taints is no place to move to.
		if t.Key != corev1.TaintNodeNotReady && t.Key != corev1.TaintNodeUnreachable {
			f.Tolerations = append(f.Tolerations, model.Toleration{
				Taint: model.Taint{Key: t.Key, Value: t.Value, Effect: string(t.Effect)}, AnyValue: t.Operator == corev1.TolerationOpExists,
			})
		}
	}
	return f
}

// nodeSelectors gives one label selector for each term of the required node affinity, each with the node selector in it.
func nodeSelectors(spec corev1.PodSpec) (selectors []string) {
	var common []string
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		common = append(common, key+"="+spec.NodeSelector[key])
	}
	terms := []corev1.NodeSelectorTerm{{}}
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		terms = a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	}
	for _, term := range terms {
		parts := slices.Clone(common)
		for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			parts = append(parts, requirement(r))
		}
		if len(parts) > 0 {
			selectors = append(selectors, strings.Join(parts, ","))
		}
	}
	return selectors
}

func requirement(r corev1.NodeSelectorRequirement) string {
	values := strings.Join(r.Values, ",")
	switch r.Operator {
	case corev1.NodeSelectorOpExists:
		return r.Key
	case corev1.NodeSelectorOpDoesNotExist:
		return "!" + r.Key
	case corev1.NodeSelectorOpGt:
		return r.Key + ">" + values
	case corev1.NodeSelectorOpLt:
		return r.Key + "<" + values
	default:
		return r.Key + " " + strings.ToLower(string(r.Operator)) + " (" + values + ")"
	}
}
