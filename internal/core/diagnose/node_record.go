package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// chronicle brings the node's journal up to date with its judgement.
func (h *host) chronicle() {
	h.closeIntents()
	switch {
	case h.acquittal.Holds():
		h.reconcile(model.StepCordonNode, h) // a person may have come to the taint first
		h.resolve(v1alpha1.CauseNode, h.acquittal, h.grounds...)
	case h.blamed && !h.state.Cordon.Blamed():
		h.note(model.Entry{Action: model.StepCordonNode, Outcome: model.Noted, Cause: v1alpha1.CauseNode, Reason: model.ReasonBlamed, Message: h.summary(), Grounds: h.grounds})
	}
	if h.blamed {
		h.reconcile(model.StepCordonNode, h)
	}
	if h.latches {
		h.note(model.Entry{Action: model.StepLatch, Outcome: model.Latched, Cause: v1alpha1.CauseNode, Reason: model.ReasonLatched,
			Message: fmt.Sprintf("It has failed on probation %d times. %s", policy.RelapsesToLatch, journal.LatchAdvice(h.Subject))})
	}
	h.followHandOff()
}

// propose is false for a node of which there is nothing to say.
func (h *host) propose() (model.Proposal, bool) {
	p := model.Proposal{Patient: h.patient, Vector: h.vector(nil, nil)}
	if h.blamed {
		p.Finding, p.Standing, p.Blame, p.Since = h.finding(), h.standing(), h.blame(), cmp.Or(h.state.Cordon.Blame.Time, h.ward.now)
	} else if p.Finding, p.Standing, p.Since = h.suspicion(); p.Finding == nil {
		h.resolve(v1alpha1.CauseNode, model.Verdict{Reason: model.ReasonCleared, Message: "It shows no fault now."})
		p.Standing = h.standing()
	}
	switch {
	case h.Tainted && !h.blamed && !h.rack.holds():
		p.Actions = []model.Action{{For: h.Subject, Target: h.Ref, Op: model.SetTaint, Undo: true}}
	case h.blamed && h.lacksTaint() && (h.claims(h) || h.goodSince.IsZero()): // one that has recovered is not tainted after the fact
		p.Actions = []model.Action{h.taint(h)}
	}
	h.proposeHandOff(&p)
	stored := h.storedBlame()
	p.Charged, p.Undoing = h.charged(), h.Tainted && (h.acquittal.Holds() || h.goodSince.IsZero() != stored.GoodSince.IsZero())
	if h.underWay() {
		p.Leaving = []*model.Host{h.Host}
	}
	if h.blamed && h.root() != h.Subject {
		p.Finding.Root = h.root()
	}
	p.Journal, p.Next = h.journal, model.Sooner(h.ward.now, h.next, p.Standing.Until)
	return p, h.admitted || p.Finding != nil || len(p.Actions) > 0
}

func (h *host) root() model.Subject {
	if h.rack != nil && h.rack.blamed {
		return h.rack.patient.Subject
	}
	return h.Subject
}

// charged goes on counting a tainted node that has been scaled away, for as long as it would have stayed tainted.
// Otherwise an autoscaler would free the budget for one node after another.
func (h *host) charged() bool {
	tainted := h.Tainted || h.underWay() || (h.gone && h.blamed && !h.quiet() && len(h.state.Cordon.Tainted) > 0)
	ofRack := h.rack != nil && h.rack.cordoned // not while its first taint is on its way, which may never land
	return tainted && !h.Lost && (!h.gone || !slices.Contains(h.grounds, model.GroundLease)) && !ofRack
}

func (h *host) blame() *v1alpha1.Blame {
	const mostGrounds = 32
	b := &v1alpha1.Blame{GoodSince: model.Second(h.goodSince), PeakBlastRadius: math.Round(100*h.peak()) / 100}
	for _, g := range h.grounds[:min(len(h.grounds), mostGrounds)] {
		b.Grounds = append(b.Grounds, string(g))
	}
	return b
}
