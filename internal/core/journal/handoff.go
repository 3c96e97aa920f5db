package journal

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// HandOff is what a node's journal says of its hand-offs. It is apart from the node's blame, which it may outlast.
type HandOff struct {
	// Began is when the Lease was first asked for. It is zero once all is taken back.
	Began    time.Time
	Template v1alpha1.RemediationTemplate
	// Made is when the remediation was.
	Made time.Time
	// Ending is when it was settled that all is to be taken back.
	Ending time.Time

	// Last is when the latest hand-off was made, or given up. Failure is why, if that was in the present incident.
	Last    time.Time
	Failure string

	// Open is true while a call may yet land. Call tells the latest from all others, and Rebuffs counts those in a row that changed nothing.
	Open    bool
	Call    int64
	Rebuff  Rebuff
	Rebuffs int
}

// Out is true while Suture may have the node's Lease, or a remediation of it.
func (h HandOff) Out() bool { return !h.Began.IsZero() }

// IsHandOffCall is true of an entry that is a call on a node's Lease or its remediation.
func IsHandOffCall(e model.Entry) bool {
	return (e.Action == model.StepHandOff || e.Action == model.StepTakeBack) && len(e.Targets) > 0
}

func (h *HandOff) step(e *model.Entry) {
	switch {
	case IsHandOffCall(*e):
		h.call(e)
	case e.Action == model.StepTakeBack && e.Outcome == model.Noted:
		h.turn(e)
	case e.Action == model.StepOverride:
		h.Last, h.Failure, h.Rebuff, h.Rebuffs = time.Time{}, "", Rebuff{}, 0
		if h.Out() {
			h.Ending = e.Time
		}
	case e.Action == model.StepResolve, e.Action == model.StepNewRevision:
		h.Failure = ""
	}
}

func (h *HandOff) call(e *model.Entry) {
	h.Open, h.Call = isOpen(e), model.Later(e.Time, e.Ended).UnixMilli()
	if isRebuff(e) {
		h.Rebuff, h.Rebuffs = rebuffOf(e), min(h.Rebuffs+1+e.Repeats, maxRebuffs)
	} else if !h.Open {
		h.Rebuff, h.Rebuffs = Rebuff{}, 0
	}
	// A call that seems to have come to nothing is still looked into, unless it was refused.
	if e.Action == model.StepHandOff && !h.Out() && !e.Targets[0].DryRun && e.Outcome != model.Blocked && e.Template != nil {
		h.Began, h.Template = e.Time, *e.Template
	}
	if e.Reason == model.ReasonHandedOff && e.Outcome == model.Succeeded {
		h.Made, h.Last = e.Time, e.Time
	}
}

func (h *HandOff) turn(e *model.Entry) {
	h.Rebuff, h.Rebuffs = Rebuff{}, 0
	switch e.Reason {
	case model.ReasonTakenBack:
		h.Began, h.Template, h.Made, h.Ending = time.Time{}, v1alpha1.RemediationTemplate{}, time.Time{}, time.Time{}
	case model.ReasonHandOffFailed:
		h.Ending, h.Last, h.Failure = e.Time, e.Time, e.Message
	default:
		h.Ending = e.Time
	}
}
