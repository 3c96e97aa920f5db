package journal

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// disturbs is true of an attempt to take a pod away. One that came to nothing counts too, since it held others while it was open.
func disturbs(attempt model.Entry) bool {
	return slices.ContainsFunc(attempt.Targets, func(t model.Target) bool { return !t.DryRun && t.Op != model.SetTaint })
}

// UnderRepair is true while such an attempt is not yet judged.
func UnderRepair(j model.Journal) bool {
	return slices.ContainsFunc(j, func(e model.Entry) bool { return isOpen(e) && disturbs(e) })
}

// holdEnd is when others stop being kept off the subject's pods, given an attempt that begins at some time.
// That is in the past for one that begins during the rest after a hold.
func (s State) holdEnd(begins time.Time) time.Time {
	if s.rested(begins) {
		return begins.Add(policy.HoldFor)
	}
	return s.HeldUntil
}

func (s State) rested(at time.Time) bool { return !at.Before(s.HeldUntil.Add(policy.HoldRest)) }
