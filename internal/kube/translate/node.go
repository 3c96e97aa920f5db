package translate

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// drainTaints are how Kubernetes and the autoscalers mark a node that is being emptied, or has been fenced.
var drainTaints = []string{
	corev1.TaintNodeUnschedulable, corev1.TaintNodeOutOfService, "ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption",
}

// OwnTaint is true of Suture's taint. One with its key and another effect is a person's.
func OwnTaint(t corev1.Taint) bool {
	return t.Key == v1alpha1.TaintKey && t.Effect == corev1.TaintEffectNoSchedule
}

// Node gives the small node.
func Node(n *corev1.Node) model.Node {
	out := model.Node{
		Ref: ref(kube.Nodes.GroupVersionKind, n), Version: n.ResourceVersion, Labels: n.Labels, Created: n.CreationTimestamp.UTC(),
		Address: address(n), Port: int(n.Status.DaemonEndpoints.KubeletEndpoint.Port),
		Boot:        n.Status.NodeInfo.BootID + " " + n.Status.NodeInfo.KubeletVersion,
		Allocatable: resources(n.Status.Allocatable),
		Cordoned:    n.Spec.Unschedulable || n.DeletionTimestamp != nil,
	}
	for _, t := range n.Spec.Taints {
		if OwnTaint(t) {
			out.Tainted = true
		} else if t.Effect != corev1.TaintEffectPreferNoSchedule {
			out.Taints = append(out.Taints, model.Taint{Key: t.Key, Value: t.Value, Effect: string(t.Effect)})
			out.Cordoned = out.Cordoned || slices.Contains(drainTaints, t.Key)
		}
	}
	out.TaintsApplied = slices.ContainsFunc(n.ManagedFields, func(m metav1.ManagedFieldsEntry) bool {
		return m.Operation == metav1.ManagedFieldsOperationApply && m.FieldsV1 != nil && strings.Contains(m.FieldsV1.String(), `"f:taints"`)
	})
	for _, c := range n.Status.Conditions {
		out.Ready = out.Ready || (c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue)
		if mayBeFault(c) {
			out.Conditions = append(out.Conditions, model.Condition{
				Type: model.Line(fmt.Sprintf("%.316s", c.Type)), True: c.Status == corev1.ConditionTrue, Since: c.LastTransitionTime.UTC(),
				Words: model.Line(fmt.Sprintf("condition %s is %s: %s", c.Type, c.Status, words(c.Reason, c.Message))),
			})
		}
	}
	return out
}

// mayBeFault reads a condition of readiness, such as EKS's KernelReady, the other way round from the rest.
func mayBeFault(c corev1.NodeCondition) bool {
	switch {
	case c.Type == corev1.NodeReady:
		return c.Status != corev1.ConditionTrue
	case strings.HasSuffix(string(c.Type), "Ready"):
		return c.Status == corev1.ConditionFalse
	default:
		return c.Status == corev1.ConditionTrue
	}
}

// address is an IP address. A name would be resolved anew at each check, and a fault of DNS would pass for the node's.
// A kubelet writes the field, and it goes into URLs. An unspecified address would lead to the replica's own machine.
func address(n *corev1.Node) string {
	for _, kind := range []corev1.NodeAddressType{corev1.NodeInternalIP, corev1.NodeExternalIP} {
		for _, a := range n.Status.Addresses {
			if ip, err := netip.ParseAddr(a.Address); a.Type == kind && err == nil && ip.Zone() == "" && !ip.Unmap().IsUnspecified() {
				return a.Address
			}
		}
	}
	return ""
}

// Lease reads a node's Lease.
func Lease(l *coordinationv1.Lease) topology.LeaseSeen {
	seen := topology.LeaseSeen{Node: l.Name}
	if l.Spec.RenewTime != nil {
		seen.Heartbeat = l.Spec.RenewTime.UTC()
	}
	return seen
}
