package repair_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

// moment is the cluster as repair finds it, an instant after the decision.
type moment struct {
	pod                model.Pod
	lookErr, removeErr error
	writeErr           error
	lookTakes          time.Duration
	unlisted, paused   bool
	site               *model.Site
	heartbeat          time.Time
	calls              int
}

func (m *moment) Paused(context.Context, string) (bool, error) { return m.paused, nil }
func (m *moment) Rehearse(context.Context, model.Ref) error    { return nil }

func (m *moment) Look(context.Context, model.Ref) (*model.Pod, string, error) {
	time.Sleep(m.lookTakes)
	return &m.pod, "1", m.lookErr
}

func (m *moment) Remove(context.Context, model.Action, repair.Leave) error {
	m.calls++
	return m.removeErr
}

func (m *moment) Heartbeat(context.Context, string) (time.Time, error) { return m.heartbeat, nil }

func (m *moment) Taint(ctx context.Context, a model.Action) error {
	return m.Remove(ctx, a, repair.Leave{})
}

func (m *moment) Write(_ context.Context, change model.RecordChange) (model.Record, error) {
	if m.writeErr != nil {
		return change.Record, m.writeErr
	}
	return model.Record{Journal: change.Journal}, nil
}

func (m *moment) repair(ctx context.Context) (model.Record, error) {
	actions := []model.Action{{Op: model.Evict, Target: model.Ref{UID: "a"}, Site: m.site}}
	intent := model.Entry{Action: model.StepRestartPod, Outcome: model.Intended, Targets: []model.Target{{Outcome: model.Intended}}}
	w := window.For(actions, nil, time.Now(), time.Second)
	if m.unlisted {
		actions[0].Target.UID = "b"
	}
	decision := model.Decision{Actions: actions, Change: model.RecordChange{Journal: journal.Append(nil, intent, time.Now())}}
	return (&repair.Repairer{Cluster: m, Records: m}).Repair(ctx, decision, w)
}

func TestRepairLooksAgainBeforeItActs(t *testing.T) {
	lost := &model.Site{Host: &model.Host{Lost: true}}
	for name, c := range map[string]struct {
		moment
		wantCalls int
		want      model.Outcome
	}{
		"still sick":        {moment{}, 1, model.Replacing},
		"Ready again":       {moment{pod: model.Pod{Ready: true}}, 0, model.RecoveredByItself},
		"on a lost node":    {moment{pod: model.Pod{Ready: true}, site: lost}, 1, model.Replacing},
		"its node is back":  {moment{pod: model.Pod{Ready: true}, site: lost, heartbeat: time.Unix(1, 0)}, 0, model.RecoveredByItself},
		"just excluded":     {moment{pod: model.Pod{OptOut: "exclude"}}, 0, model.NotDone},
		"gone":              {moment{lookErr: repair.ErrGone}, 0, model.NotDone},
		"no answer to look": {moment{lookErr: errors.New("timeout")}, 0, model.NotDone},
		"window closed":     {moment{lookTakes: time.Second}, 0, model.NotDone},
		"not in the window": {moment{unlisted: true}, 0, model.NotDone},
		"refused":           {moment{removeErr: &repair.Refusal{Reason: model.ReasonBlockedByPDB}}, 1, model.Blocked},
		"no answer to call": {moment{removeErr: errors.New("timeout")}, 1, model.Intended},
	} {
		synctest.Test(t, func(t *testing.T) {
			record, err := c.repair(t.Context())
			if err != nil || c.calls != c.wantCalls || record.Journal[0].Outcome != c.want {
				t.Errorf("%s: %d calls, %v, and %+v", name, c.calls, err, record.Journal)
			}
		})
	}
}

func TestNothingIsDoneUnlessTheIntentIsStored(t *testing.T) {
	m := &moment{writeErr: model.ErrStale}
	if _, err := m.repair(t.Context()); !errors.Is(err, model.ErrStale) || m.calls > 0 {
		t.Errorf("%d calls, and %v", m.calls, err)
	}
}
