package gate

import (
	"slices"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func protectedPod(c *Case) model.Verdict {
	var why string
	switch p := c.Pod; {
	case p.Mirror:
		why = "it mirrors a static pod, which only its kubelet can replace"
	case c.Patient.Kind == model.KindPod:
		why = "it has no controller, so nothing would replace it"
	case c.Patient.Kind == model.KindJob:
		why = "its Job decides whether to run it again"
	case c.Patient.Kind == model.KindDaemonSet:
		why = "it belongs to a DaemonSet"
	case p.Critical:
		why = "it has a system-critical priority"
	case policy.SystemNamespace(p.Namespace):
		why = "it is in a system namespace"
	case p.Labels["app.kubernetes.io/name"] == "suture":
		why = "it is one of Suture's own"
	case p.OptOut != "":
		why = "it is marked " + p.OptOut
	case c.Patient.OptOut != "":
		why = "its workload is marked " + c.Patient.OptOut
	default:
		return pass
	}
	return hold(model.ReasonProtected, "Suture never removes pod %s: %s.", c.Pod.Name, why)
}

// kindOptIn asks leave for the workload's own controller too: a database operator's StatefulSet is that operator's.
func kindOptIn(c *Case) model.Verdict {
	if slices.Contains([]model.Kind{model.KindPod, model.KindJob, model.KindDaemonSet}, c.Patient.Kind) {
		return pass // no policy can opt these in, and protected_pod says so
	}
	for _, kind := range []model.Kind{c.Patient.Kind, c.Patient.Manager} {
		if kind != "" && !c.Settings.OptedIn(kind) {
			return hold(model.ReasonKindNotOptedIn, "Pods that a %s controls are replaced only by opt-in. Add %s to the policy's optInKinds.", kind, kind)
		}
	}
	return pass
}

// localData holds a pod that may have the only copy of something: an emptyDir survives a
// container's restart, but not an eviction.
func localData(c *Case) model.Verdict {
	if c.Proposal.Steady > 0 || c.Pod.SafeToEvict {
		return pass
	}
	for _, m := range c.Pod.LocalMounts {
		if !policy.Scratch(m) {
			return hold(model.ReasonLocalData,
				"Pod %s may hold the only copy of the data at %s, which would be lost with it. If that can go, annotate the pod with cluster-autoscaler.kubernetes.io/safe-to-evict=true.",
				c.Pod.Name, m.Path)
		}
	}
	return pass
}

func rollout(c *Case) model.Verdict {
	w := c.Patient
	switch {
	case w.Rollout == model.RolloutGuarded:
		return hold(model.ReasonRollout, "Its controller may be judging a rollout by these pods. Suture leaves them alone until it has seen the rollout end.")
	case w.Rollout == model.RolloutProgressing && c.Pod.Revision != w.Latest:
		return hold(model.ReasonRollout, "The rollout is about to replace pod %s. Suture steps in only if it misses its deadline.", c.Pod.Name)
	case w.Ordinals != nil && w.Ordinals.OnDelete && w.ReturnsOn(c.Pod) != c.Pod.Revision:
		return hold(model.ReasonManualUpdate, "Pod %s would return on revision %s, and with OnDelete that step is a person's: kubectl delete pod -n %s %s",
			c.Pod.Name, w.Latest, w.Namespace, c.Pod.Name)
	default:
		return pass
	}
}
