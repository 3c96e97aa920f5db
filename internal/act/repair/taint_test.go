package repair_test

import (
	"errors"
	"testing"
	"time"

	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

func TestATaintNeedsLeaveAndItsUndoNone(t *testing.T) {
	for name, c := range map[string]struct {
		moment
		undo      bool
		wantCalls int
		want      model.Outcome
	}{
		"a taint":               {moment{}, false, 1, model.Succeeded},
		"not in the window":     {moment{unlisted: true}, false, 0, model.NotDone},
		"just paused":           {moment{paused: true}, false, 0, model.NotDone},
		"the node is gone":      {moment{removeErr: repair.ErrGone}, false, 1, model.NotDone},
		"refused":               {moment{removeErr: &repair.Refusal{Reason: model.ReasonRefused}}, false, 1, model.Blocked},
		"no answer":             {moment{removeErr: errors.New("timeout")}, false, 1, model.Intended},
		"an undo, with neither": {moment{unlisted: true, paused: true}, true, 1, model.Succeeded},
	} {
		action := model.Action{For: model.Subject{Kind: model.KindNode}, Op: model.SetTaint, Target: model.Ref{UID: "a"}, Undo: c.undo}
		w := window.For([]model.Action{action}, nil, time.Now(), time.Minute)
		if c.unlisted {
			w.Actions = nil
		}
		intent := model.Entry{Action: action.Step(), Outcome: model.Intended, Targets: []model.Target{{Op: model.SetTaint, Outcome: model.Intended}}}
		decision := model.Decision{Actions: []model.Action{action}, Change: model.RecordChange{Journal: journal.Append(nil, intent, time.Now())}}
		record, err := (&repair.Repairer{Cluster: &c.moment, Records: &c.moment}).Repair(t.Context(), decision, w)
		if err != nil || c.calls != c.wantCalls || record.Journal[0].Outcome != c.want {
			t.Errorf("%s: %d calls, %v, and %+v", name, c.calls, err, record.Journal)
		}
	}
}
