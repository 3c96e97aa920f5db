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
	*court
	*model.Proposal
	settings *policy.Settings
	state    *journal.State

	passed []model.Action
	// heard is the first action that passed or, if none did, the first that was proposed. The verdicts are on it.
	heard    model.Action
	verdicts []v1alpha1.GateVerdict
	// held is the first of them that holds.
	held model.Verdict
}

// court is what the hearings of one evaluation share.
type court struct {
	book         *policy.Book
	now          time.Time
	controlPlane model.ControlPlane

	// docket and spoken are used again for each case.
	docket gate.Case
	spoken []model.Verdict
}

// bring makes the subject's the case before the gates.
func (h *hearing) bring() *gate.Case {
	h.docket = gate.Case{Proposal: h.Proposal, Patient: h.Patient, State: *h.state, Settings: *h.settings, Book: h.book, ControlPlane: h.controlPlane, Now: h.now}
	return &h.docket
}

// Decide says what is to be done and written, and why.
func Decide(s *model.Snapshot) model.Plan {
	book, ledger := policy.Open(s.Directives), gate.NewLedger(s.Workloads, s.Fleet)
	hearings := openHearings(s, book)
	for _, h := range hearings {
		h.enter(ledger)
	}
	enterRunbooks(s, ledger)
	for _, h := range inTurn(hearings) {
		h.runGates(ledger)
	}
	plan := model.Plan{ControlPlane: s.ControlPlane, HandOffs: handOffQuestions(hearings)}
	for i := range s.Hosts {
		if s.Hosts[i].Tainted {
			plan.Tainted++
		}
	}
	if s.ControlPlane.Sick == "" {
		plan.Directives = acknowledge(s.Directives, book, s.Time)
	}
	plan.Decisions = slices.Grow(plan.Decisions, len(hearings))[:len(hearings)]
	for i, h := range hearings {
		d := &plan.Decisions[i]
		h.conclude(d)
		plan.Holds = h.appendHolds(plan.Holds, &d.Status)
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

func openHearings(s *model.Snapshot, book *policy.Book) []*hearing {
	proposals := diagnose.Propose(s, book)
	if len(proposals) == 0 {
		return nil
	}
	hearings, shared := make([]*hearing, len(proposals)), &court{book: book, now: s.Time, controlPlane: s.ControlPlane}
	for i, p := range proposals {
		hearings[i] = &hearing{court: shared, Proposal: p.Proposal, settings: p.Settings, state: p.State}
	}
	return hearings
}

// inTurn gives those that have something for the gates. Whoever has waited longest is heard first, so that a shared canary and a tight budget go round.
func inTurn(hearings []*hearing) []*hearing {
	waiting := slices.DeleteFunc(slices.Clone(hearings), func(h *hearing) bool { return len(h.Actions) == 0 || h.Patient.Errand.Running })
	slices.SortStableFunc(waiting, func(a, b *hearing) int {
		return cmp.Or(a.state.LastRemoval.Compare(b.state.LastRemoval), a.Since.Compare(b.Since))
	})
	return waiting
}

// rootMoved keeps a workload with its node's incident until its move is judged, though it has no finding of its own by then.
func rootMoved(decisions []model.Decision) {
	roots := map[model.Subject]model.Subject{}
	for i := range decisions {
		if d := &decisions[i]; d.Patient.Kind == model.KindNode && d.Status.Blame != nil {
			roots[d.Patient.Subject] = cmp.Or(d.Root, d.Patient.Subject)
		}
	}
	for i := range decisions {
		if d := &decisions[i]; !d.Patient.Kind.Infrastructure() && d.Status.Culprit.Kind == string(model.KindNode) {
			d.Root = cmp.Or(d.Root, roots[model.SubjectOf(d.Status.Culprit)])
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
	c := h.bring()
	c.Ledger = ledger
	for i, action := range h.Actions {
		c.Action, c.Pod = action, h.Patient.Pod(action.Target.UID)
		h.spoken = gate.Append(h.spoken[:0], c)
		held := gate.FirstHold(h.spoken)
		if i == 0 || (!held.Holds() && len(h.passed) == 0) {
			h.heard, h.held, h.verdicts = action, held, h.storedVerdicts(h.spoken)
		}
		if held.Holds() {
			h.Next = model.Sooner(h.now, h.Next, held.Until)
			continue
		}
		h.passed, c.Taken = append(h.passed, action), append(c.Taken, action.Target)
		ledger.Take(action, h.Cohort)
	}
}

func (h *hearing) conclude(d *model.Decision) {
	d.Patient, d.Change.Record = h.Patient.Ref, h.Patient.Record
	// A record that is about to change would be decided on stale facts, and a node that is not seen on none.
	if h.Patient.Errand.Running || (h.Patient.Kind.Infrastructure() && h.Patient.Presence == model.Inferred) {
		d.Status, d.Undecided = h.Patient.Record.Status, true
		return
	}
	phase, word := h.heedClock(h.standing())
	d.Status, d.Actions, d.Proposed, d.Vector = h.status(phase, word), h.passed, h.heard, h.vectorAround(h.heard)
	if h.fillIn(&d.Change, &d.Status, word); h.Finding != nil {
		d.Root = h.Finding.Root
	}
}

// standing gives the subject's phase, and the one reason that is shown for it everywhere.
func (h *hearing) standing() (v1alpha1.Phase, model.Verdict) {
	latch, attempt, held := journal.Latch(h.Patient.Record, *h.state), gate.AttemptOpen(h.Proposal, *h.state, *h.settings), h.held
	stored := &h.Patient.Record.Status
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
