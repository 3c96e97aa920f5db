//go:build e2e && linux

package ring_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/process"
	"suture.dev/suture/internal/lab/ring"
)

// measuring gives a whole ring that runs on real disks, with the defaults but for some flags. Each benchmark makes its own
// trials, so -benchtime=1x is the way to run them.
func measuring(b *testing.B, args ...string) play {
	b.Helper()
	p := alone(b)
	p.ring.Settings = ring.Settings{Args: args}
	p.Must(p.ring.Replace(p.Context(), p.ring.Members()...))
	p.whole()
	b.ReportMetric(0, "ns/op") // which hides it
	return p
}

// size is less under -short, which only shows that a benchmark works.
func size[T any](full, short T) T {
	if testing.Short() {
		return short
	}
	return full
}

// percentile goes by nearest rank.
func percentile(times []time.Duration, percent float64) time.Duration {
	return slices.Sorted(slices.Values(times))[int(math.Ceil(percent/100*float64(len(times))))-1]
}

func reportTimes(b *testing.B, name string, times []time.Duration) {
	b.Helper()
	b.Logf("%s: %v", name, slices.Sorted(slices.Values(times)))
	b.ReportMetric(percentile(times, 50).Seconds(), name+"-median-s")
	b.ReportMetric(percentile(times, 100).Seconds(), name+"-worst-s")
}

// BenchmarkWindowDelivery times each window from before its commit until the last of the four peers has verified it.
func BenchmarkWindowDelivery(b *testing.B) {
	const interval = 100 * time.Millisecond
	p := measuring(b, "--interval", interval.String(), "--log-level", "debug")
	windows, began := size(1200, 50), time.Now()

	// The logs are read only afterwards, as reading them would compete for the cores.
	time.Sleep(time.Duration(windows) * interval * 5 / 4)
	ended := time.Now()
	p.whole()

	times := p.deliveries(began, ended)
	if len(times) < windows {
		b.Fatalf("there were only %d windows", len(times))
	}
	b.ReportMetric(float64(len(times)), "windows")
	for name, percent := range map[string]float64{"median-ms": 50, "p99-ms": 99, "worst-ms": 100} {
		b.ReportMetric(percentile(times, percent).Seconds()*1000, name)
	}
}

// deliveries fails if a window that was issued between two times missed a peer.
func (p play) deliveries(from, to time.Time) (times []time.Duration) {
	p.T.Helper()
	issued, received := map[string]time.Time{}, map[string][]time.Time{}
	for _, m := range p.ring.Members() {
		for _, line := range m.Logged("window granted") {
			if at := line.Time("issued"); at.After(from) && at.Before(to) {
				issued[line.Field("window")] = at
			}
		}
		for _, line := range m.Logged("window received") {
			received[line.Field("window")] = append(received[line.Field("window")], line.Time("time"))
		}
	}
	for id, at := range issued {
		if len(received[id]) < ring.Size-1 {
			p.T.Fatalf("window %s reached only %d peers", id, len(received[id]))
		}
		times = append(times, slices.MaxFunc(received[id], time.Time.Compare).Sub(at))
	}
	return times
}

// BenchmarkPartitionToTaint times a node's loss of its network until the API server has stored its taint.
func BenchmarkPartitionToTaint(b *testing.B) {
	p := measuring(b)
	var times []time.Duration
	for trial := range size(15, 2) {
		// A new node has no history that would change the rules.
		node := fmt.Sprint("partitioned-", trial+1)
		p.Must(p.AddNode(p.Context(), node, map[string]string{cluster.RackLabel: judgedRack}))
		// Only a kubelet that has been answering can fall silent. The random part spans the renewals of its Lease.
		time.Sleep(3*time.Second + rand.N(10*time.Second))

		cut := time.Now()
		p.Must(p.Node(node).Unplug())
		p.Until("the taint", func() bool { return len(p.changesTo(node)) > 0 })

		times = append(times, p.changesTo(node)[0].Finished.Sub(cut))
		p.Must(p.RemoveNode(p.Context(), node))
		// A tainted node that is scaled away counts against the budget for as long as it has a record.
		p.Kubectl("delete", "nodehealth", node)
	}
	reportTimes(b, "taint", times)
}

// BenchmarkIdleOnABusyMachine counts the elections of a ring with nothing to do, while other processes want every core.
func BenchmarkIdleOnABusyMachine(b *testing.B) {
	p := measuring(b)
	before, began := p.whole(), time.Now()
	for range runtime.NumCPU() {
		spinner, err := process.Start(p.Context(), process.Spec{
			Name: "a busy loop", Path: "/bin/sh", Args: []string{"-c", "while :; do :; done"}, Log: os.DevNull,
		})
		p.Must(err)
		b.Cleanup(spinner.Stop)
	}

	spell := size(10*time.Minute, 15*time.Second)
	time.Sleep(spell)

	after := p.whole()
	b.ReportMetric(spell.Minutes(), "minutes")
	b.ReportMetric(float64(len(timesLed(p.Replicas(), began))), "leader-changes")
	b.ReportMetric(float64(after.Term)-float64(before.Term), "term-changes")
	b.ReportMetric(float64(after.Epoch-before.Epoch), "epoch-changes")
}
