package journal

import (
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Cordon is what the journal of a node or a rack means.
type Cordon struct {
	// Blame is the entry that began the present blame. It is zero while there is none.
	Blame model.Entry
	// Tainted has, by name, when each node was last tainted for it.
	Tainted map[string]time.Time
	// Removed is when a person was last found to have removed the taint.
	Removed time.Time
	// Approval is the latest that was given for the present blame.
	Approval *model.Approval

	// Probation is when the latest probation ends, and Relapses counts those in a row that were broken.
	Probation time.Time
	Relapses  int
	// PathAtFault is when the node was last blamed for a silence that was not its own.
	PathAtFault time.Time
}

// Blamed is true from the entry that blames the subject until the one that clears it.
func (c Cordon) Blamed() bool { return !c.Blame.Time.IsZero() }

func (c *Cordon) step(e model.Entry) {
	switch {
	case e.Reason == model.ReasonBlamed:
		if c.Blame, c.Relapses = e, c.Relapses+1; !e.Time.Before(c.Probation) {
			c.Relapses = 0
		}
	case e.Reason == model.ReasonTaintRemoved && e.Outcome == model.Noted:
		c.Removed, c.Tainted = e.Time, nil
	case e.Reason == model.ReasonApproved:
		c.Approval = e.Approval
	case e.Action == model.StepCordonNode || e.Action == model.StepCordonRack:
		c.taint(e)
	case e.Action == model.StepResolve:
		c.resolve(e)
	case e.Action == model.StepOverride:
		*c = Cordon{Tainted: c.Tainted}
	case e.Action == model.StepNewRevision:
		*c = Cordon{}
	}
}

func (c *Cordon) taint(attempt model.Entry) {
	for _, t := range attempt.Targets {
		if t.Outcome == model.Succeeded {
			if c.Tainted == nil {
				c.Tainted = map[string]time.Time{}
			}
			c.Tainted[t.Name] = model.Later(attempt.Time, attempt.Ended)
		}
	}
}

// resolve begins a probation where a taint has run its course: an empty node proves nothing. A blame that was mistaken is no relapse.
func (c *Cordon) resolve(e model.Entry) {
	switch {
	case e.Reason == model.ReasonCleared && len(c.Tainted) > 0:
		c.Probation = e.Time.Add(policy.Probation)
	case e.Reason == model.ReasonPathAtFault:
		c.PathAtFault = e.Time
		fallthrough
	case c.Blamed():
		c.Relapses = max(0, c.Relapses-1)
	}
	c.Blame, c.Tainted, c.Approval = model.Entry{}, nil, nil
}
