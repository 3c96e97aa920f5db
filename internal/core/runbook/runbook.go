// Package runbook proposes what teams' own repairs are to do next. All that it remembers is in the Runbook's status, its
// record and its runs' statuses, so each turn starts from those, and any replica can take the next.
package runbook

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// World is what Runbooks see of one evaluation.
type World struct {
	*model.Snapshot
	// Decisions are healing's, by namespace.
	Decisions map[string][]*model.Decision
	// Gates gives every verdict on a request, and counts one that passes against the budgets.
	Gates func(model.RunRequest) []model.Verdict
}

// Proposal is what becomes of one Runbook. Unlike a workload's, it has met the gates, as what a run records depends on their word.
type Proposal struct {
	model.RunbookDecision
	Inquiries []model.Inquiry
	// Next is the earliest time at which a wait ends, if any does.
	Next time.Time

	// The rest is for its record.
	Journal model.Journal
	Phase   v1alpha1.Phase
	Word    model.Verdict
	// About is the run that Word speaks of, if there is one.
	About model.Subject
	// Summary says what called for that run.
	Summary string
	// Verdicts are on the start of the next run.
	Verdicts []model.Verdict
}

// turn is the making of one Proposal.
type turn struct {
	*World
	Proposal
	book *model.Runbook
	now  time.Time
	// status is the Runbook's, as it should be.
	status v1alpha1.RunbookStatus
	// state is what Journal means.
	state journal.State
	// queryHolds is true if the latest answer meets the trigger's condition.
	queryHolds bool
}

// Propose takes a Runbook's next turn.
func Propose(w *World, b *model.Runbook) Proposal {
	t := &turn{World: w, book: b, now: w.Time, status: *b.Status.DeepCopy()}
	t.RunbookDecision.Runbook, t.Journal = b, b.Record.Journal
	if b.Spec != nil {
		t.examine()
		t.followTrigger()
	}
	// What an errand is about to write would be decided on stale facts, and a sick control plane is spared every write.
	if b.Errand.Running || w.ControlPlane.Sick != "" {
		return Proposal{RunbookDecision: model.RunbookDecision{Runbook: b}, Inquiries: t.Inquiries}
	}
	t.followUp()
	if current := b.Current(); current != nil {
		t.advance(current)
	} else {
		t.call()
	}
	t.tidy()
	t.stand()
	if !unchanged(&t.status, &b.Status) {
		t.Status = &t.status
	}
	return t.Proposal
}

// unchanged spares an idle Runbook the reflection.
func unchanged(status, stored *v1alpha1.RunbookStatus) bool {
	idle := len(status.Firings)+len(stored.Firings) == 0 && status.NextAt.Equal(&stored.NextAt) &&
		status.ObservedGeneration == stored.ObservedGeneration && slices.Equal(status.Conditions, stored.Conditions)
	return idle || equality.Semantic.DeepEqual(status, stored)
}

func (t *turn) wake(at time.Time) { t.Next = model.Sooner(t.now, t.Next, at) }

// reached is true from a time on, and asks for a turn then.
func (t *turn) reached(at time.Time) bool {
	t.wake(at)
	return !t.now.Before(at)
}

// ask gives the answer to an inquiry, or nil while there is none.
func (t *turn) ask(q model.Inquiry) *model.Answer {
	q.For = t.book.Subject
	t.Inquiries = append(t.Inquiries, q)
	if a := t.book.Answers[q.Topic]; a != nil && a.Of == q.Of {
		return a
	}
	return nil
}

func (t *turn) judge(r model.RunRequest) (all []model.Verdict, held model.Verdict) {
	r.Runbook, r.Journal = t.book, t.Journal
	all = t.Gates(r)
	if i := slices.IndexFunc(all, model.Verdict.Holds); i >= 0 {
		held = all[i]
	}
	t.wake(held.Until)
	return all, held
}

// call makes a run of the oldest firing that is due, if the gates allow.
func (t *turn) call() {
	i := slices.IndexFunc(t.status.Firings, t.due)
	if i < 0 {
		return
	}
	if t.book.Invalid != "" {
		t.Verdicts = []model.Verdict{{Gate: "valid_runbook", Reason: model.ReasonInvalidRunbook, Message: "Its trigger fires, and it cannot run: " + t.book.Invalid}}
		return
	}
	occasion := t.status.Firings[i].Occasion
	var held model.Verdict
	if t.Verdicts, held = t.judge(model.RunRequest{Stage: model.Making, Occasion: occasion}); !held.Holds() {
		t.Start = &model.Run{
			Ref:  model.Ref{Subject: model.Subject{Kind: model.KindRun, Namespace: t.book.Namespace, Name: t.runName(occasion)}},
			Spec: v1alpha1.RunbookRunSpec{Runbook: t.book.Name, Trigger: occasion},
		}
	}
}

// runName is the same for each replica and each try, so that a firing has one run for each of the Runbook's revisions.
func (t *turn) runName(o v1alpha1.Occasion) string {
	return t.book.Name + "-" + digest(o.ID, t.book.Revision())
}

// tidy looks after the runs that are not current: those that wait behind it, and those that have ended.
func (t *turn) tidy() {
	const mostWrites = 8 // so that a heap of them keeps no step waiting
	current, kept := t.book.Current(), 0
	for i := len(t.book.Runs) - 1; i >= 0 && len(t.Runs) < mostWrites; i-- {
		switch stored := &t.book.Runs[i]; {
		case stored == current || stored.Status.Format > v1alpha1.RunFormat:
		case !stored.Status.Phase.Ended():
			t.queue(stored, current)
		case !stored.Status.Journalled && journalled(t.book.Record.Journal, stored):
			change := model.RunChange{Run: *stored, Status: stored.Status}
			change.Status.Journalled = true
			t.Runs = append(t.Runs, change)
		case stored.Status.Journalled && !slices.ContainsFunc(t.book.Status.Firings, func(f v1alpha1.Firing) bool { return f.Run == "" && t.madeOf(stored, f) }):
			if kept++; kept > policy.KeptRuns || t.now.Sub(stored.Status.EndedAt.Time) > policy.Retention {
				t.Runs = append(t.Runs, model.RunChange{Run: *stored, Remove: true})
			}
		}
	}
}
