package simulation

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// checkKubelets is each replica's round of checks, and the leader's scrapes. A check that would tell a replica nothing
// new is left out, and a node with nothing to show is scraped once a minute, as a real one is.
func (w *world) checkKubelets(now time.Time) {
	const oddFor = 10 * time.Second
	watchers, second := w.watchers(), now.Second()
	fresh := slices.ContainsFunc(watchers, func(v *watcher) bool { return v.checks == 0 })
	for _, n := range w.nodes {
		if n.faulty() || len(n.throttling) > 0 {
			n.odd = now
		}
		odd := fresh || now.Sub(n.odd) <= oddFor
		if odd {
			for i, v := range watchers {
				v.view.Apply(n.checked(n.firewalled && v == w.suture.watcher || i < min(n.hiddenFromPeers, len(w.followers))))
			}
		}
		if fresh || second == 0 || (odd && second%5 == 0) {
			w.send(topology.NodeMeasured{Node: n.Name, Signals: n.signals()})
		}
	}
	for _, v := range watchers {
		v.checks++
	}
}

func (n *node) checked(hidden bool) topology.KubeletChecked {
	switch {
	case n.unplugged || hidden:
		return topology.KubeletChecked{Node: n.Name, Answer: topology.Silent, Words: "no answer within 1s"}
	case n.restarting:
		return topology.KubeletChecked{Node: n.Name, Answer: topology.Refused}
	default:
		return topology.KubeletChecked{Node: n.Name, Answer: topology.Answered}
	}
}

func (n *node) signals() model.Signals {
	s, now := model.Signals{Readings: map[model.Dimension]model.Reading{}}, time.Now()
	for _, d := range model.NodeDimensions {
		if s.Readings[d] = model.Known(n.readings[d], now, "kubelet"); !n.heard() || n.firewalled {
			s.Readings[d] = model.Unknown("its kubelet does not answer")
		}
	}
	if len(n.throttling) > 0 {
		s.Readings[model.CPUThrottling] = model.Known(slices.Max(slices.Collect(maps.Values(n.throttling))), now, "kubelet")
		s.Throttling = map[string]model.Reading{}
	}
	for pod, share := range n.throttling {
		s.Throttling[pod] = model.Known(share, now, "kubelet")
	}
	return s
}

// ring is the leader's followers.
type ring struct {
	followers []*watcher
	// succession has the oldest of them take over from a leader that dies.
	succession bool
	// mute keeps their word from the leader, as before their streams connect.
	mute bool
	// said is their last word, and toldTo the leader that heard it.
	said   map[string]int
	toldTo *replica
}

// startFollowers gives the leader some that have heard no kubelet yet.
func (w *world) startFollowers(n int) {
	w.followers = nil
	for range n {
		w.followers = append(w.followers, w.startWatcher())
	}
}

// testify tells the leader which kubelets the followers miss.
func (w *world) testify() {
	unreached := map[string]int{}
	for _, v := range w.followers {
		for _, name := range v.view.Unreached() {
			if !w.mute {
				unreached[name]++
			}
		}
	}
	if len(w.followers) > 0 && (w.toldTo != w.suture || !maps.Equal(unreached, w.said)) {
		w.said, w.toldTo, w.due = maps.Clone(unreached), w.suture, time.Time{}
		w.send(topology.Witnessed{Voters: len(w.followers) + 1, Unreached: maps.Clone(unreached)})
	}
}
