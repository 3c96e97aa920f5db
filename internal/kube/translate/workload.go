package translate

import (
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
)

func workload(r kube.Resource, o metav1.Object, desired, ready int) model.Workload {
	manager, _ := controller(o)
	_, saved := o.GetAnnotations()[v1alpha1.SavedAnnotation]
	asleep := saved && desired == 0
	return model.Workload{
		Ref: ref(r.GroupVersionKind, o), Manager: manager.Kind, Labels: o.GetLabels(), OptOut: optOut(o),
		Desired: desired, ReadyPods: ready, Written: written(o), Asleep: asleep, EditedAsleep: asleep && editedSinceSleep(o), Woke: lastRoused(o),
	}
}

// lastRoused is the time of sleep's latest write to an object. Waking leaves no other mark for a cold start to find.
func lastRoused(o metav1.Object) (last time.Time) {
	for _, write := range o.GetManagedFields() {
		if write.Manager == kube.SleepManager && write.Time != nil {
			last = model.Later(last, write.Time.UTC())
		}
	}
	return last
}

// editedSinceSleep passes over a write to the status or the scale, which makes no revision.
func editedSinceSleep(o metav1.Object) bool {
	slept := lastRoused(o)
	return !slept.IsZero() && slices.ContainsFunc(o.GetManagedFields(), func(write metav1.ManagedFieldsEntry) bool {
		return write.Subresource == "" && write.Time != nil && write.Time.After(slept)
	})
}

// revisionNumber is what a Deployment and its latest ReplicaSet have in common. It is 0 where there is none.
func revisionNumber(o metav1.Object) int64 {
	number, _ := strconv.ParseInt(o.GetAnnotations()["deployment.kubernetes.io/revision"], 10, 64)
	return number
}

// Deployment describes a Deployment.
func Deployment(d *appsv1.Deployment) model.Workload {
	w := workload(kube.Deployments, d, int(ptr.Deref(d.Spec.Replicas, 1)), int(d.Status.ReadyReplicas))
	w.Number, w.Recreate = revisionNumber(d), d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
	w.Outdated = max(0, int(d.Status.Replicas-d.Status.UpdatedReplicas))
	for _, c := range d.Status.Conditions {
		switch {
		case c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason != "FailedDelete":
			w.Obstacle = obstacle.OfCreation(d.Namespace, c.Message, c.LastTransitionTime.UTC())
		case c.Reason == "ReplicaSetCreateError":
			w.Obstacle, w.Rollout = obstacle.OfCreation(d.Namespace, c.Message, c.LastTransitionTime.UTC()), model.RolloutStalled
		case c.Type != appsv1.DeploymentProgressing || d.Spec.Paused:
		case c.Status == corev1.ConditionFalse:
			w.Rollout = model.RolloutStalled
		case c.Reason == "NewReplicaSetAvailable" && d.Status.UpdatedReplicas == d.Status.Replicas:
			w.Rollout = model.RolloutComplete
		default:
			w.Rollout = model.RolloutProgressing
		}
	}
	return w
}

// StatefulSet describes a StatefulSet.
func StatefulSet(s *appsv1.StatefulSet) model.Workload {
	w := workload(kube.StatefulSets, s, int(ptr.Deref(s.Spec.Replicas, 1)), int(s.Status.ReadyReplicas))
	w.Latest, w.Outdated = s.Status.UpdateRevision, max(0, int(s.Status.Replicas-s.Status.UpdatedReplicas))
	w.Ordinals = &model.Ordinals{Current: s.Status.CurrentRevision, OnDelete: s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType}
	if update := s.Spec.UpdateStrategy.RollingUpdate; update != nil {
		w.Ordinals.Partition = int(ptr.Deref(update.Partition, 0))
		w.Outdated = max(0, w.Outdated-w.Ordinals.Partition) // those below it are meant to stay behind
	} else if !w.Ordinals.OnDelete { // the controller then goes by its count of pods on the current revision, less the one that left
		w.Ordinals.Partition = max(0, int(s.Status.CurrentReplicas)-1)
	}
	if s.Spec.Ordinals != nil {
		w.Ordinals.Start = int(s.Spec.Ordinals.Start)
		w.Ordinals.Partition += w.Ordinals.Start
	}
	return w
}

// DaemonSet describes a DaemonSet. Its status does not name its latest revision.
func DaemonSet(d *appsv1.DaemonSet) model.Workload {
	w := workload(kube.DaemonSets, d, int(d.Status.DesiredNumberScheduled), int(d.Status.NumberReady))
	w.Outdated = max(0, int(d.Status.CurrentNumberScheduled-d.Status.UpdatedNumberScheduled))
	if d.Spec.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType && d.Status.UpdatedNumberScheduled < d.Status.DesiredNumberScheduled {
		w.Rollout = model.RolloutProgressing
	}
	return w
}

// Rollout describes an Argo Rollout. It is guarded until its latest revision is its stable one, or it is aborted.
func Rollout(r *unstructured.Unstructured) model.Workload {
	desired, set, _ := unstructured.NestedInt64(r.Object, "spec", "replicas")
	if !set {
		desired = 1
	}
	ready, _, _ := unstructured.NestedInt64(r.Object, "status", "readyReplicas")
	pods, _, _ := unstructured.NestedInt64(r.Object, "status", "replicas")
	updated, _, _ := unstructured.NestedInt64(r.Object, "status", "updatedReplicas")
	latest, _, _ := unstructured.NestedString(r.Object, "status", "currentPodHash")
	stable, _, _ := unstructured.NestedString(r.Object, "status", "stableRS")
	aborted, _, _ := unstructured.NestedBool(r.Object, "status", "abort")

	w := workload(kube.Rollouts, r, int(desired), int(ready))
	w.Rollout, w.Outdated = model.RolloutGuarded, max(0, int(pods-updated))
	if stable != "" && (stable == latest || aborted) {
		latest, w.Rollout = stable, model.RolloutUnreported
	}
	if latest != "" {
		w.Latest = w.Name + "-" + latest
	}
	return w
}

// ReplicaSet gives the link from a ReplicaSet to its workload.
func ReplicaSet(rs *appsv1.ReplicaSet) topology.ReplicaSetSeen {
	self := ref(kube.ReplicaSets.GroupVersionKind, rs)
	link := topology.ReplicaSetSeen{ReplicaSet: self.Subject, Owner: self, Number: revisionNumber(rs)}
	if owner, owned := controller(rs); owned {
		link.Owner = owner
	}
	return link
}

// Budget describes a PodDisruptionBudget. One whose selector is invalid selects nothing, as for the Eviction API.
func Budget(b *policyv1.PodDisruptionBudget) topology.BudgetSeen {
	selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector)
	if err != nil {
		selector = labels.Nothing()
	}
	return topology.BudgetSeen{Namespace: b.Namespace, Selector: selector, Budget: model.DisruptionBudget{
		Name:           b.Name,
		AlwaysAllow:    ptr.Deref(b.Spec.UnhealthyPodEvictionPolicy, policyv1.IfHealthyBudget) == policyv1.AlwaysAllow,
		Allowed:        b.Status.DisruptionsAllowed,
		CurrentHealthy: b.Status.CurrentHealthy,
		DesiredHealthy: b.Status.DesiredHealthy,
	}}
}
