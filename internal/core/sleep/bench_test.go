package sleep_test

import (
	"fmt"
	"testing"

	"suture.dev/suture/internal/core/decide"
)

// BenchmarkEvaluation is what 1,000 selected workloads add to each evaluation.
func BenchmarkEvaluation(b *testing.B) {
	r := newRig(b)
	for i := range 1000 {
		r.serve(fmt.Sprint("app-", i), "")
		r.set(fmt.Sprint("app-", i), "/status/readyReplicas", "1")
	}
	r.schedule("nights", nights)
	measure := func(b *testing.B) {
		for b.Loop() {
			decide.Decide(r.graph.Snapshot(r.now))
		}
	}
	r.settle()
	b.Run("day", measure)
	r.at("20:00")
	b.Run("night", measure)
	r.skipTo("08:00")
	r.evaluate()
	b.Run("waking", measure)
}
