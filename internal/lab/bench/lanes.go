package bench

import (
	"math/rand/v2"
	"time"

	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/cluster"
)

// The faults of workloads have nodes that are never broken, and the faults of nodes have the others.
var (
	soundNodes  = []string{cluster.NodeName(1), cluster.NodeName(2), cluster.NodeName(3)}
	faultyNodes = []string{cluster.NodeName(4), cluster.NodeName(5), cluster.NodeName(6)}
)

// longestPause is a round of the descheduler and of the script, and the time between a kubelet's Lease renewals.
const longestPause = 10 * time.Second

// lane is trials that run one after another, beside those of the other lanes.
type lane struct {
	// delay keeps the lanes' first faults from all coming at once.
	delay  time.Duration
	trials []trial
}

// dice draws the lengths of a part's trials, all before the first begins, so that a seed always gives the same.
type dice struct{ *rand.Rand }

func (o Options) dice() dice { return dice{rand.New(rand.NewPCG(uint64(o.Seed), 0))} }

func (d dice) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(d.Float64()*float64(most-least))).Round(glance)
}

func (d dice) trial(fault results.Fault, index int, length time.Duration, s scenario) trial {
	return trial{Trial: results.Trial{Fault: fault, Number: index + 1, Seconds: length.Seconds()}, scenario: s, pause: d.between(0, longestPause)}
}

func (o Options) lanes() []lane {
	d, stagger := o.dice(), o.Limit/10
	nodes, wedges, outages := lane{delay: stagger}, lane{delay: 2 * stagger}, lane{delay: 3 * stagger}
	broken, unplugged := o.trials(string(results.BrokenNode)), o.trials(string(results.UnpluggedNode))
	addNodeFault := func(fault results.Fault, index int, strike func(cluster.Node) error) {
		node := faultyNodes[len(nodes.trials)%len(faultyNodes)]
		nodes.trials = append(nodes.trials, d.trial(fault, index, 0, nodeFault(faultyNodes, node, strike)))
	}
	for i := range max(broken, unplugged) {
		if i < broken {
			addNodeFault(results.BrokenNode, i, cluster.Node.CutPodNetwork)
		}
		if i < unplugged {
			addNodeFault(results.UnpluggedNode, i, cluster.Node.Unplug)
		}
	}
	for i := range o.trials(string(results.WedgedPod)) {
		wedges.trials = append(wedges.trials, d.trial(results.WedgedPod, i, 0, wedge(soundNodes)))
	}
	for i := range o.trials(string(results.Dependency)) {
		length := d.between(o.MinOutage, o.MaxOutage)
		outages.trials = append(outages.trials, d.trial(results.Dependency, i, length, outage(6, 1, soundNodes, length)))
	}
	lanes := []lane{nodes, wedges, outages}
	if o.Hopeless > 0 {
		lanes = append(lanes,
			lane{trials: []trial{d.trial(results.NeverStarts, 0, o.Hopeless, neverStarts(soundNodes))}},
			lane{trials: []trial{d.trial(results.KeepsDying, 0, o.Hopeless, keepsDying(soundNodes))}})
	}
	return lanes
}
