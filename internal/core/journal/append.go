package journal

import (
	"reflect"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
)

// Append gives the journal with one more entry, made now. The journal that it was given stays as it is.
func Append(j model.Journal, e model.Entry, now time.Time) model.Journal {
	e.Version, e.Time, e.Message = Version, stamp(now), model.Line(e.Message)
	for _, earlier := range j {
		e.ID = max(e.ID, earlier.ID)
	}
	e.ID++
	return trim(append(slices.Clone(j), e), now)
}

// Defer notes that a repair is held. Holding on for the same reason adds nothing, and coming back
// to an earlier reason folds into its entry. A fault that no restart cures is news again if its cause is another.
func Defer(j model.Journal, e model.Entry, now time.Time) model.Journal {
	e.Outcome = model.Deferred
	same := func(i int) bool {
		return j[i].Reason == e.Reason && j[i].Revision == e.Revision && (e.Reason != model.ReasonNoCure || j[i].Cause == e.Cause)
	}
	if len(j) > 0 && same(len(j)-1) {
		return j
	}
	for i := len(j) - 1; i >= 0 && j[i].Outcome == model.Deferred; i-- {
		if same(i) {
			return slices.Concat(j[:i], j[i+1:], model.Journal{fold(j[i], e.Message, now)})
		}
	}
	return Append(j, e, now)
}

func fold(e model.Entry, message string, now time.Time) model.Entry {
	e.Repeats++
	e.Ended, e.Message = stamp(now), model.Line(message)
	return e
}

// stamp gives a time as it will be read back.
func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// trim drops the oldest entries that nothing rests on: those without which the journal reads as the same State.
// It forgets which pods were replacements only when nothing else can go.
func trim(j model.Journal, now time.Time) model.Journal {
	whole := func(j model.Journal) State { return Read(j, now) }
	essential := func(j model.Journal) State {
		s := Read(j, now)
		s.replacements = nil
		return s
	}
	for _, read := range []func(model.Journal) State{whole, essential} {
		for i := 0; i < len(j)-1 && overfull(j); {
			if without := slices.Concat(j[:i], j[i+1:]); reflect.DeepEqual(read(without), read(j)) {
				j, i = without, 0
			} else {
				i++
			}
		}
	}
	return j
}

func overfull(j model.Journal) bool {
	if len(j) > MaxEntries {
		return true
	}
	if mostBytes(j) <= MaxBytes {
		return false
	}
	text, err := Encode(j)
	return err == nil && len(text) > MaxBytes
}
