package cluster

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/lab/simnode"
)

// On a real node, the faults in this file give errors.ErrUnsupported.

// CrashPods makes every container on the node exit 1, now and at every restart.
func (n Node) CrashPods() error { return n.set(func(f *simnode.Faults) { f.PodsCrash = true }) }

// CrashFirst does so to the first count of the node's present pods, by namespace and name, and returns at once. The
// first crashes now, and the last after the time given.
func (n Node) CrashFirst(count int, over time.Duration) error {
	return n.simulate(func(node *simnode.Node) error { return node.CrashFirst(count, over) })
}

// FailPulls keeps the image from every container that has not yet run.
func (n Node) FailPulls() error { return n.set(func(f *simnode.Faults) { f.PullsFail = true }) }

// FailMounts keeps each new pod that has a volume from starting, with FailedMount Events.
func (n Node) FailMounts() error { return n.set(func(f *simnode.Faults) { f.MountsFail = true }) }

// RestartKubelet takes the kubelet away for a time, and returns at once. Its port refuses connections meanwhile.
func (n Node) RestartKubelet(down time.Duration) error {
	return n.simulate(func(node *simnode.Node) error { return node.RestartKubelet(down) })
}

// SetThrottling throttles a pod's containers in a share of their CPU periods, as if they had a limit.
func (n Node) SetThrottling(pod *corev1.Pod, share float64) error {
	return n.setShare(share, func(f *simnode.Faults) { f.Throttling[pod.UID] = share })
}

// SetMemoryStall stalls the node and its pods on memory for a share of the time.
func (n Node) SetMemoryStall(share float64) error {
	return n.setShare(share, func(f *simnode.Faults) { f.MemoryStall = share })
}

// SetTransmitDrops sets the ratio of packets dropped to packets sent, for the node and its pods.
func (n Node) SetTransmitDrops(share float64) error {
	return n.setShare(share, func(f *simnode.Faults) { f.TransmitDrops = share })
}

// SetRetransmits sets the share of TCP segments that are sent again. Only node-exporter shows it.
func (n Node) SetRetransmits(share float64) error {
	return n.setShare(share, func(f *simnode.Faults) { f.Retransmits = share })
}

// SpoilMetrics gives a flaw to the node's summary, cadvisor metrics and node-exporter metrics.
func (n Node) SpoilMetrics(flaw simnode.Flaw) error {
	return n.set(func(f *simnode.Faults) { f.Flaw = flaw })
}

func (n Node) setShare(share float64, change func(*simnode.Faults)) error {
	if err := checkShare(share); err != nil {
		return err
	}
	return n.set(change)
}

func (n Node) set(change func(*simnode.Faults)) error {
	return n.simulate(func(node *simnode.Node) error { return node.Change(change) })
}

func (n Node) simulate(change func(*simnode.Node) error) error {
	return n.do(func(m machine) error {
		if node, simulated := m.(*simnode.Node); simulated {
			return change(node)
		}
		return errSimulatedOnly
	})
}
