package evaluate_test

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"suture.dev/suture/api/v1alpha1"
)

// BenchmarkEvaluation times 500 evaluations for each op, a second apart, or 50 with -short. The collector runs as it
// will. A cpu- figure is the time of the evaluating thread alone, which says more on a busy machine.
func BenchmarkEvaluation(b *testing.B) {
	for _, size := range []struct{ pods, sick int }{{150000, 1500}, {15000, 1500}, {150000, 150}, {150000, 0}, {240, 5}, {240, 0}} {
		b.Run(fmt.Sprintf("pods=%d/sick=%d", size.pods, size.sick), func(b *testing.B) { benchmarkEvaluation(b, size.pods, size.sick) })
	}
}

func benchmarkEvaluation(b *testing.B, pods, sick int) {
	evaluations := 500
	if testing.Short() {
		evaluations = 50
	}
	empty := liveHeap()
	s := serve(b, newCluster(b, pods))
	s.loop.Evaluate(b.Context())
	graph := liveHeap() - empty
	s.fallIll(sick)

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var wall, cpu []time.Duration
	var spent allocations
	for b.Loop() {
		for range evaluations {
			s.answer(time.Second, sick)
			spent.during(func() {
				began, used := time.Now(), threadTime(b)
				s.loop.Evaluate(b.Context())
				wall, cpu = append(wall, time.Since(began)), append(cpu, threadTime(b)-used)
			})
		}
	}
	for prefix, times := range map[string][]time.Duration{"": wall, "cpu-": cpu} {
		slices.Sort(times)
		for _, percent := range []int{50, 99} {
			b.ReportMetric(1000*times[(len(times)*percent+99)/100-1].Seconds(), fmt.Sprintf("%sp%d-ms", prefix, percent))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(graph/float64(pods), "B/pod")
	b.ReportMetric(float64(spent.bytes)/1024/float64(len(wall)), "KiB/evaluation")
	b.ReportMetric(float64(spent.count)/float64(len(wall)), "allocs/evaluation")
	b.ReportMetric(float64(len(s.last.Snapshot.Patients)), "patients")
	b.ReportMetric(float64(len(s.last.Snapshot.Hosts)), "hosts")
}

type allocations struct{ count, bytes uint64 }

// during does not stop the world, as runtime.ReadMemStats would. So it is exact only over many calls.
func (a *allocations) during(work func()) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:objects"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	a.count, a.bytes = a.count-samples[0].Value.Uint64(), a.bytes-samples[1].Value.Uint64()
	work()
	metrics.Read(samples)
	a.count, a.bytes = a.count+samples[0].Value.Uint64(), a.bytes+samples[1].Value.Uint64()
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func threadTime(b *testing.B) time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t); err != nil {
		b.Fatal(err)
	}
	return time.Duration(t.Nano())
}

func TestTheBenchmarksClusterHasEveryCauseAndItsRepairs(t *testing.T) {
	s := serve(t, newCluster(t, 1200))
	s.fallIll(60)
	s.loop.Evaluate(t.Context())
	causes := map[v1alpha1.Cause]int{}
	for _, p := range s.last.Snapshot.Patients {
		causes[p.Record.Status.Cause]++
	}
	for _, cause := range []v1alpha1.Cause{
		v1alpha1.CausePod, v1alpha1.CauseUnknown, v1alpha1.CauseRelease, v1alpha1.CauseDependency, v1alpha1.CauseConfig, v1alpha1.CauseUnschedulable, v1alpha1.CauseNode,
	} {
		if causes[cause] == 0 {
			t.Errorf("no record has the cause %s: %v", cause, causes)
		}
	}
	if s.removed == 0 || s.last.Plan.Tainted == 0 {
		t.Errorf("%d pods were replaced, and %d nodes tainted", s.removed, s.last.Plan.Tainted)
	}
}
