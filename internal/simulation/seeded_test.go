package simulation

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

var (
	seeds     = flag.Uint64("seeds", 1000, "how many random histories to play")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first")
	mistakes  = flag.String("mistakes", "", "fail at each wrong diagnosis, or taint of a healthy node, whose description matches this")
	shrinks   = flag.Int64("shrinks", 3, "how many of those that fail to shrink and tell in full")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(1000) // the heap is small, and nearly all of it garbage
	m.Run()
}

func TestRandomHistoriesKeepThePromises(t *testing.T) {
	t.Parallel()
	const batch = 50
	found, failures := &tally{answers: map[answer]int{}}, &atomic.Int64{}
	t.Run("seeds", func(t *testing.T) {
		for from, end := *firstSeed, *firstSeed+*seeds; from < end; from += batch {
			t.Run(fmt.Sprint(from), func(t *testing.T) {
				t.Parallel()
				for seed := from; seed < min(from+batch, end); seed++ {
					w := drawHistory(seed).play(t)
					if found.add(w); w.breach != nil {
						reportBreach(t, seed, *w.breach, failures.Add(1) <= *shrinks)
					}
				}
			})
		}
	})
	t.Log("\n" + found.String())
	if *seeds >= 1000 && *mistakes == "" {
		expectNoWorse(t, found)
	}
}

// expectNoWorse fails where diagnosis has got worse than chance would make it, or the histories have stopped asking.
// The targets themselves take a longer run.
func expectNoWorse(t *testing.T, found *tally) {
	for percent, of := range map[int][]injury{
		90: {refused, unplaced, unconfigured, misrouted, knownNeed, badRelease, oneOfSeveral, deadNode, stoppedEtcd, ownFault},
		50: {brokenNode},
	} {
		for _, i := range of {
			if right, all := found.right(i); all < 5 || 100*(right+1) < percent*all {
				t.Errorf("%s: %d of %d diagnoses are right, and %d%% should be", i.kind, right, all, percent)
			}
		}
	}
	if 200*found.neverFaulty > found.mayTaint || 50*found.mended > found.mayTaint {
		t.Errorf("of %d histories, %d had a healthy node tainted, and %d a mended one", found.mayTaint, found.neverFaulty, found.mended)
	}
	if 4*found.actsAstray < found.histories {
		t.Errorf("only %d writes to users' objects met a mishap", found.actsAstray)
	}
}

// mostTries keeps the shrinking of a large history well within the time that a test has.
const mostTries = 300

func reportBreach(t *testing.T, seed uint64, b breach, inFull bool) {
	t.Errorf("seed %d: %s\nTo play it again: go test ./internal/simulation -run Random -first-seed %[1]d -seeds 1 -mistakes '%[3]s'", seed, b, *mistakes)
	if inFull {
		tries := 0
		short := drawHistory(seed).shrink(func(h history) bool {
			if tries++; tries > mostTries {
				return false
			}
			again := h.play(t).breach
			return again != nil && again.promise == b.promise
		})
		t.Logf("It shrinks to this:\n\n%s\n\n%s", short, strings.Join(short.play(t).story, "\n"))
	}
}

func TestAHistoryDependsOnItsSeedAlone(t *testing.T) {
	t.Parallel()
	for seed := range uint64(10) {
		if first, second := drawHistory(seed).play(t).story, drawHistory(seed).play(t).story; !slices.Equal(first, second) {
			t.Errorf("seed %d gave two stories:\n%s\n\n%s", seed, strings.Join(first, "\n"), strings.Join(second, "\n"))
		}
	}
}
