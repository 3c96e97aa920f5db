package journal

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// briefly is how soon an attempt that took no pod must have ended, to have held nobody for long enough to count.
const briefly = time.Second

// disturbs is true of an attempt that has taken a pod away, may be about to, or was long in coming to nothing.
func disturbs(attempt *model.Entry) bool {
	lasted := attempt.Repeats == 0 && attempt.Ended.Sub(attempt.Time) >= briefly
	return slices.ContainsFunc(attempt.Targets, func(t model.Target) bool {
		return !t.DryRun && t.Op != model.SetTaint && (removed(t) || t.Outcome == model.Intended || lasted)
	})
}

// UnderRepair is true while such an attempt is not yet judged.
func UnderRepair(j model.Journal) bool {
	for i := range j {
		if isOpen(&j[i]) && disturbs(&j[i]) {
			return true
		}
	}
	return false
}

// holdEnd is when others stop being kept off the subject's pods, given an attempt that begins at some time.
// That is in the past for one that begins during the rest after a hold.
func (s *State) holdEnd(begins time.Time) time.Time {
	if s.rested(begins) {
		return begins.Add(policy.HoldFor)
	}
	return s.HeldUntil
}

func (s *State) rested(at time.Time) bool { return !at.Before(s.HeldUntil.Add(policy.HoldRest)) }
