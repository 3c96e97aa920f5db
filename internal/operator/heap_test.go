package operator

import (
	"testing"
	"time"
)

func TestTheCollectorRestsThroughABurstAndNotThroughAnIncident(t *testing.T) {
	var p pacer
	for i, step := range []struct {
		seconds   time.Duration
		mebibytes uint64
		resting   bool
	}{
		{1, 1000, false}, {2, 1, false}, {2, 1, true}, // a start
		{1, 50, true}, {5, 5, true}, {10, 150, true}, // a round of scrapes, and a look that comes late
		{1, 40, true}, {1, 40, false}, {1, 10, false}, {3, 0, true},
	} {
		if p.look(p.allocated+step.mebibytes<<20, p.looked.Add(step.seconds*time.Second)) != step.resting {
			t.Fatalf("step %d: resting is not %t", i, step.resting)
		}
	}
}
