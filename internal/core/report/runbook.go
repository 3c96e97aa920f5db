package report

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// Runbook is where one Runbook stands, by its own status and by its record's.
type Runbook struct {
	Object
	// Gone is true if only its runs or its record are left.
	Gone bool `json:"gone,omitempty"`
	// Trigger is the type of its trigger, and Fires says when that fires.
	Trigger string `json:"trigger,omitempty"`
	Fires   string `json:"fires,omitempty"`
	Mode    string `json:"mode,omitempty"`
	// Ready is null until a replica has checked the Runbook as it is now.
	Ready *bool `json:"ready"`
	// Unready says why it is not, and UnreadyReason says that in one word.
	Unready       string `json:"unready,omitempty"`
	UnreadyReason string `json:"unreadyReason,omitempty"`
	// Phase, Reason and Message are its record's, and are absent while it has none.
	Phase       string `json:"phase,omitempty"`
	Reason      string `json:"reason,omitempty"`
	Message     string `json:"message,omitempty"`
	Latched     bool   `json:"latched"`
	NeedsPerson bool   `json:"needsPerson"`
	// NextAt is when its schedule is next due.
	NextAt time.Time `json:"nextAt,omitzero"`
	// Waiting are the firings of which no run has been made.
	Waiting []Occasion `json:"waiting,omitempty"`
	// Run is the current one or, if all have ended, the last.
	Run *Run `json:"run,omitempty"`
}

// RunbookOf describes a Runbook of a Snapshot.
func RunbookOf(b *model.Runbook) Runbook {
	health := b.Record.Status
	state := journal.Read(b.Record.Journal, health.UpdatedAt.Time) // which is written ahead of the status
	book := Runbook{
		Object: ObjectOf(b.Subject), Gone: b.Spec == nil, NextAt: b.Status.NextAt.UTC(),
		Phase: string(health.Phase), Reason: health.Reason, Message: health.Message,
		// A latch is on one revision, and ends with an override, though no replica may have written that yet.
		Latched: state.Latched && !b.Record.Override && state.Revision == b.Revision(),
	}
	if b.Spec != nil {
		book.Mode = string(cmp.Or(b.Spec.Mode, v1alpha1.Observe))
		book.Trigger, book.Fires = triggerOf(b.Spec.Trigger)
		book.noteReadiness(b)
	}
	for _, f := range model.WaitingFirings(b.Status) {
		book.Waiting = append(book.Waiting, occasionOf(f.Occasion))
	}
	if len(b.Runs) > 0 {
		book.Run = new(RunOf(cmp.Or(b.Current(), &b.Runs[len(b.Runs)-1])))
	}
	book.NeedsPerson = book.Unready != "" || meta.IsStatusConditionTrue(health.Conditions, v1alpha1.ConditionStalled) ||
		(book.Run != nil && book.Run.Reason == string(model.ReasonAwaitingApproval))
	return book
}

// noteReadiness takes a replica's word where that is on the present spec. Until then it knows only what any reader can check.
func (r *Runbook) noteReadiness(b *model.Runbook) {
	ready := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionReady)
	checked := ready != nil && ready.ObservedGeneration == b.Generation
	switch {
	case checked && ready.Status == metav1.ConditionTrue:
		r.Ready = new(true)
	case checked && meta.IsStatusConditionTrue(b.Status.Conditions, v1alpha1.ConditionStalled):
		r.Ready, r.UnreadyReason, r.Unready = new(false), ready.Reason, ready.Message
	case b.Invalid != "":
		r.Ready, r.UnreadyReason, r.Unready = new(false), string(model.ReasonInvalidRunbook), b.Invalid
	}
}

func triggerOf(t *v1alpha1.Trigger) (kind, fires string) {
	switch {
	case t == nil:
	case t.Alert != nil:
		return string(v1alpha1.ByAlert), "with " + pairs(t.Alert.MatchLabels)
	case t.Finding != nil:
		sought := map[string]string{}
		for name, value := range map[string]string{"cause": string(t.Finding.Cause), "reason": t.Finding.Reason, "exit": t.Finding.Exit} {
			if value != "" {
				sought[name] = value
			}
		}
		return string(v1alpha1.ByFinding), "of a sick " + cmp.Or(t.Finding.Kind, string(model.KindDeployment)) + " with " + pairs(sought)
	case t.Schedule != nil:
		return string(v1alpha1.BySchedule), "at " + t.Schedule.Cron + ", " + cmp.Or(t.Schedule.TimeZone, "UTC")
	case t.PromQL != nil:
		return string(v1alpha1.ByQuery), "when " + string(t.PromQL.When) + ", of " + t.PromQL.Query
	}
	return string(v1alpha1.ByHand), "only by suture runbook run"
}

// busy is true of a Runbook that has more to say than that all is quiet.
func (r Runbook) busy() bool {
	return r.NeedsPerson || len(r.Waiting) > 0 || (r.Run != nil && !r.Run.Ended())
}

// runbooksOf has those that need a person first, and then the other busy ones. It leaves out a record with no Runbook and no run.
func runbooksOf(s *model.Snapshot) []Runbook {
	books := []Runbook{}
	for i := range s.Runbooks {
		if b := RunbookOf(&s.Runbooks[i]); !b.Gone || b.Run != nil {
			books = append(books, b)
		}
	}
	slices.SortStableFunc(books, func(a, b Runbook) int { return a.rank() - b.rank() })
	return books
}

func (r Runbook) rank() int {
	switch {
	case r.NeedsPerson:
		return 0
	case r.busy():
		return 1
	default:
		return 2
	}
}

// Runbooks is a list of them.
type Runbooks struct {
	Header
	Runbooks []Runbook `json:"runbooks"`
}

// NewRunbooks lists those of a Snapshot.
func NewRunbooks(h Header, s *model.Snapshot) Runbooks { return Runbooks{h, runbooksOf(s)} }

// Runs are one Runbook's, newest first.
type Runs struct {
	Header
	Object
	Runs []Run `json:"runs"`
}

// NewRuns lists a Runbook's.
func NewRuns(h Header, b *model.Runbook) Runs { return Runs{h, ObjectOf(b.Subject), runsOf(b)} }

// RunbookExplanation is all that is stored of one Runbook, but for its journal.
type RunbookExplanation struct {
	Header
	Runbook
	// Gates are the verdicts on the start of a run, where one is called for.
	Gates []Gate `json:"gates"`
	// Runs have the newest first.
	Runs []Run `json:"runs"`
}

// NewRunbookExplanation decides nothing itself: only a replica has the answers that a decision rests on.
func NewRunbookExplanation(h Header, b *model.Runbook) RunbookExplanation {
	return RunbookExplanation{Header: h, Runbook: RunbookOf(b), Gates: gatesOf(b.Record.Status.Gates), Runs: runsOf(b)}
}
