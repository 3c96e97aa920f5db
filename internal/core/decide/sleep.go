package decide

import (
	"cmp"
	"slices"

	"suture.dev/suture/internal/core/gate"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/sleep"
)

// hearSleep hears first the dormitories that have something to wake and, among equals, whichever had its turn longest ago.
func hearSleep(s *model.Snapshot, book *policy.Book, ledger *gate.Ledger, plan *model.Plan) {
	type turn struct {
		*sleep.Proposal
		rank, last int64
	}
	proposals := sleep.Propose(s)
	var turns []turn
	for _, p := range proposals {
		if p.Dormitory.Errand.Starts {
			ledger.SleepTurns++
		}
		if len(p.Wishes) == 0 {
			continue
		}
		t := turn{Proposal: p}
		if p.Wishes[0].Way == model.ToSleep {
			t.rank = 1
		}
		for _, try := range p.Dormitory.Tries {
			t.last = max(t.last, try.At.UnixNano())
		}
		turns = append(turns, t)
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.last, b.last)) })
	for _, t := range turns {
		runSleepGates(s, book, ledger, t.Proposal)
	}
	for _, p := range proposals {
		c := p.Conclude()
		plan.Sleep, plan.Inquiries = append(plan.Sleep, c.SleepDecision), append(plan.Inquiries, c.Inquiries...)
		plan.Next = model.Sooner(s.Time, plan.Next, c.Next)
	}
}

// runSleepGates judges each object by the policy that selects it.
func runSleepGates(s *model.Snapshot, book *policy.Book, ledger *gate.Ledger, p *sleep.Proposal) {
	c := &gate.Case{Book: book, Ledger: ledger, ControlPlane: s.ControlPlane, Now: s.Time}
	c.Patient = &model.Patient{NamespaceLabels: p.Dormitory.NamespaceLabels, Errand: p.Dormitory.Errand}
	for _, w := range p.Wishes {
		c.Action, c.Patient.Workload = w.Action, model.Workload{Ref: w.Target, Labels: w.Sleeper.Labels, OptOut: w.Sleeper.OptOut}
		c.Settings = book.For(c.Patient)
		if w.Held = gate.FirstHold(gate.Run(c)); !w.Held.Holds() {
			c.Taken = append(c.Taken, w.Target)
		}
	}
	if len(c.Taken) > 0 {
		ledger.SleepTurns++
	}
}
