package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// followHandOff brings the journal up to date with what has come of a hand-off.
func (h *host) followHandOff() {
	if h.state.HandOff.Open {
		h.closeCall()
	}
	var turn model.Verdict
	switch s := h.state.HandOff; {
	case s.Open || !s.Out():
	case !s.Ending.IsZero():
		turn = h.takenBack()
	case s.Made.IsZero():
		turn = h.calledOff()
	default:
		turn = h.outcome()
	}
	if turn.Holds() {
		h.note(model.Entry{Action: model.StepTakeBack, Outcome: model.Noted, Cause: v1alpha1.CauseNode, Reason: turn.Reason, Message: turn.Message})
	}
}

// closeCall settles an intent whose outcome was never written, from what is found once its call can no longer land.
// Where nothing can be found, it is the rest of the hand-off that tells a person so.
func (h *host) closeCall() {
	call := h.openCall()
	expiry := call.WindowEnd.Add(policy.WindowSlack)
	t := &call.Targets[0]
	found, wait := h.found()
	if h.wakeAt(expiry); h.ward.now.Before(expiry) || (h.state.HandOff.Out() && wait.Reason == model.ReasonNotLookedYet) {
		return
	}
	onLease := t.Name == medik8s.LeaseOf(h.Name).Short()
	there := found.Remediation.UID != "" && !found.Remediation.Deleting
	if onLease {
		there = h.holds(found.Lease)
	}
	if t.DryRun || wait.Holds() || there == (t.Op == model.Delete) {
		t.Conclude(model.NotDone, model.ReasonNotDone, fmt.Sprintf("The window closed with no sign that %s had changed.", t.Name))
	} else {
		t.Conclude(model.Succeeded, medik8s.Done(t.Op, onLease), fmt.Sprintf("The call on %s was found to have landed after the window closed.", t.Name))
	}
	h.keep(journal.Amend(h.journal, call, h.ward.now))
}

func (h *host) handOffEnds() time.Time {
	timeout := policy.HandOffTimeout
	if rules := h.ward.book.Nodes.HandOff(); rules != nil {
		timeout = rules.Timeout
	}
	return cmp.Or(h.state.HandOff.Made, h.state.HandOff.Began).Add(timeout)
}

// calledOff says why a hand-off goes no further than its Lease, if it does not.
func (h *host) calledOff() model.Verdict {
	s, rules := h.state.HandOff, h.ward.book.Nodes.HandOff()
	found, _ := h.found()
	switch h.wakeAt(h.handOffEnds()); {
	case rules == nil || !rules.Enforced || rules.Template != s.Template:
		return model.Verdict{Reason: model.ReasonSuperseded, Message: "The policy has changed, so the hand-off is called off."}
	case !h.handOffDue():
		return model.Verdict{Reason: model.ReasonRecovered, Message: "It is no longer due to be handed off."}
	case found.Rival != "" || (found.Lease.Holder != medik8s.Holder && found.Lease.Expires.After(h.ward.now)):
		return model.Verdict{Reason: model.ReasonOthersRemediate, Message: "Someone else came to it first, so the hand-off is called off."}
	case !h.ward.now.Before(h.handOffEnds()):
		return model.Verdict{Reason: model.ReasonHandOffFailed, Message: "No remediation of it could be made in time. " + s.Rebuff.Message}
	default:
		return model.Verdict{}
	}
}

// outcome says why the remediator is done with the node, if it is. Its word that it has succeeded is not enough: a fenced node is still dead.
func (h *host) outcome() model.Verdict {
	found, wait := h.found()
	own, good, late := found.Remediation, !h.goodSince.IsZero(), !h.ward.now.Before(h.handOffEnds())
	// The timeout may have been raised since the Lease was taken, and no remediation is to outlast that.
	late = late || (found.Lease.Holder == medik8s.Holder && !h.ward.now.Before(found.Lease.Expires.Add(-policy.CleanUpWithin)))
	switch h.wakeAt(h.handOffEnds()); {
	case h.ward.book.Nodes.HandOff() == nil:
		return model.Verdict{Reason: model.ReasonSuperseded, Message: "The policy no longer hands nodes off."}
	case !h.blamed, h.state.Cordon.Blame.Time.After(h.state.HandOff.Made), good && (own.Succeeded || late):
		return model.Verdict{Reason: model.ReasonRecovered, Message: "Its fault is gone, so the remediator's part is over."}
	case own.Failed:
		return model.Verdict{Reason: model.ReasonHandOffFailed, Message: fmt.Sprintf("The remediator has given up: %s.", own.Words)}
	case !wait.Holds() && (own.UID == "" || own.Deleting):
		return model.Verdict{Reason: model.ReasonHandOffFailed, Message: "Someone else has deleted its remediation."}
	case late:
		return model.Verdict{Reason: model.ReasonHandOffFailed, Message: fmt.Sprintf("It was still at fault %s after it was handed to the remediator.", model.Span(min(h.handOffEnds().Sub(h.state.HandOff.Made), h.ward.now.Sub(h.state.HandOff.Made))))}
	default:
		return model.Verdict{}
	}
}

// takenBack holds once nothing is left to take back.
func (h *host) takenBack() model.Verdict {
	found, wait := h.found()
	stuck := slices.Contains([]model.Reason{model.ReasonCannotAct, model.ReasonRefused, model.ReasonMissingPermission}, model.Reason(h.patient.Record.Status.Reason))
	switch {
	case stuck && h.patient.Record.Override:
		return model.Verdict{Reason: model.ReasonTakenBack, Message: "Suture could not take it back, and leaves its remediation and its Lease to the person who overrode it."}
	case wait.Holds() || len(h.takeBack()) > 0 || h.cleaningUp(found):
		return model.Verdict{}
	case found.Remediation.Deleting:
		return model.Verdict{Reason: model.ReasonTakenBack, Message: fmt.Sprintf(
			"Its Lease is released, though the remediator has not let go. See: kubectl describe %s", medik8s.RemediationOf(h.state.HandOff.Template, h.Name).Args())}
	default:
		return model.Verdict{Reason: model.ReasonTakenBack, Message: "Suture has no remediation of it, and does not hold its Lease."}
	}
}
