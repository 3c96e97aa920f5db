package fault

// Cut is a break in a node's network. Both kinds of node can suffer each.
type Cut string

const (
	// Cable loses every packet to and from the node.
	Cable Cut = "cable"
	// PodNetwork keeps everything from the node's pods, probes too.
	PodNetwork Cut = "pod_network"
	// KubeletPort loses the packets to the kubelet's port alone.
	KubeletPort Cut = "kubelet_port"
)

// Node is what a node does to one of its pods.
type Node struct {
	CutOff, Crashes, PullsFail, MountsFail bool
}
