package decide

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/gate"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/runbook"
)

// enterRunbooks puts what runs have under way in the ledger, before anything meets a gate.
func enterRunbooks(s *model.Snapshot, ledger *gate.Ledger) {
	for i := range s.Runbooks {
		b := &s.Runbooks[i]
		ledger.Spend(runbook.InFlight(s, b))
		made, started := place(b)
		ledger.CountRun(b.Namespace, made, started)
	}
}

// place says how a Runbook counts against the budgets for runs. One that waits for a person counts for nothing.
func place(b *model.Runbook) (made, started bool) {
	switch run := b.Current(); {
	case run == nil:
		return b.Errand.Starts, false
	case b.Errand.Starts, run.Status.Phase == v1alpha1.RunRunning, run.Status.Phase == v1alpha1.RunUndoing:
		return true, true
	default: // one that has a status is being held, perhaps for long
		return run.Status.Phase == "", false
	}
}

// hearRunbooks comes after healing, which so has the first call on the budgets. Whoever ran longest ago is heard first.
func hearRunbooks(s *model.Snapshot, book *policy.Book, ledger *gate.Ledger, plan *model.Plan) {
	if len(s.Runbooks) == 0 {
		return
	}
	world := &runbook.World{Snapshot: s, Decisions: map[string][]*model.Decision{}}
	for i := range plan.Decisions {
		d := &plan.Decisions[i]
		world.Decisions[d.Patient.Namespace] = append(world.Decisions[d.Patient.Namespace], d)
	}
	order := make([]int, len(s.Runbooks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return lastMade(&s.Runbooks[i]).Compare(lastMade(&s.Runbooks[j])) })
	plan.Runbooks = make([]model.RunbookDecision, len(order))
	for _, i := range order {
		h := &runHearing{book: book, ledger: ledger, snapshot: s}
		world.Gates = h.runGates
		p := runbook.Propose(world, &s.Runbooks[i])
		p.Health, p.Starts = runbookHealth(&p, s.Time), h.starts
		plan.Runbooks[i], plan.Inquiries = p.RunbookDecision, append(plan.Inquiries, p.Inquiries...)
		plan.Next = model.Sooner(s.Time, plan.Next, p.Next)
	}
}

func lastMade(b *model.Runbook) (last time.Time) {
	if n := len(b.Runs); n > 0 {
		last = b.Runs[n-1].Created
	}
	return last
}

// runHearing is one Runbook's way through the gates.
type runHearing struct {
	book     *policy.Book
	ledger   *gate.Ledger
	snapshot *model.Snapshot
	starts   bool
}

// runGates judges a change by the policy of its target, and all else by the policy that selects the Runbook.
func (h *runHearing) runGates(r model.RunRequest) []model.Verdict {
	b, now := r.Runbook, h.snapshot.Time
	patient := *cmp.Or(r.Patient, &model.Patient{Workload: model.Workload{Ref: b.Ref, Labels: b.Labels}})
	patient.NamespaceLabels = b.NamespaceLabels
	c := &gate.Case{
		Request: &r, Action: r.Action, Proposal: &model.Proposal{}, Patient: &patient, Pod: patient.Pod(r.Action.Target.UID),
		State: journal.Read(r.Journal, now), Settings: h.book.For(&patient), Book: h.book, Ledger: h.ledger, ControlPlane: h.snapshot.ControlPlane, Now: now,
	}
	for _, pod := range patient.Pods {
		if pod.UID != r.Action.Target.UID && pod.ReadyFor(now) >= c.Settings.SteadyAfter {
			c.Proposal.Steady++
		}
	}
	verdicts := gate.Run(c)
	switch counted, _ := place(b); {
	case gate.FirstHold(verdicts).Holds(), r.Stage == model.Checking:
	case r.Stage != model.Acting:
		h.ledger.CountRun(b.Namespace, !counted, r.Stage != model.Making)
		h.starts = true
	case r.Action.Op == model.Evict && !r.Action.DryRun:
		h.ledger.Spend(patient.Subject, 1)
	}
	return verdicts
}

// runbookHealth is the decision on a Runbook's record. One that has never had a call has none.
func runbookHealth(p *runbook.Proposal, now time.Time) model.Decision {
	b, record := p.Runbook, p.Runbook.Record
	d := model.Decision{Patient: b.Ref, Status: record.Status, Undecided: p.Phase == "", Change: model.RecordChange{Record: record}}
	if d.Undecided {
		return d
	}
	d.Status = v1alpha1.HealthStatus{
		ObservedGeneration: max(1, record.Generation), UpdatedAt: record.Status.UpdatedAt, Phase: p.Phase, Action: string(model.StepNone),
		Reason: string(p.Word.Reason), Message: model.Line(p.Word.Message), NextAt: model.Second(p.Word.Until), Revision: b.Revision(),
		Gates: model.StoredVerdicts(p.Verdicts), Conditions: recordConditions(&record, p.Phase, p.Word, now),
	}
	if b.Spec != nil {
		d.Status.Mode = b.Spec.Mode
	}
	if p.Phase != v1alpha1.Healthy {
		d.Status.Action, d.Status.Culprit = string(model.StepRunRunbook), cmp.Or(p.About, b.Subject).Stored()
		d.Status.Since, d.Status.Summary = model.Second(cmp.Or(record.Status.Since.Time, now)), p.Summary
	}
	if !p.Journal.Equal(record.Journal) {
		d.Change.Journal = p.Journal
	}
	switch atRest := p.Phase == v1alpha1.Healthy && d.Change.Journal == nil; {
	case atRest && record.Version != "" && !now.Before(journal.Expiry(record)):
		d.Change.Remove = true
	case atRest && (record.Version == "" || record.Status.Phase == v1alpha1.Healthy):
	case !sameStory(&d.Status, &record.Status):
		d.Status.UpdatedAt = model.Second(now)
		d.Change.Status = new(d.Status)
	}
	return d
}
