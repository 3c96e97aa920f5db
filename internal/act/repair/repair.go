// Package repair is the only code that changes users' objects. It writes its intent first, looks
// at each target again, acts inside a window, and writes down what came of it.
package repair

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/window"
)

// Records stores a change, unless the record has moved on, and gives the record as it then stands.
type Records interface {
	Write(context.Context, model.RecordChange) (model.Record, error)
}

// Cluster is the API server itself, and not the watch. Its calls fail with ErrGone, with a *Refusal, or with any
// other error, which leaves it unknown whether the call took effect.
type Cluster interface {
	Paused(ctx context.Context, namespace string) (bool, error)
	// Look gives a pod as it is now, and its resourceVersion.
	Look(ctx context.Context, pod model.Ref) (*model.Pod, string, error)
	// Rehearse asks whether admission would let the pod's replacement in.
	Rehearse(ctx context.Context, pod model.Ref) error
	// Remove carries out an Evict or a Delete, in one call that is never retried.
	Remove(ctx context.Context, a model.Action, leave Leave) error
	// Heartbeat gives the time in a node's Lease.
	Heartbeat(ctx context.Context, node string) (time.Time, error)
	// Taint adds or lifts Suture's taint, and touches nothing else. A node that is as it should be already is no error.
	Taint(ctx context.Context, a model.Action) error
}

// Leave is what a removal rests on.
type Leave struct {
	// Version is the pod's resourceVersion at the last look.
	Version string
	// Pass is the signed window, for admission. Only an eviction has a place for it.
	Pass string
}

// ErrGone means that the target has gone, or is going, without Suture.
var ErrGone = errors.New("it is gone")

// Refusal is a plain no from the API server.
type Refusal struct {
	Reason  model.Reason
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Repairer carries out decisions.
type Repairer struct {
	Cluster Cluster
	Records Records
	Editor  Editor

	// slow holds the rehearsals that passed only after their window had closed, by target UID, for a short while.
	slow sync.Map
}

// Repair carries out a decision's actions, and gives the record as it was last stored. If it is
// cut short at any point, the journal tells a successor enough to finish the story.
func (r *Repairer) Repair(ctx context.Context, d model.Decision, w window.Window) (model.Record, error) {
	if d.Actions[0].Undo { // which needs no leave, and has a deadline all the same
		w = window.For(d.Actions, nil, time.Now(), policy.WindowLength)
	}
	inWindow, cancel := context.WithDeadline(ctx, w.Expires)
	defer cancel()

	open := journal.OpenAttempts(d.Change.Journal)
	attempt := open[len(open)-1]
	attempt.WindowEnd = w.Expires
	record, err := r.Records.Write(inWindow, model.RecordChange{Record: d.Change.Record, Journal: journal.Amend(d.Change.Journal, attempt, time.Now())})
	if err != nil {
		return record, fmt.Errorf("write the intent: %w", err)
	}

	s := surgery{Repairer: r, window: w, rehearsed: map[string]error{}}
	for i, action := range d.Actions {
		switch {
		case action.Op == model.SetTaint:
			s.taint(inWindow, action, &attempt.Targets[i])
		case action.Edit != nil:
			s.handOver(inWindow, action, &attempt.Targets[i])
		default:
			s.remove(ctx, action, &attempt.Targets[i])
		}
	}

	// What was done is written down even if the window, or this replica's term, has ended since.
	afterwards, cancel := context.WithTimeout(context.WithoutCancel(ctx), policy.WindowSlack)
	defer cancel()
	record, err = r.Records.Write(afterwards, model.RecordChange{Record: record, Journal: journal.Amend(record.Journal, attempt, time.Now())})
	if err != nil {
		return record, fmt.Errorf("write the outcome: %w", err)
	}
	return record, nil
}
