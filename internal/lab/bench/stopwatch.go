package bench

import (
	"time"

	"suture.dev/suture/internal/lab/bench/results"
)

// stopwatch times a recovery: to the start of the first spell of health that lasts for hold.
type stopwatch struct {
	from  time.Time
	limit time.Duration
	// well is when the present spell began, if there is one.
	well time.Time
}

// see takes one observation, and gives the outcome once that is settled.
func (w *stopwatch) see(now time.Time, whole bool) (_ results.Outcome, settled bool) {
	switch {
	case !whole:
		w.well = time.Time{}
	case w.well.IsZero():
		w.well = now
	}
	if deadline := w.from.Add(w.limit); w.well.IsZero() || w.well.After(deadline) {
		return results.Outcome{Seconds: w.limit.Seconds()}, now.After(deadline)
	}
	return results.Outcome{Healed: true, Seconds: results.Round(w.well.Sub(w.from).Seconds())}, now.Sub(w.well) >= hold
}
