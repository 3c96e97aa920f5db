package simnode

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// housekeeping is the least time between a kubelet's samples.
	housekeeping = 10 * time.Second

	totalInodes  = 6_553_600
	idleInodeUse = 0.03
	// busyThrottling is the share of periods in which a container that spins meets its limit.
	busyThrottling = 0.98
	// idleCPUWait is never zero on a kernel that has PSI, which is how readers tell that it does.
	idleCPUWait = 0.002

	packetsPerSecond = 1000
	periodsPerSecond = 10
)

// usage holds the counters of a node or of a pod.
type usage struct {
	began, at time.Time
	// The counters, each as the seconds for which it has run at its full rate.
	running, stalled, dropping, resending, throttled float64
	// The gauges.
	stall, inodeUse float64
}

func newUsage(now time.Time) usage { return usage{began: now, at: now, running: 1} }

// advance counts the time since the last call as spent with these faults, and gives it in seconds.
func (u *usage) advance(now time.Time, faults Faults) (elapsed float64) {
	elapsed = now.Sub(u.at).Seconds()
	u.at, u.stall, u.inodeUse = now, faults.MemoryStall, max(faults.inodeUse, idleInodeUse)
	if faults.Flaw == Backwards {
		for _, counter := range []*float64{&u.running, &u.stalled, &u.dropping, &u.resending, &u.throttled} {
			*counter *= math.Exp(-elapsed / 100)
		}
		return 0
	}
	u.running += elapsed
	u.stalled += elapsed * faults.MemoryStall
	u.dropping += elapsed * faults.TransmitDrops
	u.resending += elapsed * faults.Retransmits
	return elapsed
}

func (u usage) packets() float64 { return math.Floor(u.running * packetsPerSecond) }

func (u usage) drops() float64 { return math.Floor(u.dropping * packetsPerSecond) }

func (u usage) inodesUsed() uint64 { return uint64(u.inodeUse * totalInodes) }

// sample is what the kubelet last measured.
type sample struct {
	node usage
	pods []podUsage
}

type podUsage struct {
	usage
	object *corev1.Pod
	// forced says that it is throttled by decree, and so has a quota whatever its spec says.
	forced bool
}

func (p podUsage) hasQuota(c corev1.Container) bool {
	return p.forced || !c.Resources.Limits.Cpu().IsZero()
}

func (n *Node) takeSample(context.Context) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	now, before := time.Now(), map[types.UID]usage{}
	if n.sample != nil {
		for _, p := range n.sample.pods {
			before[p.object.UID] = p.usage
		}
	}
	n.live.advance(now, n.faults)
	n.sample = &sample{node: n.live}
	for uid, w := range n.pods {
		last, known := before[uid]
		if !known {
			last = newUsage(now)
		}
		// A pod has a cgroup from when its sandbox is made until it has ended.
		if status := w.object.Load().Status; status.PodIP != "" && status.Phase != corev1.PodSucceeded && status.Phase != corev1.PodFailed {
			n.sample.pods = append(n.sample.pods, w.measure(now, last, n.faults))
		}
	}
	slices.SortFunc(n.sample.pods, func(a, b podUsage) int { return strings.Compare(string(a.object.UID), string(b.object.UID)) })
}

func (w *worker) measure(now time.Time, last usage, faults Faults) podUsage {
	p := podUsage{usage: last, object: w.object.Load()}
	var throttling float64
	if throttling, p.forced = faults.Throttling[p.object.UID]; !p.forced && w.busy.Load() {
		throttling = busyThrottling
	}
	elapsed := p.advance(now, faults)
	p.throttled += elapsed * throttling
	return p
}
