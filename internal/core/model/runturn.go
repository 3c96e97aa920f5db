package model

import (
	"crypto/sha256"
	"fmt"

	"suture.dev/suture/api/v1alpha1"
)

// Ends is true of the one turn in which the run ends.
func (t RunTurn) Ends() bool { return t.After.Status.Phase.Ended() && !t.Before.Status.Phase.Ended() }

// StepsEnded counts the steps that are over. Only the last can be under way.
func (r *Run) StepsEnded() int {
	if r.Step() != nil {
		return len(r.Status.Steps) - 1
	}
	return len(r.Status.Steps)
}

// StepTitle names a step as people read it: "step fence", or "undo of fence".
func StepTitle(s v1alpha1.StepStatus) string {
	if s.Undoes != nil {
		return "undo of " + s.Name
	}
	return "step " + s.Name
}

// Alone stands for the incident of a run that has ended with its Runbook's record in none.
func (r *Run) Alone() Incident {
	return Incident{Subject: r.Subject, Record: r.UID, Began: Second(r.Created).Time}
}

// SpanID is that of the run's span at 0, and from 1 that of each step's. The recipe is a promise: a run may outlast a release.
func (r *Run) SpanID(n int) [8]byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "suture/v1 %s %s %d", r.Subject, r.UID, n))
	return [8]byte(sum[:8])
}

// WaitingFirings are those that still fire, and of which no run has been made.
func WaitingFirings(s v1alpha1.RunbookStatus) (waiting []v1alpha1.Firing) {
	for _, f := range s.Firings {
		if f.Run == "" && f.EndedAt.IsZero() {
			waiting = append(waiting, f)
		}
	}
	return waiting
}
