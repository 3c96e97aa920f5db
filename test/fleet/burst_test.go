//go:build e2e

package fleet_test

import (
	"slices"
	"time"

	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
)

const crashes = 13

// bursts has one node of each slot crash, each in a rack of its own.
func (f fleet) bursts() {
	var fromLast, fromFirst []time.Duration
	for slot := range f.slots {
		last, first := f.burst(nodeAt(slot, slot), slot)
		fromLast, fromFirst = append(fromLast, last), append(fromFirst, first)
	}
	f.T.Logf("measured: on %d nodes, tainted %d to %d ms after the last crash, and %d to %d ms after the first", len(fromLast),
		slices.Min(fromLast).Milliseconds(), slices.Max(fromLast).Milliseconds(), slices.Min(fromFirst).Milliseconds(), slices.Max(fromFirst).Milliseconds())
}

// burst counts from the arrival of a crash's report to the answer to the taint, so the times between their storing are less.
func (f fleet) burst(node string, slot int) (fromLast, fromFirst time.Duration) {
	began := time.Now()
	f.Must(f.Node(node).CrashFirst(crashes, 2*time.Second))
	taint := f.TaintedAlone(node, began)
	log, err := f.Audit()
	f.Must(err)
	reports := log.PodReports(node, began)
	if len(reports) != crashes {
		f.T.Fatalf("%s should have reported %d crashes:\n%s", node, crashes, reports)
	}
	last := reports[crashes-1].Time
	fromLast, fromFirst = taint.Finished.Sub(last), taint.Finished.Sub(reports[0].Time)
	f.T.Logf("%s: tainted %d ms after the last crash. Suture's calls meanwhile:\n%s", node, fromLast.Milliseconds(), log.Where(func(e audit.Entry) bool {
		return e.User == stage.User && e.Finished.After(last) && !e.Time.After(taint.Time)
	}))

	f.ReadyOff(f.slots[slot][:crashes], node)
	f.T.Logf("measured: the %d pods were Ready elsewhere %.1f s after the first crash", crashes, time.Since(began).Seconds())
	moved := f.Evictions().Where(func(e audit.Entry) bool { return e.Time.After(began) })
	if len(moved) != crashes || moved[0].Time.Before(taint.Finished) {
		f.T.Errorf("the crashed pods alone should have been evicted, after %s:\n%s", taint, moved)
	}
	f.Pardon(node)
	f.Must(f.AwaitTainted(f.Context()))
	return fromLast, fromFirst
}
