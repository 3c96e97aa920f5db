package journal

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Cordon is what the journal of a node or a rack means.
type Cordon struct {
	// Blame is zero while there is none.
	Blame Blame
	// Tainted has, by name, when each node was last tainted for it, or found tainted.
	Tainted map[string]time.Time
	// Removed has, by name, when a person was last found to have removed each node's taint.
	Removed map[string]time.Time
	// Approval is the latest that was given for the present blame.
	Approval *model.Approval

	// Probation is when the latest probation ends, and Relapses counts those in a row that were broken.
	Probation time.Time
	Relapses  int
	// PodsMayTell is true if the probation is for a fault that only pods show.
	PodsMayTell bool
	// PathAtFault is when the node was last blamed for a silence that was not its own.
	PathAtFault time.Time
}

// Blame is what counts of the entry that began one.
type Blame struct {
	ID      int
	Time    time.Time
	Cause   v1alpha1.Cause
	Grounds []model.Ground
	Vector  map[model.Dimension]*model.Sample
}

func blameOf(e *model.Entry) Blame { return Blame{e.ID, e.Time, e.Cause, e.Grounds, e.Vector} }

// Blamed is true from the entry that blames the subject until the one that clears it.
func (c Cordon) Blamed() bool { return !c.Blame.Time.IsZero() }

func (c *Cordon) step(e *model.Entry) {
	switch {
	case e.Reason == model.ReasonBlamed && e.Time.Before(c.Probation):
		c.Blame, c.Relapses = blameOf(e), c.Relapses+1
	case e.Reason == model.ReasonBlamed:
		c.Blame, c.Relapses = blameOf(e), 0
	case e.Reason == model.ReasonApproved:
		c.Approval = e.Approval
	case e.Action == model.StepResolve:
		c.resolve(e)
	case e.Action == model.StepOverride, e.Action == model.StepNewRevision:
		*c = Cordon{}
	}
	for _, t := range e.Targets {
		switch {
		case t.Op != model.SetTaint || t.Outcome != model.Succeeded:
		case e.Reason == model.ReasonTaintRemoved:
			c.Removed = with(c.Removed, t.Name, e.Time)
			fallthrough
		case e.Action == model.StepLiftTaint:
			delete(c.Tainted, t.Name)
		default:
			c.Tainted = with(c.Tainted, t.Name, model.Later(e.Time, e.Ended))
		}
	}
	if len(c.Tainted) == 0 { // so that equal states compare as equal
		c.Tainted = nil
	}
}

func with(times map[string]time.Time, key string, at time.Time) map[string]time.Time {
	if times == nil {
		times = map[string]time.Time{}
	}
	times[key] = at
	return times
}

// resolve begins a probation where a taint has run its course: an empty node proves nothing. Any other blame was no relapse.
func (c *Cordon) resolve(e *model.Entry) {
	if e.Reason == model.ReasonCleared && len(c.Tainted) > 0 {
		c.Probation = e.Time.Add(policy.Probation)
		c.PodsMayTell = (c.Relapses > 0 && c.PodsMayTell) || slices.ContainsFunc(slices.Concat(c.Blame.Grounds, e.Grounds), model.Ground.ShowsInPods)
	} else if c.Blamed() {
		c.Relapses = max(0, c.Relapses-1)
	}
	if e.Reason == model.ReasonPathAtFault {
		c.PathAtFault = e.Time
	}
	c.Blame, c.Tainted, c.Approval = Blame{}, nil, nil
}
