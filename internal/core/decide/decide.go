// Package decide puts every proposal through the gates, and makes one Plan of them. It is a pure
// function of a Snapshot: the operator, the CLI and the simulation all get the same answer.
package decide

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/diagnose"
	"suture.dev/suture/internal/core/gate"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// hearing is one subject's way from a proposal to a decision.
type hearing struct {
	model.Proposal
	book         *policy.Book
	settings     policy.Settings
	state        journal.State
	now          time.Time
	controlPlane model.ControlPlane

	passed []model.Action
	// heard is the first action that passed or, if none did, the first that was proposed. The verdicts are on it.
	heard    model.Action
	verdicts []model.Verdict
}

// Decide says what is to be done and written, and why.
func Decide(s *model.Snapshot) model.Plan {
	book, ledger := policy.Open(s.Directives), gate.NewLedger(s.Workloads, s.Fleet)
	var hearings []*hearing
	for _, proposal := range diagnose.Propose(s, book) {
		h := &hearing{Proposal: proposal, book: book, settings: book.For(proposal.Patient), state: journal.Read(proposal.Journal, s.Time), now: s.Time, controlPlane: s.ControlPlane}
		h.enter(ledger)
		hearings = append(hearings, h)
	}
	enterRunbooks(s, ledger)
	// Whoever has waited longest is heard first, so that a shared canary and a tight budget go round.
	for _, h := range slices.SortedStableFunc(slices.Values(hearings), func(a, b *hearing) int {
		return cmp.Or(a.state.LastRemoval.Compare(b.state.LastRemoval), a.Since.Compare(b.Since))
	}) {
		if !h.Patient.Errand.Running {
			h.runGates(ledger)
		}
	}
	plan := model.Plan{ControlPlane: s.ControlPlane, HandOffs: handOffQuestions(hearings)}
	for _, h := range s.Hosts {
		if h.Tainted {
			plan.Tainted++
		}
	}
	if s.ControlPlane.Sick == "" {
		plan.Directives = acknowledge(s.Directives, book, s.Time)
	}
	for _, h := range hearings {
		d := h.conclude()
		plan.Decisions, plan.Holds = append(plan.Decisions, d), append(plan.Holds, h.holds(d.Status)...)
		plan.Next = model.Sooner(s.Time, plan.Next, h.Next)
	}
	for _, hold := range plan.Holds {
		plan.Next = model.Sooner(s.Time, plan.Next, hold.Until)
	}
	rootMoved(plan.Decisions)
	hearRunbooks(s, book, ledger, &plan)
	hearSleep(s, book, ledger, &plan)
	return plan
}

// rootMoved keeps a workload with its node's incident until its move is judged, though it has no finding of its own by then.
func rootMoved(decisions []model.Decision) {
	roots := map[model.Subject]model.Subject{}
	for _, d := range decisions {
		if d.Patient.Kind == model.KindNode && d.Status.Blame != nil {
			roots[d.Patient.Subject] = cmp.Or(d.Root, d.Patient.Subject)
		}
	}
	for i, d := range decisions {
		if !d.Patient.Kind.Infrastructure() {
			decisions[i].Root = cmp.Or(d.Root, roots[model.SubjectOf(d.Status.Culprit)])
		}
	}
}

// enter puts the subject in the ledger. Every subject is entered before any meets a gate.
func (h *hearing) enter(ledger *gate.Ledger) {
	if h.Patient.Kind.Infrastructure() {
		for _, host := range h.Leaving {
			ledger.Leave(host)
		}
		if h.Charged {
			ledger.Charge(h.Patient.Subject)
		}
		h.enterHandOff(ledger)
		return
	}
	ledger.Spend(h.Patient.Subject, h.state.InFlight+max(0, h.Patient.Errand.Pods-h.state.Intended))
	// A workload counts from the first sign that would lead to a repair, so that the front of a wave is not evicted
	// before the rest is sick. It still counts while its canary starts, when it may have no finding.
	failing := h.Finding != nil && h.Finding.Cause == v1alpha1.CauseUnknown && h.Finding.Step == model.StepRestartPod
	if (failing || h.state.OpenCause == v1alpha1.CauseUnknown) && h.Patient.Presence == model.Watched && h.Patient.Kind != model.KindOutage {
		ledger.Unexplained++
	}
}

func (h *hearing) runGates(ledger *gate.Ledger) {
	var taken []model.Ref
	for i, action := range h.Actions {
		verdicts := gate.Run(&gate.Case{
			Action: action, Proposal: &h.Proposal, Patient: h.Patient, Pod: h.Patient.Pod(action.Target.UID),
			State: h.state, Settings: h.settings, Book: h.book, Ledger: ledger, ControlPlane: h.controlPlane, Taken: taken, Now: h.now,
		})
		held := gate.FirstHold(verdicts)
		if i == 0 || (!held.Holds() && len(h.passed) == 0) {
			h.heard, h.verdicts = action, verdicts
		}
		if held.Holds() {
			h.Next = model.Sooner(h.now, h.Next, held.Until)
			continue
		}
		h.passed, taken = append(h.passed, action), append(taken, action.Target)
		ledger.Take(action, h.Cohort)
	}
}

func (h *hearing) conclude() model.Decision {
	// A record that is about to change would be decided on stale facts, and a node that is not seen on none.
	if h.Patient.Errand.Running || (h.Patient.Kind.Infrastructure() && h.Patient.Presence == model.Inferred) {
		return model.Decision{Patient: h.Patient.Ref, Status: h.Patient.Record.Status, Undecided: true, Change: model.RecordChange{Record: h.Patient.Record}}
	}
	phase, word := h.standing()
	d := model.Decision{Patient: h.Patient.Ref, Status: h.status(phase, word), Actions: h.passed, Proposed: h.heard, Vector: h.vectorAround(h.heard)}
	if d.Change = h.change(d.Status, word); h.Finding != nil {
		d.Root = h.Finding.Root
	}
	return d
}

// standing gives the subject's phase, and the one reason that is shown for it everywhere.
func (h *hearing) standing() (v1alpha1.Phase, model.Verdict) {
	latch, attempt, held := journal.Latch(h.Patient.Record, h.state), gate.AttemptOpen(&h.Proposal, h.state, h.settings), gate.FirstHold(h.verdicts)
	stored := h.Patient.Record.Status
	// A pod that rallies between crashes is still the same incident.
	sick := h.Finding != nil && (h.Finding.Sick || h.state.Incident)
	switch {
	case latch.Holds() && h.Patient.Gone():
		return v1alpha1.DegradedStabilized, h.Standing
	case latch.Holds() && h.Patient.Asleep:
		latch.Message = "It is asleep. " + latch.Message
		return v1alpha1.DegradedStabilized, latch
	case latch.Holds():
		return v1alpha1.DegradedStabilized, latch
	case attempt.Holds():
		return v1alpha1.Healing, attempt
	case len(h.passed) > 0 && h.passed[0].DryRun:
		return v1alpha1.Deferred, model.Verdict{Reason: model.ReasonObserveMode, Message: "Every gate passes, and the mode is Observe. In Enforce, Suture would " + deed(h.passed[0]) + " now."}
	case len(h.passed) > 0:
		return v1alpha1.Healing, model.Verdict{Reason: model.ReasonRepairDue, Message: "Every gate passes: Suture is to " + deed(h.passed[0]) + " now."}
	case h.Standing.Reason == model.ReasonReleasing:
		return v1alpha1.Healing, h.Standing
	case h.awaitsLook() && stored.Action == string(model.StepHandOff):
		return stored.Phase, model.Verdict{Reason: model.Reason(stored.Reason), Message: stored.Message, Until: stored.NextAt.Time}
	case held.Holds() && (sick || h.Actions[0].Undo || h.heard.HandsOver()):
		return v1alpha1.Deferred, held
	case h.Standing.Reason == model.ReasonTainted, h.Standing.Reason == model.ReasonHandedOff:
		return v1alpha1.Healing, h.Standing
	case h.Standing.Reason.OfSleep():
		return v1alpha1.Healthy, h.Standing
	case sick:
		return v1alpha1.Deferred, h.Standing
	case h.Finding != nil, h.recovering():
		return v1alpha1.Suspect, h.Standing
	default:
		return v1alpha1.Healthy, h.Standing
	}
}

func deed(a model.Action) string {
	switch {
	case a.Undo:
		return "lift the taint of node " + a.Target.Name
	case a.Step() == model.StepHandOff:
		return "hand node " + a.For.Name + " to a remediator"
	case a.Step() == model.StepTakeBack:
		return "delete " + a.Target.String()
	case a.Op == model.SetTaint:
		return "taint node " + a.Target.Name
	default:
		return "replace pod " + a.Target.Name
	}
}

// recovering is true of a subject that was in trouble, and is not yet steady.
func (h *hearing) recovering() bool {
	was := h.Patient.Record.Status.Phase
	unsettled := slices.Contains([]model.Reason{model.ReasonStarting, model.ReasonSettling}, h.Standing.Reason)
	return unsettled && (h.state.Incident || (was != "" && was != v1alpha1.Healthy))
}
