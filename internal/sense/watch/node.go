package watch

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// nodeSources tell of the nodes, and of their heartbeats.
var nodeSources = []source{
	newSource(kube.Nodes, helpful, &corev1.Node{}, &corev1.NodeList{}, nodeEvents),
	leaseSource(),
}

func nodeEvents(n *corev1.Node) (seen, gone topology.Event) {
	return topology.NodeSeen{Node: translate.Node(n)}, topology.NodeGone{Name: n.Name}
}

func leaseSource() source {
	s := newSource(kube.Leases, helpful, &coordinationv1.Lease{}, &coordinationv1.LeaseList{}, func(l *coordinationv1.Lease) (seen, gone topology.Event) {
		return translate.Lease(l), topology.Several{}
	})
	s.home = corev1.NamespaceNodeLease
	return s
}
