package scrape

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"time"
)

const (
	cfsPeriods   = "container_cpu_cfs_periods_total"
	cfsThrottled = "container_cpu_cfs_throttled_periods_total"
	rootSent     = "container_network_transmit_packets_total"
	rootDropped  = "container_network_transmit_packets_dropped_total"
	// cgroupStarted names the pod of a cgroup that has no CPU limit, though one of its containers may.
	cgroupStarted = "container_start_time_seconds"

	errNoLimits fault = "has no pod with a CPU limit, and only those can be throttled"
)

// cadvisor is what is kept of one reply from /metrics/cadvisor.
type cadvisor struct {
	cgroups, interfaces tally
	// pods has "namespace/pod" by cgroup.
	pods map[string]string
}

func (c *cadvisor) read(reply io.Reader) error {
	*c = cadvisor{cgroups: tally{}, interfaces: tally{}, pods: map[string]string{}}
	var found bool
	err := samples(reply, []string{cfsPeriods, cfsThrottled, rootSent, rootDropped, cgroupStarted}, func(s sample) error {
		found = true
		return c.take(s)
	})
	if err == nil && !found {
		return fault("reports no container metrics")
	}
	return err
}

func (c *cadvisor) take(s sample) error {
	id := s.label("id")
	if s.name == rootSent || s.name == rootDropped {
		// Pods on the host's network repeat the root's interfaces.
		if device := s.label("interface"); id == "/" && ofNode(device) {
			return c.interfaces.add(device, s, s.name == rootDropped)
		}
		return nil
	}
	if pod := s.label("pod"); pod != "" {
		key, err := podKey(s.label("namespace"), pod)
		if c.pods[id] = key; err != nil || len(c.pods) > maxSeries || len(id) > maxKey {
			return errEnormous
		}
	}
	if s.name == cgroupStarted {
		return nil
	}
	return c.cgroups.add(id, s, s.name == cfsThrottled)
}

// throttles has a meter for each cgroup that has a CPU limit.
type throttles map[string]*meter

// take gives each pod the highest share among its cgroups. They are never added: a pod's own cgroup
// counts the same periods as its containers', and an idle sidecar would hide a throttled app.
func (t throttles) take(c *cadvisor, now time.Time) (node figure, pods map[string]figure) {
	maps.DeleteFunc(t, func(id string, _ *meter) bool { _, stays := c.cgroups[id]; return !stays })
	pods = map[string]figure{}
	node = figure{err: errNoLimits}
	for _, id := range slices.Sorted(maps.Keys(c.cgroups)) {
		// Some runtimes leave a container's labels empty. Its cgroup is inside its pod's.
		pod := cmp.Or(c.pods[id], c.pods[path.Dir(id)])
		if pod == "" {
			continue
		}
		if t[id] == nil {
			t[id] = new(meter)
		}
		share := t[id].take(c.cgroups[id], periodFloor, now)
		if len(pods) == 0 {
			node = share
		}
		node = worse(node, share)
		if others, seen := pods[pod]; seen {
			share = worse(others, share)
		}
		pods[pod] = share
	}
	return node, pods
}

// worse is the higher of two, unless bad input hides which that is.
func worse(a, b figure) figure {
	for _, f := range []figure{a, b} {
		if errors.Is(f.err, errNumber) || errors.Is(f.err, errBackwards) {
			return f
		}
	}
	return higher(a, b)
}
