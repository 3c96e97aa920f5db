package app

import (
	corev1 "k8s.io/api/core/v1"
)

// Spread has pods that are yet to be created spread evenly over the untainted nodes: those named, or all.
func (w *Workload) Spread(spec *corev1.PodSpec, nodes ...string) {
	spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector: w.Selector(), NodeTaintsPolicy: new(corev1.NodeInclusionPolicyHonor),
	}}
	if len(nodes) == 0 {
		return
	}
	named := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: nodes}
	spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{named}}},
	}}}
}
