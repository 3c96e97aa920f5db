// Package decide puts every proposal through the gates, and makes one Plan of them. It is a pure
// function of a Snapshot: the operator, the CLI and the simulation all get the same answer.
package decide

import (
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
	patient  *model.Patient
	settings policy.Settings
	state    journal.State
	now      time.Time

	passed []model.Action
	// verdicts are on the first action that passed or, if none did, on the first that was proposed.
	verdicts []model.Verdict
}

// Decide says what is to be done and written, and why.
func Decide(s *model.Snapshot) model.Plan {
	book, ledger := policy.Open(s.Directives), gate.NewLedger(s.Workloads)
	hearings := make([]hearing, len(s.Patients))
	for i, proposal := range diagnose.Propose(s, book) {
		hearings[i] = open(proposal, &s.Patients[i], book, s.Time)
		hearings[i].enter(ledger)
	}
	plan := model.Plan{Directives: acknowledge(s.Directives, book, s.Time)}
	for i := range hearings {
		h := &hearings[i]
		if h.patient.Errand.Running { // its record is about to change, so a decision would be on stale facts
			plan.Decisions = append(plan.Decisions, model.Decision{Patient: h.patient.Ref, Status: h.patient.Record.Status})
			continue
		}
		h.runGates(book, ledger)
		plan.Decisions = append(plan.Decisions, h.conclude())
		plan.Next = model.Sooner(s.Time, plan.Next, h.Next)
	}
	return plan
}

func open(proposal model.Proposal, p *model.Patient, book *policy.Book, now time.Time) hearing {
	return hearing{Proposal: proposal, patient: p, settings: book.For(p), state: journal.Read(proposal.Journal, now), now: now}
}

// enter puts the subject in the ledger. Every subject is entered before any meets a gate.
func (h *hearing) enter(ledger *gate.Ledger) {
	ledger.Spend(h.patient.Subject, max(h.state.InFlight, h.patient.Errand.Pods))
	// A workload counts from the first sign that would lead to a repair, so that the front of a wave is not evicted
	// before the rest is sick. It still counts while its canary starts, when it may have no finding.
	failing := h.Finding != nil && h.Finding.Cause == v1alpha1.CauseUnknown && h.Finding.Step == model.StepRestartPod
	if (failing || h.state.OpenCause == v1alpha1.CauseUnknown) && h.patient.Presence == model.Watched {
		ledger.Unexplained++
	}
}

func (h *hearing) runGates(book *policy.Book, ledger *gate.Ledger) {
	var taken []model.Ref
	for i, action := range h.Actions {
		verdicts := gate.Run(&gate.Case{
			Action: action, Proposal: &h.Proposal, Patient: h.patient, Pod: h.patient.Pod(action.Target.UID),
			State: h.state, Settings: h.settings, Book: book, Ledger: ledger, Taken: taken, Now: h.now,
		})
		held := gate.FirstHold(verdicts)
		if i == 0 || (!held.Holds() && len(h.passed) == 0) {
			h.verdicts = verdicts
		}
		if held.Holds() {
			h.Next = model.Sooner(h.now, h.Next, held.Until)
			continue
		}
		h.passed, taken = append(h.passed, action), append(taken, action.Target)
		if !action.DryRun {
			ledger.Spend(action.For, 1)
		}
	}
}

func (h *hearing) conclude() model.Decision {
	phase, word := h.standing()
	status := h.status(phase, word)
	return model.Decision{Patient: h.patient.Ref, Status: status, Actions: h.passed, Change: h.change(status, word)}
}

// standing gives the subject's phase, and the one reason that is shown for it everywhere.
func (h *hearing) standing() (v1alpha1.Phase, model.Verdict) {
	latch, attempt, held := gate.Latch(h.patient.Record, h.state), gate.AttemptOpen(h.state, h.settings, h.JudgedBy), gate.FirstHold(h.verdicts)
	// A pod that rallies between crashes is still the same incident.
	sick := h.Finding != nil && (h.Finding.Sick || h.state.Incident)
	switch {
	case latch.Holds() && h.patient.Gone():
		return v1alpha1.DegradedStabilized, h.Standing
	case latch.Holds():
		return v1alpha1.DegradedStabilized, latch
	case attempt.Holds():
		return v1alpha1.Healing, attempt
	case len(h.passed) > 0 && h.passed[0].DryRun:
		return v1alpha1.Deferred, model.Verdict{Reason: model.ReasonObserveMode, Message: "Every gate passes, and the mode is Observe. In Enforce, Suture would replace pod " + h.passed[0].Target.Name + " now."}
	case len(h.passed) > 0:
		return v1alpha1.Healing, model.Verdict{Reason: model.ReasonRepairDue, Message: "Every gate passes: pod " + h.passed[0].Target.Name + " is to be replaced now."}
	case sick && held.Holds():
		return v1alpha1.Deferred, held
	case sick:
		return v1alpha1.Deferred, h.Standing
	case h.Finding != nil, h.recovering():
		return v1alpha1.Suspect, h.Standing
	default:
		return v1alpha1.Healthy, h.Standing
	}
}

// recovering is true of a subject that was in trouble, and is not yet steady.
func (h *hearing) recovering() bool {
	was := h.patient.Record.Status.Phase
	unsettled := slices.Contains([]model.Reason{model.ReasonStarting, model.ReasonSettling}, h.Standing.Reason)
	return unsettled && (h.state.Incident || (was != "" && was != v1alpha1.Healthy))
}
