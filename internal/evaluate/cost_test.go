package evaluate_test

import (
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
		evaluate := func() {
			s.loop.Evaluate(t.Context())
			s.calls = nil
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		allocations = testing.AllocsPerRun(20, evaluate)
		runtime.ReadMemStats(&after)
		if len(s.last.Plan.Decisions) == 0 {
			t.Fatal("nothing is sick")
		}
		return allocations, float64(after.TotalAlloc - before.TotalAlloc)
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
