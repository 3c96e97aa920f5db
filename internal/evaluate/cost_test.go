//go:build !race

// The race detector has sync.Pool drop items at random, so what is allocated under it says little.

package evaluate_test

import (
	"math"
	"runtime"
	"testing"
)

// The sick are the same in both clusters, and the larger has ten times as many pods, nodes and records that are well.
func TestAnEvaluationsCostDoesNotFollowWhatIsWell(t *testing.T) {
	cost := func(pods int) (allocations, bytes float64) {
		s := serve(t, newCluster(t, pods))
		for database := range app(4) {
			strikes[database](s.cluster, database*appsPerDatabase)
		}
		s.fallIll(0)
		// The cheapest evaluation counts, since a collection empties the standard library's pools and the next one refills them.
		allocations, bytes = math.Inf(1), math.Inf(1)
		for range 20 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			s.loop.Evaluate(t.Context())
			runtime.ReadMemStats(&after)
			s.calls = nil
			allocations, bytes = min(allocations, float64(after.Mallocs-before.Mallocs)), min(bytes, float64(after.TotalAlloc-before.TotalAlloc))
		}
		if len(s.last.Plan.Decisions) == 0 {
			t.Fatal("nothing is sick")
		}
		return allocations, bytes
	}
	allocations, bytes := cost(400)
	if moreAllocations, moreBytes := cost(4000); moreAllocations > 1.1*allocations || moreBytes > 1.1*bytes {
		t.Errorf("%.0f allocations of %.0f bytes have grown to %.0f of %.0f", allocations, bytes, moreAllocations, moreBytes)
	}
}

func TestTheGraphKeepsLittleOfAPodThatIsWell(t *testing.T) {
	const pods, atMost = 6000, 850
	empty := liveHeap()
	s := serve(t, newCluster(t, pods))
	s.loop.Evaluate(t.Context())
	if each := (liveHeap() - empty) / pods; each > atMost {
		t.Errorf("it keeps %.0f bytes for each", each)
	}
	runtime.KeepAlive(s)
}
