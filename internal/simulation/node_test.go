package simulation

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

const rackLabel = "example.test/rack"

// node is a machine and its kubelet. Its faults strike whichever pods are on it.
type node struct {
	corev1.Node
	cluster *clock
	pods    []*pod
	// offline keeps its pods from serving, and crashing makes them exit.
	offline, crashing bool
	// unplugged silences it altogether, firewalled only toward the leader, and restarting stops its kubelet alone.
	unplugged, firewalled, restarting bool
	// hiddenFromPeers is how many of the followers cannot reach it.
	hiddenFromPeers int
	// noPulls and noMounts keep new pods from starting.
	noPulls, noMounts bool
	// flagged is a detector's condition.
	flagged    bool
	readings   map[model.Dimension]float64
	throttling map[string]float64
	// skew is how far its clock is ahead of the cluster's.
	skew time.Duration

	// heartbeat is when it last renewed its Lease, and renewal the time that it wrote there.
	heartbeat, renewal time.Time
	// ailed is when it last had a fault, and odd when there was last anything to tell of its kubelet.
	ailed, odd time.Time
	changed    bool
}

// build gives the world so many nodes, in racks of a size. A world with none has pods on nodes that Suture does not see.
func (w *world) build(nodes, rackSize int) {
	for i := range nodes {
		w.addNode(map[string]string{rackLabel: fmt.Sprint("rack-", i/rackSize+1)})
	}
}

func (w *world) addNode(nodeLabels map[string]string) *node {
	w.built++
	name, heartbeat := fmt.Sprint("node-", w.built), w.now().Add(-time.Duration(w.built%10)*time.Second)
	n := &node{cluster: w.clock, readings: map[model.Dimension]float64{}, throttling: map[string]float64{}, changed: true, heartbeat: heartbeat, renewal: heartbeat, odd: w.now()}
	n.ObjectMeta = metav1.ObjectMeta{Name: name, UID: types.UID("uid-" + w.nextVersion()), Labels: labels.Merge(nodeLabels, labels.Set{corev1.LabelHostname: name}), CreationTimestamp: w.stamp()}
	n.Status.Allocatable = corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(110, resource.DecimalSI)}
	n.condition(corev1.NodeReady, corev1.ConditionTrue)
	w.nodes = append(w.nodes, n)
	return n
}

func (w *world) deleteNode(n *node) {
	w.nodes = slices.DeleteFunc(w.nodes, func(other *node) bool { return other == n })
	delete(w.latched, n.subject())
	w.stream(ofNodes, n.Name, func() topology.Event { return topology.NodeGone{Name: n.Name} })
	for _, p := range w.podsOn(n) {
		w.dismiss(p)
	}
}

func (w *world) node(name string) *node {
	if i := slices.IndexFunc(w.nodes, func(n *node) bool { return n.Name == name }); i >= 0 {
		return w.nodes[i]
	}
	return nil
}

func (*world) podsOn(n *node) []*pod { return slices.Clone(n.pods) }

func (n *node) subject() model.Subject { return model.Subject{Kind: model.KindNode, Name: n.Name} }
func (n *node) rack() string           { return n.Labels[rackLabel] }
func (n *node) tainted() bool          { return slices.ContainsFunc(n.Spec.Taints, translate.OwnTaint) }
func (n *node) ready() bool            { return n.Status.Conditions[0].Status == corev1.ConditionTrue }

// heard is true while its kubelet speaks to the API server.
func (n *node) heard() bool { return !n.unplugged && !n.restarting }

// faulty is true while anything is wrong with it, or with the way to its kubelet.
func (n *node) faulty() bool { return n.broken() || n.firewalled || n.hiddenFromPeers > 0 }

func (n *node) broken() bool {
	return !n.heard() || n.offline || n.crashing || n.noPulls || n.noMounts || n.flagged || len(n.readings) > 0
}

func (n *node) seen() topology.NodeSeen  { return topology.NodeSeen{Node: translate.Node(&n.Node)} }
func (n *node) lease() topology.Event    { return topology.LeaseSeen{Node: n.Name, Heartbeat: n.renewal} }
func (n *node) silentFor() time.Duration { return n.cluster.since(n.heartbeat) }

// condition rewrites the transition time even if the status stays, as some detectors do.
func (n *node) condition(kind corev1.NodeConditionType, status corev1.ConditionStatus) {
	i := slices.IndexFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == kind })
	if i < 0 {
		i, n.Status.Conditions = len(n.Status.Conditions), append(n.Status.Conditions, corev1.NodeCondition{})
	}
	at := metav1.NewTime(n.cluster.now().Add(n.skew))
	n.Status.Conditions[i], n.changed = corev1.NodeCondition{Type: kind, Status: status, Reason: "Detected", LastTransitionTime: at}, true
}

func (n *node) deadlock(on bool) {
	n.flagged = on
	n.condition("KernelDeadlock", conditionOf(on))
}

func (n *node) untaint() {
	n.Spec.Taints, n.changed = slices.DeleteFunc(n.Spec.Taints, translate.OwnTaint), true
}

func (n *node) mend() {
	n.offline, n.crashing, n.unplugged, n.firewalled, n.restarting, n.Spec.Unschedulable = false, false, false, false, false, false
	n.deadlock(false)
	clear(n.readings)
}

// tend does what a node's kubelet and the node controller would do this second.
func (w *world) tend(n *node, now time.Time) {
	const notReadyAfter, toleration = 50 * time.Second, 5 * time.Minute
	switch silence := now.Sub(n.heartbeat); {
	case n.heard() && silence >= policy.LeaseInterval:
		n.heartbeat, n.renewal = now, now.Add(n.skew)
		if w.stream(ofLeases, n.Name, n.lease); n.Status.Conditions[0].Status == corev1.ConditionUnknown {
			n.condition(corev1.NodeReady, corev1.ConditionTrue)
		}
	case silence >= notReadyAfter && n.ready():
		n.condition(corev1.NodeReady, corev1.ConditionUnknown)
		for _, p := range n.pods {
			p.setAvailable(false, w.stamp())
		}
	case silence >= notReadyAfter+toleration:
		for _, p := range w.podsOn(n) {
			if !p.stateful() { // whose replacement would wait for it to end
				w.dismiss(p)
			}
		}
	}
	if n.broken() {
		n.ailed = now
	}
	if n.changed {
		w.publish(n)
	}
}

func (w *world) publish(n *node) {
	n.ResourceVersion, n.changed = w.nextVersion(), false
	w.stream(ofNodes, n.Name, func() topology.Event { return n.seen() })
}
