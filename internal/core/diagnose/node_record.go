package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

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
		h.resolve(v1alpha1.CauseNode, h.acquittal)
	case h.blamed && !h.state.Cordon.Blamed():
		h.note(model.Entry{Action: model.StepCordonNode, Outcome: model.Noted, Cause: v1alpha1.CauseNode, Reason: model.ReasonBlamed, Message: h.summary(), Grounds: h.grounds})
	case h.blamed && h.untaintedByPerson():
		h.note(model.Entry{Action: model.StepNone, Outcome: model.Noted, Cause: v1alpha1.CauseNode, Reason: model.ReasonTaintRemoved,
			Message: fmt.Sprintf("A person has removed the taint, so Suture keeps off the node for %s.", model.Span(policy.HandsOff))})
	}
	if h.blamed && !h.state.Latched && h.state.Cordon.Relapses >= policy.RelapsesToLatch {
		h.note(model.Entry{Action: model.StepLatch, Outcome: model.Latched, Cause: v1alpha1.CauseNode, Reason: model.ReasonLatched,
			Message: fmt.Sprintf("It has failed on probation %d times. %s", policy.RelapsesToLatch, journal.LatchAdvice(h.Subject))})
	}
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
	switch _, claimed := h.state.Cordon.Tainted[h.Name]; {
	case h.Tainted && !h.blamed && !h.rack.holds():
		p.Actions = []model.Action{{For: h.Subject, Target: h.Ref, Op: model.SetTaint, Undo: true}}
	case h.Tainted || !h.blamed || h.gone:
	case claimed && !h.TaintsApplied: // it is not yet sure who has removed the taint, if anyone has
		h.wakeAt(h.state.Cordon.Tainted[h.Name].Add(policy.WindowSlack))
	case claimed || h.goodSince.IsZero(): // one that has recovered while it was held back is not tainted after the fact
		p.Actions = []model.Action{h.taint(h)}
	}
	if p.Charged = h.charged(); h.underWay() {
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
	return tainted && !h.Lost && (!h.gone || !slices.Contains(h.grounds, model.GroundLease)) && !h.rack.holds()
}

func (h *host) blame() *v1alpha1.Blame {
	const mostGrounds = 32
	b := &v1alpha1.Blame{GoodSince: model.Second(h.goodSince), PeakBlastRadius: math.Round(100*h.peak()) / 100}
	for _, g := range h.grounds[:min(len(h.grounds), mostGrounds)] {
		b.Grounds = append(b.Grounds, string(g))
	}
	return b
}

func (h *host) finding() *model.Finding {
	f := &model.Finding{Cause: v1alpha1.CauseNode, Culprit: h.Subject, Sick: true, Step: model.StepCordonNode, Summary: h.summary(), Evidence: h.evidence()}
	if stored := h.patient.Record.Status; len(h.storedBlame().Grounds) > 0 {
		for _, workload := range stored.Affected {
			f.Affected = append(f.Affected, model.SubjectOf(workload))
		}
		if len(f.Evidence) == 0 { // its pods have moved, and what they showed is still the case against it
			f.Evidence = stored.Evidence
		}
	}
	for _, failure := range h.failures {
		f.Affected = append(f.Affected, failure.of.Subject)
	}
	slices.SortFunc(f.Affected, model.Subject.Compare)
	f.Affected = slices.Compact(f.Affected)
	return f
}

func (h *host) summary() string {
	switch {
	case slices.Contains(h.grounds, model.GroundLease):
		return "It has stopped renewing its Lease, while most other nodes renew theirs."
	case slices.Contains(h.grounds, model.GroundUnreachable):
		return "Its kubelet has stopped answering, while most others answer."
	case slices.Contains(h.grounds, model.GroundPods) && h.onProbation():
		return "Pods have failed on it again, while it was on probation."
	case slices.Contains(h.grounds, model.GroundPods):
		return "Pods of unrelated workloads fail on it, and not on other nodes."
	case len(h.grounds) > 0:
		return fmt.Sprintf("It shows a lasting fault that most nodes do not: %s.", h.grounds[0])
	default:
		return "It has Suture's taint."
	}
}

func (h *host) evidence() (lines []string) {
	if h.Lost {
		lines = append(lines, "its Lease was last renewed at "+h.Heartbeat.UTC().Format(time.RFC3339))
	}
	for _, sign := range h.signs {
		lines = append(lines, sign.Words)
	}
	for _, f := range h.failures {
		if f.symptom == none {
			lines = append(lines, fmt.Sprintf("pod %s on %s has just crashed", f.pod.Name, h.Name))
		} else if f.symptom != stranded {
			lines = append(lines, f.describe()[0])
		}
	}
	return lines
}

func (h *host) standing() model.Verdict {
	good := model.Span(h.clearAfter())
	switch {
	case h.gone:
		return model.Verdict{Reason: model.ReasonNodeGone, Message: "The node has been deleted.", Until: h.clearsAt()}
	case h.Tainted && h.Lost:
		return model.Verdict{Reason: model.ReasonTainted, Message: "It is tainted, and its stateless pods are moved. Suture does not fence nodes: bring it back, or power it off and delete it."}
	case h.Tainted && h.blamed:
		return model.Verdict{Reason: model.ReasonTainted, Until: h.clearsAt(), Message: fmt.Sprintf("It is tainted, and its sick pods are moved. The taint is lifted once its signals have been good for %s.", good)}
	case h.Tainted && h.rack.holds():
		return model.Verdict{Reason: model.ReasonTainted, Message: "It is tainted with the rest of its rack. See: suture explain " + h.rack.patient.Args()}
	case h.blamed:
		return model.Verdict{Reason: model.ReasonClearing, Until: h.clearsAt(), Message: fmt.Sprintf("Its signals are good again. It stays blamed until they have been so for %s.", good)}
	case h.Ignored:
		return model.Verdict{Reason: model.ReasonHealthy, Message: "The policy's nodes.selector leaves it out, so Suture does not judge it."}
	case h.onProbation():
		return model.Verdict{Reason: model.ReasonHealthy, Message: fmt.Sprintf("An empty node proves nothing, so one failure on it before %s has it tainted again.", h.state.Cordon.Probation.UTC().Format(time.RFC3339))}
	default:
		return model.Verdict{Reason: model.ReasonHealthy, Message: "Nothing points to a fault of its own."}
	}
}
