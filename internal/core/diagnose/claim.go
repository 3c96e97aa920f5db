package diagnose

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// A node has one taint, which its own record and its rack's may both claim. It is lifted once neither does.

// closeIntents settles the intents whose outcome was never written, from what is found once their calls can no longer land.
func (d *dossier) closeIntents() {
	for _, attempt := range slices.DeleteFunc(journal.OpenAttempts(d.journal), journal.IsHandOffCall) {
		expiry := attempt.WindowEnd.Add(policy.WindowSlack)
		if d.wakeAt(expiry); d.ward.now.Before(expiry) {
			continue
		}
		for i := range attempt.Targets {
			t, lift := &attempt.Targets[i], attempt.Action == model.StepLiftTaint
			switch h := d.ward.hostByName[t.Name]; {
			case t.Outcome != model.Intended:
			case t.DryRun || h == nil || h.UID != t.UID || h.Tainted == lift:
				t.Conclude(model.NotDone, model.ReasonNotDone, fmt.Sprintf("The window closed with node %s as it was.", t.Name))
			case lift:
				t.Conclude(model.Succeeded, model.ReasonTaintLifted, fmt.Sprintf("Node %s was found without its taint after the window closed.", t.Name))
			default:
				t.Conclude(model.Succeeded, model.ReasonTainted, fmt.Sprintf("Node %s was found tainted after the window closed.", t.Name))
			}
		}
		d.keep(journal.Amend(d.journal, attempt, d.ward.now))
	}
}

// underWay is true while a taint may be landing that the Snapshot does not show.
func (d *dossier) underWay() bool { return d.state.InFlight > 0 || d.patient.Errand.Pods > 0 }

func (d *dossier) claims(h *host) bool { return !d.state.Cordon.Tainted[h.Name].IsZero() }

// shownBy is when a taint that the record claims must show, since a successor's watch may take a moment.
func (d *dossier) shownBy(h *host) time.Time {
	return d.state.Cordon.Tainted[h.Name].Add(policy.WindowSlack)
}

// unsureOf is true while such a taint is missing, and a person may or may not have removed it. A blame must outlast that.
func (d *dossier) unsureOf(h *host) bool {
	left := d.shownBy(h).Sub(d.ward.now)
	return !h.gone && !h.Tainted && !h.TaintsApplied && left > 0 && left <= 2*policy.WindowSlack // any longer is by a clock that was ahead
}

// reconcile claims a taint that is there for another reason, and notes one that a person has removed. An apply of the whole
// list of taints erases it with no one meaning to.
func (d *dossier) reconcile(step model.Step, hosts ...*host) {
	found := model.Entry{Action: step, Outcome: model.Noted, Reason: model.ReasonTainted}
	removed := model.Entry{Action: model.StepNone, Outcome: model.Noted, Reason: model.ReasonTaintRemoved}
	for _, h := range hosts {
		target := model.Target{Placement: model.Placement{Name: h.Name, UID: h.UID}, Op: model.SetTaint, Outcome: model.Succeeded}
		switch {
		case h.gone || d.underWay() || h.Tainted == d.claims(h):
		case h.Tainted:
			found.Targets, found.Message = append(found.Targets, target), fmt.Sprintf("Node %s is tainted already, and stays so.", h.Name)
		case d.unsureOf(h):
			d.wakeAt(d.shownBy(h))
		case !h.TaintsApplied:
			removed.Targets = append(removed.Targets, target)
			removed.Message = fmt.Sprintf("A person has removed the taint from node %s, so Suture keeps off it for %s.", h.Name, model.Span(policy.HandsOff))
		}
	}
	for _, e := range []model.Entry{found, removed} {
		if len(e.Targets) > 0 {
			e.Cause = d.state.Cordon.Blame.Cause
			d.note(e)
		}
	}
}

// lacksTaint is false while it is not yet sure who has removed a taint that the node's record claims, or its rack's.
func (h *host) lacksTaint() bool {
	claimed := h.claims(h) || (h.rack != nil && h.rack.claims(h))
	return !h.gone && !h.Tainted && (!claimed || h.TaintsApplied)
}

func (d *dossier) taint(h *host) model.Action {
	dryRun := d.ward.book.For(d.patient).Mode == v1alpha1.Observe
	return model.Action{For: d.patient.Subject, Target: h.Ref, Op: model.SetTaint, DryRun: dryRun, Site: h.site(nil, nil)}
}

// handsOff is until when Suture keeps off the node.
func (h *host) handsOff() time.Time {
	removed := h.state.Cordon.Removed[h.Name]
	if h.rack != nil {
		removed = model.Later(removed, h.rack.state.Cordon.Removed[h.Name])
	}
	if removed.IsZero() {
		return removed
	}
	return removed.Add(policy.HandsOff)
}
