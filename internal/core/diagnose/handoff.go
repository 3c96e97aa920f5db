package diagnose

import (
	"cmp"
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// A hand-off is four calls: take the node's Lease, make the remediation, delete it, release the Lease. Each is an attempt of its
// own, and is chosen from what was found after the one before.

// handOffAt is when the node is due to be handed off, if it stays as it is. It is zero for one that is not.
func (h *host) handOffAt() time.Time {
	rules := h.ward.book.Nodes.HandOff()
	if rules == nil || !h.blamed || !h.Tainted || !h.claims(h) || !h.lastinglyBad() {
		return time.Time{}
	}
	return model.Later(h.state.Cordon.Tainted[h.Name].Add(rules.After), h.SettlesAt)
}

func (h *host) handOffDue() bool {
	at := h.handOffAt()
	return !at.IsZero() && !h.ward.now.Before(at)
}

// question is zero where there is nothing to ask, or while a call may yet land.
func (h *host) question() model.HandOffQuestion {
	s := h.state.HandOff
	switch {
	case s.Open && h.ward.now.Before(h.openCall().WindowEnd.Add(policy.WindowSlack)):
		return model.HandOffQuestion{}
	case s.Out():
		return model.HandOffQuestion{Node: h.Name, Template: s.Template, Begins: s.Made.IsZero() && s.Ending.IsZero() && !s.Open, Of: s.Call}
	case h.handOffDue():
		return model.HandOffQuestion{Node: h.Name, Template: h.ward.book.Nodes.HandOff().Template, Begins: true, Of: s.Call}
	default:
		return model.HandOffQuestion{}
	}
}

// found gives the answer to the question. Without one, it gives an empty one and says why.
func (h *host) found() (*model.HandOffAnswer, model.Verdict) {
	switch a := h.patient.HandOff; {
	case a == nil || a.HandOffQuestion != h.question() || h.ward.now.Sub(a.Asked) > policy.HandOffLookLasts:
		return &model.HandOffAnswer{}, model.Verdict{Reason: model.ReasonNotLookedYet, Message: "Suture has yet to look at its Lease and its remediation."}
	case a.Unfit != "":
		return a, model.Verdict{Reason: model.ReasonCannotAct, Message: "Suture cannot reach the remediator: " + a.Unfit}
	case a.Unknown != "" && !h.state.HandOff.Ending.IsZero() && h.ward.now.After(h.state.HandOff.Ending.Add(policy.CleanUpWithin)):
		return a, model.Verdict{Reason: model.ReasonCannotAct, Message: "Suture cannot reach the remediator: " + a.Unknown}
	case a.Unknown != "":
		return a, model.Verdict{Reason: model.ReasonNotLookedYet, Message: "Suture could not look at its Lease and its remediation: " + a.Unknown}
	default:
		return a, model.Verdict{}
	}
}

// proposeHandOff adds the next call, if there is one, to the node's proposal.
func (h *host) proposeHandOff(p *model.Proposal) {
	s := h.state.HandOff
	p.HandOff = model.HandOff{Out: s.Out() || (h.Tainted && h.patient.Errand.Pods > 0), Question: h.question()}
	var next []model.Action
	switch at := h.handOffAt(); {
	case s.Open:
		p.Standing = model.Verdict{Reason: model.ReasonHandedOff, Message: "A call on its Lease or its remediation is under way."}
	case !s.Ending.IsZero():
		next, p.Standing = h.takeBack(), model.Verdict{Reason: model.ReasonHandedOff, Message: "Suture is taking it back: its remediation is deleted, and then its Lease released."}
	case !s.Made.IsZero():
		p.Standing = model.Verdict{Reason: model.ReasonHandedOff, Until: h.handOffEnds(), Message: fmt.Sprintf(
			"A remediator has it, until it is well or the time is up. See: kubectl describe %s", medik8s.RemediationOf(s.Template, h.Name).Args())}
	case h.handOffDue():
		next = []model.Action{h.handOver()}
	case !at.IsZero():
		p.Standing.Until, p.Standing.Message = at, "It is tainted, and its pods are moved where they can be. If it stays at fault, it is due to be handed to a remediator."
	}
	if p.Finding != nil && (s.Out() || len(next) > 0) {
		p.Finding.Step = model.StepHandOff
	}
	p.Actions = append(p.Actions, next...)
}

// handOver takes the Lease unless Suture has it for long enough, and then makes the remediation.
func (h *host) handOver() model.Action {
	rules, now := h.ward.book.Nodes.HandOff(), h.ward.now
	found, wait := h.found()
	a, lease := medik8s.Remediate(rules.Template, h.patient.Record, found), found.Lease
	switch {
	case wait.Holds():
	case lease.Holder != medik8s.Holder && lease.Expires.After(now):
		wait = model.Verdict{Reason: model.ReasonOthersRemediate, Message: fmt.Sprintf("%q holds its Lease in %s, so Suture leaves it to them.", lease.Holder, medik8s.LeaseNamespace)}
	case found.Rival != "" || found.Remediation.UID != "":
		wait = model.Verdict{Reason: model.ReasonOthersRemediate, Message: fmt.Sprintf("There is a remediation of it already, %s in %s, so Suture makes none.", cmp.Or(found.Rival, h.Name), rules.Template.Namespace)}
	case rules.Enforced && (lease.Holder != medik8s.Holder || lease.Expires.Before(now.Add(rules.Timeout+policy.CleanUpWithin))):
		a = medik8s.TakeLease(h.Ref, lease, now, rules.Timeout+2*policy.CleanUpWithin)
	}
	a.DryRun = !rules.Enforced
	return h.asAccount(a, rules.Template, wait)
}

// takeBack gives no action while the remediator cleans up, or once nothing is left.
func (h *host) takeBack() []model.Action {
	template := h.state.HandOff.Template
	found, wait := h.found()
	a := model.Action{Op: model.Delete, Target: medik8s.RemediationOf(template, h.Name), Edit: &model.Edit{Resource: found.Resource}}
	switch own := found.Remediation; {
	case wait.Reason == model.ReasonCannotAct:
		wait.Message += ". Or delete its remediation yourself, and run: suture override " + h.Args()
	case wait.Holds():
		return nil
	case own.UID != "" && !own.Deleting:
		a.Target.UID = own.UID
	case h.cleaningUp(found) || !h.holds(found.Lease):
		return nil
	default:
		a.Target, a.Edit.Resource = medik8s.LeaseOf(h.Name), medik8s.Leases
		a.Target.UID = found.Lease.UID
	}
	return []model.Action{h.asAccount(a, template, wait)}
}

func (h *host) cleaningUp(found *model.HandOffAnswer) bool {
	return found.Remediation.Deleting && h.ward.now.Before(h.state.HandOff.Ending.Add(policy.CleanUpWithin))
}

// holds is false of a Lease that has expired or is about to. Someone else may be taking it, so it is not for Suture to delete.
func (h *host) holds(lease model.NodeLease) bool {
	return lease.Holder == medik8s.Holder && lease.Expires.After(h.ward.now.Add(policy.HandOffLookLasts))
}

func (h *host) asAccount(a model.Action, template v1alpha1.RemediationTemplate, wait model.Verdict) model.Action {
	a.For, a.As, a.Site, a.Wait = h.Subject, template.Namespace, &model.Site{Host: h.Host}, wait
	return a
}

func (h *host) openCall() (call model.Entry) {
	for _, e := range journal.OpenAttempts(h.journal) {
		if journal.IsHandOffCall(e) {
			call = e
		}
	}
	return call
}
