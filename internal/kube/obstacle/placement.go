package obstacle

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// The scheduler gives each node's first objection. These rows are in the reverse order of its
// filters, so that the summary is about the nodes that came closest to fitting.
var misfits = wordings{
	{
		pattern: says(`persistentvolumeclaim "` + objectName + `" not found`), culprit: model.KindClaim,
		summary: "Claim ${name} does not exist.", advice: "Create it, or correct claimName.",
	},
	{
		pattern: says(`persistentvolumeclaim "` + objectName + `"`), culprit: model.KindClaim, passing: true,
		summary: "Claim ${name} cannot be used.", advice: "See: kubectl describe pvc -n ${namespace} ${name}",
	},
	{
		pattern: says(`pod (anti-)?affinity|pods anti-affinity`), passing: true,
		summary: "No node meets the rules on which pods it may run beside.", advice: "Relax its pod affinity or anti-affinity, or add a node.",
	},
	{
		pattern: says(`topology spread`), passing: true,
		summary: "No node meets its spread constraints.", advice: "Relax topologySpreadConstraints, or add a node where one is lacking.",
	},
	{
		pattern: says(`unbound immediate|persistent volumes to bind|enough free storage|VolumeBinding`), passing: true, awaits: model.AwaitsClaim,
		summary: "A claim of its has no volume.", advice: "See: kubectl describe pvc -n ${namespace}",
	},
	{
		pattern: says(`volume node affinity|PersistentVolume's node affinity|volume zone|ReadWriteOncePod|max volume count`), passing: true, awaits: model.AwaitsClaim,
		summary: "No node that fits it can have its volumes.", advice: "Make room on a node that can reach them, or free them. See: kubectl describe pvc -n ${namespace}",
	},
	{
		pattern: says(`Insufficient (?P<resource>[-\w./]*\w)`), passing: true,
		summary: "No node that it may use has enough ${resource} free.", advice: "Lower its request for ${resource}, or add a node that has room.",
	},
	{pattern: says(`Too many pods`), passing: true, summary: "The nodes that it may use are full.", advice: "Add a node."},
	{
		pattern: says(`free ports`), passing: true,
		summary: "Its host port is taken on every node that it may use.", advice: "Drop the hostPort, run fewer replicas, or add a node.",
	},
	{
		pattern: says(`node affinity/selector`), passing: true,
		summary: "No node that it may use matches its selector or affinity.", advice: "Correct nodeSelector or nodeAffinity, or label a node.",
	},
	{
		pattern: says(`untolerated taint|were unschedulable`), passing: true,
		summary: "Every node is cordoned, or has a taint that it does not tolerate.", advice: "Add a toleration, or free a node.",
	},
	{passing: true, summary: "No node takes its pods.", advice: "Change what it asks for, or add a node that fits."},
}

func ofPlacement(p *corev1.Pod) *model.Obstacle {
	if len(p.Spec.SchedulingGates) > 0 {
		return gated(p)
	}
	for _, c := range p.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status != corev1.ConditionTrue && c.Reason != corev1.PodReasonSchedulingGated {
			return misfits.read(v1alpha1.CauseUnschedulable, p.Namespace, c.Reason, c.Message)
		}
	}
	return unjudged(
		fmt.Sprintf("Scheduler %s has not placed its pods, and has not said why.", p.Spec.SchedulerName),
		"schedulerName: "+p.Spec.SchedulerName, "Check that a scheduler of that name is running.")
}

func gated(p *corev1.Pod) *model.Obstacle {
	var names []string
	for _, gate := range p.Spec.SchedulingGates {
		names = append(names, gate.Name)
	}
	return unjudged("A scheduling gate holds its pods back.",
		corev1.PodReasonSchedulingGated+": "+strings.Join(names, ", "), "Check the controller that is to lift the gate.")
}

func unjudged(summary, words, advice string) *model.Obstacle {
	return &model.Obstacle{
		Cause: v1alpha1.CauseUnschedulable, Passing: true, Awaits: model.AwaitsScheduler,
		Summary: model.Line(summary), Words: []string{model.Line(words)}, Advice: advice,
	}
}
