package operator

import (
	"testing"
)

func TestTheCollectorRestsOnlyAfterAQuietSpell(t *testing.T) {
	var p pacer
	var allocated uint64
	for _, spell := range []struct {
		looks   int
		each    uint64
		resting bool
	}{{3, 10 * busyAbove, false}, {restAfter - 1, 0, false}, {100, busyAbove, true}, {1, busyAbove + 1, false}, {restAfter - 1, 0, false}, {1, 0, true}} {
		for range spell.looks {
			if allocated += spell.each; p.look(allocated) != spell.resting {
				t.Fatalf("wrong in %+v", spell)
			}
		}
	}
}
