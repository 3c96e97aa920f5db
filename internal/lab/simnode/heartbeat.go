package simnode

import (
	"context"
	"runtime"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

const (
	leaseSeconds  = 40
	renewInterval = 10 * time.Second
)

func (n *Node) object() *corev1.Node {
	capacity := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("16"),
		corev1.ResourceMemory:           resource.MustParse("64Gi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
		corev1.ResourcePods:             resource.MustParse("110"),
	}
	wellKnown := labels.Set{corev1.LabelHostname: n.config.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: runtime.GOARCH}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.config.Name, Labels: labels.Merge(wellKnown, n.config.Labels)},
		Spec:       corev1.NodeSpec{Taints: n.config.Taints},
		Status: corev1.NodeStatus{
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(n.kubelet.number)}},
			Capacity:        capacity,
			Allocatable:     capacity,
			Conditions:      healthyConditions(),
			Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeInternalIP, Address: n.address},
				{Type: corev1.NodeHostName, Address: n.config.Name},
			},
			NodeInfo: corev1.NodeSystemInfo{OperatingSystem: "linux", Architecture: runtime.GOARCH, OSImage: "simulated"},
		},
	}
}

func healthyConditions() []corev1.NodeCondition {
	conditions := []corev1.NodeCondition{
		{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientMemory"},
		{Type: corev1.NodeDiskPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasNoDiskPressure"},
		{Type: corev1.NodePIDPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientPID"},
		{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady"},
	}
	for i := range conditions {
		conditions[i].LastHeartbeatTime, conditions[i].LastTransitionTime = metav1.Now(), metav1.Now()
	}
	return conditions
}

func (n *Node) heartbeat(ctx context.Context, uid types.UID) {
	if n.silent() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, renewInterval)
	defer cancel()
	n.note(ctx, "renewing the Lease", n.renewLease(ctx, uid))
	n.note(ctx, "reporting the node's status", n.restoreConditions(ctx))
}

// renewLease reads the Lease only after a failure, as a kubelet does.
func (n *Node) renewLease(ctx context.Context, owner types.UID) (err error) {
	spec := coordinationv1.LeaseSpec{
		HolderIdentity:       &n.config.Name,
		LeaseDurationSeconds: new(int32(leaseSeconds)),
		RenewTime:            new(metav1.NowMicro()),
	}
	leases, lease := n.client.CoordinationV1().Leases(corev1.NamespaceNodeLease), n.lease
	if n.lease = nil; lease == nil {
		lease, err = leases.Get(ctx, n.config.Name, metav1.GetOptions{})
	}
	switch {
	case apierrors.IsNotFound(err):
		owners := []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: n.config.Name, UID: owner}}
		lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: n.config.Name, OwnerReferences: owners}, Spec: spec}
		lease, err = leases.Create(ctx, lease, metav1.CreateOptions{})
	case err == nil:
		lease.Spec = spec
		lease, err = leases.Update(ctx, lease, metav1.UpdateOptions{})
	}
	if err == nil {
		n.lease = lease
	}
	return err
}

// restoreConditions takes back the Unknown that the node controller writes after a silence.
func (n *Node) restoreConditions(ctx context.Context) error {
	node, err := n.client.CoreV1().Nodes().Get(ctx, n.config.Name, metav1.GetOptions{ResourceVersion: "0"})
	if err != nil {
		return err
	}
	changed := false
	for _, healthy := range healthyConditions() {
		if i := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == healthy.Type && c.Status == corev1.ConditionUnknown
		}); i >= 0 {
			node.Status.Conditions[i], changed = healthy, true
		}
	}
	if changed {
		_, err = n.client.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})
	}
	return err
}
