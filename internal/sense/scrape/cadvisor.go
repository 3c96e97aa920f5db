package scrape

import (
	"cmp"
	"errors"
	"hash/maphash"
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
	err := samples(reply, []string{cfsPeriods, cfsThrottled, rootSent, rootDropped, cgroupStarted}, func(s *sample) error {
		found = true
		return c.take(s)
	})
	if err == nil && !found {
		return fault("reports no container metrics")
	}
	return err
}

func (c *cadvisor) take(s *sample) error {
	id := s.label("id")
	if s.name == rootSent || s.name == rootDropped {
		// Pods on the host's network repeat the root's interfaces.
		if device := s.label("interface"); id == "/" && ofNode(device) {
			return c.interfaces.add(device, s, s.name == rootDropped)
		}
		return nil
	}
	if err := c.name(id, s); err != nil || s.name == cgroupStarted {
		return err
	}
	return c.cgroups.add(id, s, s.name == cfsThrottled)
}

// name takes a cgroup's pod from the first of its rows that has one.
func (c *cadvisor) name(id string, s *sample) error {
	if c.pods[id] != "" {
		return nil
	}
	if pod := s.label("pod"); pod != "" {
		key, err := podKey(s.label("namespace"), pod)
		if c.pods[id] = key; err != nil || len(c.pods) > maxSeries || len(id) > maxKey {
			return errEnormous
		}
	}
	return nil
}

// throttles has a meter for each cgroup that has a CPU limit, in the order of their keys. There are several for each
// pod, so they are kept close: in one array, with their marks in another.
type throttles []throttle

type throttle struct {
	// key is the hash of the cgroup's path, which is longer than a meter.
	key uint64
	meter
}

var pathSeed = maphash.MakeSeed()

func (t throttle) compare(other throttle) int { return cmp.Compare(t.key, other.key) }

// of gives a cgroup's, or a new one.
func (t throttles) of(id string) throttle {
	fresh := throttle{key: maphash.String(pathSeed, id)}
	if i, known := slices.BinarySearchFunc(t, fresh, throttle.compare); known {
		return t[i]
	}
	return fresh
}

func (t throttles) compacted() throttles {
	slices.SortFunc(t, throttle.compare)
	var count int
	for _, one := range t {
		count += len(one.marks)
	}
	marks := make([]mark, count)
	for i := range t {
		n := copy(marks, t[i].marks)
		t[i].marks, marks = marks[:n:n], marks[n:]
	}
	return t
}

// take gives each pod the highest share among its cgroups. They are never added: a pod's own cgroup
// counts the same periods as its containers', and an idle sidecar would hide a throttled app.
func (t *throttles) take(c *cadvisor, now time.Time) (node figure, pods map[string]figure) {
	next := make(throttles, 0, len(c.cgroups))
	pods = map[string]figure{}
	node = figure{err: errNoLimits}
	for _, id := range slices.Sorted(maps.Keys(c.cgroups)) {
		// Some runtimes leave a container's labels empty. Its cgroup is inside its pod's.
		pod := cmp.Or(c.pods[id], c.pods[path.Dir(id)])
		if pod == "" {
			continue
		}
		own := t.of(id)
		share := own.take(c.cgroups[id], periodFloor, now)
		if next = append(next, own); len(pods) == 0 {
			node = share
		}
		node = worse(node, share)
		if others, seen := pods[pod]; seen {
			share = worse(others, share)
		}
		pods[pod] = share
	}
	*t = next.compacted()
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
