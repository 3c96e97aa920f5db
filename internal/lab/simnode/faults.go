package simnode

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/internal/lab/fault"
)

// Faults is what is wrong with a node. Each number is a share, from 0 to 1.
type Faults struct {
	PodsCrash, PullsFail, MountsFail        bool
	MemoryStall, TransmitDrops, Retransmits float64
	Throttling                              map[types.UID]float64
	Flaw                                    Flaw

	inodeUse float64
	cuts     map[fault.Cut]bool
	// crashes says from when single pods crash.
	crashes map[types.UID]time.Time
}

func noFaults() Faults {
	return Faults{Throttling: map[types.UID]float64{}, cuts: map[fault.Cut]bool{}, crashes: map[types.UID]time.Time{}}
}

// Change changes the node's faults.
func (n *Node) Change(change func(*Faults)) error {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.live.advance(time.Now(), n.faults)
	change(&n.faults)
	for _, w := range n.pods {
		w.wake()
	}
	unplugged := n.faults.cuts[fault.Cable]
	return errors.Join(n.kubelet.setMute(unplugged || n.faults.cuts[fault.KubeletPort]), n.exporter.setMute(unplugged))
}

// SetCut makes or mends a cut.
func (n *Node) SetCut(cut fault.Cut, broken bool) error {
	return n.Change(func(f *Faults) { f.cuts[cut] = broken })
}

// SetInodeUse sets the share of the node's inodes that is used.
func (n *Node) SetInodeUse(share float64) error {
	return n.Change(func(f *Faults) { f.inodeUse = share })
}

// Mend removes every fault.
func (n *Node) Mend() error { return n.Change(func(f *Faults) { *f = noFaults() }) }

// CrashFirst makes the first count pods crash for good, at even intervals from now until over has passed.
func (n *Node) CrashFirst(count int, over time.Duration) error {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if count < 0 || count > len(n.pods) {
		return fmt.Errorf("cannot crash %d pods of %d", count, len(n.pods))
	}
	pods := slices.SortedFunc(maps.Values(n.pods), func(a, b *worker) int { return strings.Compare(a.name(), b.name()) })
	for i, w := range pods[:count] {
		delay := over * time.Duration(i) / time.Duration(max(count-1, 1))
		n.faults.crashes[w.mounts.pod] = time.Now().Add(delay)
		time.AfterFunc(delay, w.wake)
	}
	return nil
}

// RestartKubelet closes the kubelet's port and stops its reports, for a time.
func (n *Node) RestartKubelet(down time.Duration) error {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.restarting {
		return errors.New("its kubelet is already restarting")
	}
	n.restarting = true
	n.workers.Go(func() {
		select {
		case <-n.stopped:
		case <-time.After(down):
			if err := errors.Join(n.kubelet.open(), n.Change(func(*Faults) { n.restarting = false })); err != nil {
				n.config.Log.Error("restarting the kubelet", "node", n.config.Name, "error", err)
			}
		}
	})
	return n.kubelet.close()
}

// silent reports whether the API server hears nothing from the node.
func (n *Node) silent() bool {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.restarting || n.faults.cuts[fault.Cable]
}

func (n *Node) faultsOf(pod types.UID) fault.Node {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	from, doomed := n.faults.crashes[pod]
	return fault.Node{
		CutOff:     n.faults.cuts[fault.PodNetwork],
		Crashes:    n.faults.PodsCrash || doomed && !time.Now().Before(from),
		PullsFail:  n.faults.PullsFail,
		MountsFail: n.faults.MountsFail,
	}
}
