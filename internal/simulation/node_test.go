package simulation

import (
	"fmt"
	"maps"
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
	// offline keeps its pods from serving, and crashing makes them exit.
	offline, crashing bool
	// unplugged silences it altogether, firewalled only toward Suture, and restarting stops its kubelet alone.
	unplugged, firewalled, restarting bool
	// hiddenFromPeers is how many of the followers cannot reach it.
	hiddenFromPeers int
	// noPulls and noMounts keep new pods from starting.
	noPulls, noMounts bool
	readings          map[model.Dimension]float64
	throttling        map[string]float64

	heartbeat time.Time
	changed   bool
}

// build gives the world so many nodes, in racks of a size. A world with none has pods on nodes that Suture does not see.
func (w *world) build(nodes, rackSize int) {
	for i := range nodes {
		w.addNode(map[string]string{rackLabel: fmt.Sprint("rack-", i/rackSize+1)})
	}
}

func (w *world) addNode(nodeLabels map[string]string) *node {
	w.built++
	name := fmt.Sprint("node-", w.built)
	n := &node{readings: map[model.Dimension]float64{}, throttling: map[string]float64{}, changed: true, heartbeat: time.Now().Add(-time.Duration(w.built%10) * time.Second)}
	n.ObjectMeta = metav1.ObjectMeta{Name: name, UID: types.UID("uid-" + w.nextVersion()), Labels: labels.Merge(nodeLabels, labels.Set{corev1.LabelHostname: name}), CreationTimestamp: metav1.Now()}
	n.Status.Allocatable = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")}
	n.condition(corev1.NodeReady, corev1.ConditionTrue)
	w.nodes = append(w.nodes, n)
	return n
}

func (w *world) deleteNode(n *node) {
	w.nodes = slices.DeleteFunc(w.nodes, func(other *node) bool { return other == n })
	w.send(topology.NodeGone{Name: n.Name})
	for _, p := range w.podsOn(n) {
		w.remove(p)
	}
}

func (n *node) subject() model.Subject { return model.Subject{Kind: model.KindNode, Name: n.Name} }
func (n *node) tainted() bool          { return slices.ContainsFunc(n.Spec.Taints, translate.OwnTaint) }
func (n *node) ready() bool            { return n.Status.Conditions[0].Status == corev1.ConditionTrue }

// condition rewrites the transition time even if the status stays, as some detectors do.
func (n *node) condition(kind corev1.NodeConditionType, status corev1.ConditionStatus) {
	i := slices.IndexFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == kind })
	if i < 0 {
		i, n.Status.Conditions = len(n.Status.Conditions), append(n.Status.Conditions, corev1.NodeCondition{})
	}
	n.Status.Conditions[i], n.changed = corev1.NodeCondition{Type: kind, Status: status, Reason: "Detected", LastTransitionTime: metav1.Now()}, true
}

func (n *node) untaint() {
	n.Spec.Taints, n.changed = slices.DeleteFunc(n.Spec.Taints, translate.OwnTaint), true
}

func (w *world) podsOn(n *node) (pods []*pod) {
	for _, a := range w.apps {
		for _, p := range a.pods {
			if p.node == n {
				pods = append(pods, p)
			}
		}
	}
	return pods
}

// tend does what a node's kubelet and the node controller would do this second, and what Suture would learn of it.
func (w *world) tend(n *node) {
	if !n.unplugged && !n.restarting && !w.etcdStopped && time.Since(n.heartbeat) >= policy.LeaseInterval {
		n.heartbeat = time.Now()
		w.send(topology.LeaseSeen{Node: n.Name, Heartbeat: n.heartbeat})
		if n.Status.Conditions[0].Status == corev1.ConditionUnknown {
			n.condition(corev1.NodeReady, corev1.ConditionTrue)
		}
	}
	if n.ready() && time.Since(n.heartbeat) >= 50*time.Second && !w.etcdStopped {
		n.condition(corev1.NodeReady, corev1.ConditionUnknown)
		for _, p := range w.podsOn(n) {
			p.Status.Conditions[0] = corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
			p.changed = true
		}
	}
	if n.changed {
		w.publish(n)
	}
	w.send(n.checked())
	if time.Now().Second()%5 == 0 {
		w.send(topology.NodeMeasured{Node: n.Name, Signals: n.signals()})
	}
}

func (w *world) publish(n *node) {
	n.ResourceVersion, n.changed, w.due = w.nextVersion(), false, time.Time{}
	w.send(topology.NodeSeen{Node: translate.Node(n.DeepCopy())})
}

func (n *node) checked() topology.KubeletChecked {
	switch {
	case n.unplugged || n.firewalled:
		return topology.KubeletChecked{Node: n.Name, Answer: topology.Silent, Words: "no answer within 1s"}
	case n.restarting:
		return topology.KubeletChecked{Node: n.Name, Answer: topology.Refused}
	default:
		return topology.KubeletChecked{Node: n.Name, Answer: topology.Answered}
	}
}

func (n *node) signals() model.Signals {
	s := model.Signals{Readings: map[model.Dimension]model.Reading{}, Throttling: map[string]model.Reading{}}
	for _, d := range model.NodeDimensions {
		if s.Readings[d] = model.Known(n.readings[d], time.Now(), "kubelet"); n.checked().Answer != topology.Answered {
			s.Readings[d] = model.Unknown("its kubelet does not answer")
		}
	}
	for pod, share := range n.throttling {
		s.Throttling[pod] = model.Known(share, time.Now(), "kubelet")
	}
	if len(n.throttling) > 0 {
		s.Readings[model.CPUThrottling] = model.Known(slices.Max(slices.Collect(maps.Values(n.throttling))), time.Now(), "kubelet")
	}
	return s
}

// schedule spreads an app's pods, and then the load. Like the real scheduler, it knows of a dead node only once that is not Ready.
func (w *world) schedule(p *pod) {
	load, siblings := map[*node]int{}, map[*node]int{}
	for _, a := range w.apps {
		for _, other := range a.pods {
			if load[other.node]++; a == p.app {
				siblings[other.node]++
			}
		}
	}
	fitting := slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool {
		barred := n.Spec.Unschedulable || (len(n.Spec.Taints) > 0 && len(p.Spec.Tolerations) == 0)
		return !n.ready() || barred || int64(load[n]) >= n.Status.Allocatable.Pods().Value() || !labels.SelectorFromSet(p.Spec.NodeSelector).Matches(labels.Set(n.Labels))
	})
	if len(fitting) == 0 {
		p.changed = p.changed || len(p.Status.Conditions) == 1
		p.Status.Conditions = append(p.Status.Conditions[:1], corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable})
		return
	}
	p.Status.Conditions = p.Status.Conditions[:1]
	p.node = slices.MinFunc(fitting, func(a, b *node) int { return 1000*(siblings[a]-siblings[b]) + load[a] - load[b] })
	if i := slices.IndexFunc(p.app.prefers, func(n *node) bool { return slices.Contains(fitting, n) }); i >= 0 {
		p.node = p.app.prefers[i]
	}
	p.Spec.NodeName, p.changed, p.retryAt = p.node.Name, true, time.Now().Add(time.Second)
}
