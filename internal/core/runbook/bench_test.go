package runbook_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"suture.dev/suture/internal/core/decide"
)

func BenchmarkFiveHundredIdleRunbooksWithFullHistories(t *testing.B) {
	b := newRig(t)
	book := b.apply("shop", "fix", onAlert+"mode: Enforce\nsteps: [{name: rest, wait: {for: 1s}}]")
	for range 50 {
		b.byHand(book)
		b.pass(15 * time.Second)
	}
	b.Runbooks = slices.Repeat(b.Runbooks, 500)
	for i := range b.Runbooks {
		b.Runbooks[i].Namespace = "team" + strconv.Itoa(i)
	}
	for t.Loop() {
		decide.Decide(&b.Snapshot)
	}
}
