package ring

import (
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/kube/beat"
)

func TestAHeartbeatJoinsThePulseAndLeavesNoLongerGapThanRaftWould(t *testing.T) {
	const leastRest, mostRest = heartbeat / 10, heartbeat / 5 // Raft's own
	synctest.Test(t, func(t *testing.T) {
		var transport inStep
		for rest := leastRest; rest < mostRest; rest += time.Millisecond {
			for phase := time.Duration(0); phase < pulseEvery; phase += time.Millisecond {
				time.Sleep(beat.Until(pulseEvery) + pulseEvery + phase)
				transport.answered()
				answered := time.Now()
				time.Sleep(rest)
				transport.hold()
				if gap := time.Since(answered); gap > mostRest || phase == 0 && gap != pulseEvery {
					t.Fatalf("after an answer %v past a pulse, a rest of %v became %v", phase, rest, gap)
				}
			}
		}
	})
}
