package simulation

import (
	"iter"
	"slices"
	"testing"
	"time"
)

// shrink gives a history from which nothing more can be taken and still fail. It works on the story's own terms, whole
// faults and workloads, as a history is too slow to play for the many tries that shrinking its random bits would take.
func (h history) shrink(fails func(history) bool) history {
	for smaller := true; smaller; {
		smaller = false
		for _, cut := range []func(*history) iter.Seq[history]{fewerBlows, fewerApps, fewerNodes, plainerApps, plainerBlows} {
			for candidate := range cut(&h) {
				if fails(candidate) {
					h, smaller = candidate, true
				}
			}
		}
	}
	return h
}

// Each way of cutting looks at the history afresh for each candidate, so that it goes on from those that are taken.

// runsOf gives ever shorter runs of so many items, each time from the end.
func runsOf(items func() int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for size := (items() + 1) / 2; size > 0; size /= 2 {
			for to := items(); to > 0; to -= size {
				if !yield(max(0, to-size), to) {
					return
				}
			}
		}
	}
}

func fewerBlows(h *history) iter.Seq[history] {
	return func(yield func(history) bool) {
		for from, to := range runsOf(func() int { return len(h.blows) }) {
			if !yield(history{h.layout, slices.Concat(h.blows[:from], h.blows[to:])}) {
				return
			}
		}
	}
}

func fewerApps(h *history) iter.Seq[history] {
	return func(yield func(history) bool) {
		for from, to := range runsOf(func() int { return len(h.apps) - 1 }) { // the database stays
			smaller := h.clone()
			for i := from; i < to; i++ {
				smaller.apps[i+1].replicas = 0
			}
			if slices.ContainsFunc(h.apps[from+1:to+1], func(b blueprint) bool { return b.replicas > 0 }) && !yield(smaller) {
				return
			}
		}
	}
}

func fewerNodes(h *history) iter.Seq[history] {
	return func(yield func(history) bool) {
		const least = 3
		for fewer := h.nodes - least; fewer > 0; fewer /= 2 {
			if smaller := h.clone(); h.nodes-fewer >= least {
				if smaller.nodes -= fewer; !yield(smaller) {
					return
				}
			}
		}
		if alone := h.clone(); h.ring {
			alone.ring = false
			yield(alone)
		}
	}
}

func plainerApps(h *history) iter.Seq[history] {
	return func(yield func(history) bool) {
		for i := range h.apps {
			for t := len(h.apps[i].traits) - 1; t >= 0 && h.apps[i].replicas > 0; t-- {
				plainer := h.clone()
				if plainer.apps[i].traits = slices.Delete(slices.Clone(h.apps[i].traits), t, t+1); !yield(plainer) {
					return
				}
			}
		}
	}
}

func plainerBlows(h *history) iter.Seq[history] {
	return func(yield func(history) bool) {
		for i := range h.blows {
			if plainer := h.clone(); h.blows[i].flaps > 0 {
				if plainer.blows[i].flaps = 0; !yield(plainer) {
					return
				}
			}
		}
	}
}

func (h history) clone() history {
	h.apps, h.blows = slices.Clone(h.apps), slices.Clone(h.blows)
	return h
}

func TestAHistoryShrinksToWhatItTakes(t *testing.T) {
	t.Parallel()
	evicts := func(h history) bool { return len(h.play(t).evictions) > 0 }
	long := drawHistory(1)
	long.blows = append(long.blows, blow{fault: new(once(1, "every pod of APP wedges", func(s strike) { s.a.wedgeAll() })), at: time.Hour, lasts: time.Second})
	short := long.shrink(evicts)
	if apps := slices.DeleteFunc(short.clone().apps, func(b blueprint) bool { return b.replicas == 0 }); !evicts(short) || len(short.blows) != 1 || len(apps) > 2 {
		t.Errorf("one fault of one workload is enough for an eviction, and it shrank to:\n%s", short)
	}
}
