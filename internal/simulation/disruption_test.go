package simulation

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// disruptionBudget is an app's PodDisruptionBudget, with a maxUnavailable of 1.
type disruptionBudget struct {
	unhealthy policyv1.UnhealthyPodEvictionPolicyType
}

func (a *app) budgetStatus() policyv1.PodDisruptionBudgetStatus {
	healthy, desired := int32(a.readyPods()), int32(max(0, a.replicas-1))
	return policyv1.PodDisruptionBudgetStatus{CurrentHealthy: healthy, DesiredHealthy: desired, DisruptionsAllowed: max(0, healthy-desired)}
}

func (a *app) budgetEvents() topology.Several {
	if a.budget == nil {
		return nil
	}
	return topology.Several{translate.Budget(&policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: a.Namespace, Name: a.Name},
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: a.manifest.Spec.Template.Labels}, UnhealthyPodEvictionPolicy: &a.budget.unhealthy},
		Status:     a.budgetStatus(),
	})}
}

// evictable is the Eviction API's answer.
func (p *pod) evictable() bool {
	if p.app.budget == nil || p.Status.Phase == corev1.PodPending {
		return true
	}
	status := p.app.budgetStatus()
	inBudget := status.CurrentHealthy >= status.DesiredHealthy && status.DesiredHealthy > 0
	return status.DisruptionsAllowed > 0 || (!p.available() && (inBudget || p.app.budget.unhealthy == policyv1.AlwaysAllow))
}
