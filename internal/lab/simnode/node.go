// Package simnode stands in for kubelets. A simulated node registers itself, renews its Lease
// and reports for each of its pods what a kubelet would, without running anything.
package simnode

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

const (
	// address is the only loopback address that every system has.
	address = "127.0.0.1"

	leaseSeconds  = 40
	renewInterval = 10 * time.Second
)

// Config describes a simulated node.
type Config struct {
	Name   string
	Labels map[string]string
	// API holds the node's own credentials.
	API *rest.Config
	// Addresses is shared by the nodes of a cluster.
	Addresses *Addresses
	// Log receives failed requests, all of which are tried again.
	Log *slog.Logger
}

// Node is a running stand-in for a kubelet.
type Node struct {
	config  Config
	core    coreclient.CoreV1Interface
	leases  coordinationclient.LeaseInterface
	cancel  context.CancelFunc
	workers sync.WaitGroup
}

// Start registers a node, which then runs until Stop and not just until ctx ends.
func Start(ctx context.Context, config Config) (*Node, error) {
	core, err := coreclient.NewForConfig(config.API)
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", config.Name, err)
	}
	coordination, err := coordinationclient.NewForConfig(config.API)
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", config.Name, err)
	}
	n := &Node{config: config, core: core, leases: coordination.Leases(corev1.NamespaceNodeLease)}
	if _, err := core.Nodes().Create(ctx, n.object(), metav1.CreateOptions{}); err != nil {
		return nil, fmt.Errorf("registering %s: %w", config.Name, err)
	}
	ctx, n.cancel = context.WithCancel(context.WithoutCancel(ctx))
	n.workers.Go(func() { wait.UntilWithContext(ctx, n.heartbeat, renewInterval) })
	n.workers.Go(func() { n.watchPods(ctx) })
	return n, nil
}

// Stop makes the node fall silent, as if it had lost power.
func (n *Node) Stop() {
	n.cancel()
	n.workers.Wait()
}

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
		Status: corev1.NodeStatus{
			Capacity:    capacity,
			Allocatable: capacity,
			Conditions:  healthyConditions(),
			Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeInternalIP, Address: address},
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

func (n *Node) heartbeat(ctx context.Context) {
	n.note(ctx, "renewing the Lease", n.renewLease(ctx))
	n.note(ctx, "reporting the node's status", n.restoreConditions(ctx))
}

func (n *Node) renewLease(ctx context.Context) error {
	spec := coordinationv1.LeaseSpec{
		HolderIdentity:       &n.config.Name,
		LeaseDurationSeconds: new(int32(leaseSeconds)),
		RenewTime:            new(metav1.NowMicro()),
	}
	lease, err := n.leases.Get(ctx, n.config.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: n.config.Name}, Spec: spec}
		_, err = n.leases.Create(ctx, lease, metav1.CreateOptions{})
	case err == nil:
		lease.Spec = spec
		_, err = n.leases.Update(ctx, lease, metav1.UpdateOptions{})
	}
	return err
}

// restoreConditions takes back the Unknown that the node controller writes after a silence.
func (n *Node) restoreConditions(ctx context.Context) error {
	node, err := n.core.Nodes().Get(ctx, n.config.Name, metav1.GetOptions{})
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
		_, err = n.core.Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})
	}
	return err
}

// note logs a failed request, unless it only lost a race or was cut off by Stop.
func (n *Node) note(ctx context.Context, doing string, err error) {
	if err != nil && ctx.Err() == nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		n.config.Log.ErrorContext(ctx, doing, "node", n.config.Name, "error", err)
	}
}
