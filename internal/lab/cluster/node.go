package cluster

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/fault"
)

// Node gives a node faults. They hit whichever pods are on it or land there.
type Node struct {
	Name    string
	cluster *Cluster
}

// Node returns a node by its name. If there is none, each of its methods says so.
func (c *Cluster) Node(name string) Node { return Node{Name: name, cluster: c} }

// Unplug makes every packet to and from the node vanish. Its pods run on.
func (n Node) Unplug() error { return n.setCut(fault.Cable, true) }

// PlugIn undoes Unplug, and leaves the node's other faults.
func (n Node) PlugIn() error { return n.setCut(fault.Cable, false) }

// CutPodNetwork takes the network from the node's pods, so that they fail their probes. The node stays Ready.
func (n Node) CutPodNetwork() error { return n.setCut(fault.PodNetwork, true) }

// FirewallKubelet makes the kubelet's port silent. The node is otherwise well.
func (n Node) FirewallKubelet() error { return n.setCut(fault.KubeletPort, true) }

// SetInodeUse uses up a share of the inodes of the node's filesystem. A real kubelet evicts pods above 0.95.
func (n Node) SetInodeUse(share float64) error {
	if err := checkShare(share); err != nil {
		return err
	}
	return n.do(func(m machine) error { return m.SetInodeUse(share) })
}

// Mend undoes every fault but SetCondition and RestartKubelet. Pods in back-off still wait for their restart.
func (n Node) Mend() error { return n.do(machine.Mend) }

// SetCondition sets a condition as node-problem-detector does, which kubelets leave alone. Its times are filled in.
func (n Node) SetCondition(ctx context.Context, condition corev1.NodeCondition) error {
	return n.do(func(machine) error {
		var node corev1.Node
		if err := n.cluster.client.Get(ctx, client.ObjectKey{Name: n.Name}, &node); err != nil {
			return err
		}
		condition.LastHeartbeatTime, condition.LastTransitionTime = metav1.Now(), metav1.Now()
		for _, old := range node.Status.Conditions {
			if old.Type == condition.Type && old.Status == condition.Status {
				condition.LastTransitionTime = old.LastTransitionTime
			}
		}
		encoded, err := json.Marshal(condition)
		if err != nil {
			return err
		}
		patch := fmt.Appendf(nil, `{"status":{"conditions":[%s]}}`, encoded)
		return n.cluster.client.Status().Patch(ctx, &node, client.RawPatch(types.StrategicMergePatchType, patch))
	})
}

func (n Node) setCut(cut fault.Cut, broken bool) error {
	return n.do(func(m machine) error { return m.SetCut(cut, broken) })
}

func (n Node) do(change func(machine) error) error {
	m, exists := n.cluster.machines.Load(n.Name)
	if !exists {
		return fmt.Errorf("the lab has no node named %q", n.Name)
	}
	if err := change(m.(machine)); err != nil {
		return fmt.Errorf("changing %s: %w", n.Name, err)
	}
	return nil
}

func checkShare(share float64) error {
	if share >= 0 && share <= 1 {
		return nil
	}
	return fmt.Errorf("%v is no share: give one from 0 to 1", share)
}
