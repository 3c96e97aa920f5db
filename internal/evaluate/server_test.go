package evaluate_test

import (
	"cmp"
	"context"
	"testing"
	"time"

	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/pulse/window"
)

// server is a cluster's API server, to the real loop and the real Repairer. It answers between evaluations.
type server struct {
	*cluster
	tb      testing.TB
	loop    *evaluate.Loop
	calls   []func()
	last    model.Evaluation
	removed int
}

func serve(tb testing.TB, c *cluster) *server {
	s := &server{cluster: c, tb: tb}
	queue := func(call func()) bool {
		s.calls = append(s.calls, call)
		return true
	}
	s.loop = &evaluate.Loop{View: c.view, Authority: s, Recorder: s, Teller: s, Repairer: &repair.Repairer{Cluster: s, Records: s}, Repairs: queue, Writes: queue}
	return s
}

// answer answers the last evaluation's calls, and lets time pass with so many pods sick.
func (s *server) answer(d time.Duration, sick int) {
	for _, call := range s.calls {
		call()
	}
	s.calls, s.last = nil, model.Evaluation{}
	s.sicken(sick)
	s.pass(d)
}

// fallIll takes a quarter of an hour, in the first half of which the pods fall sick.
func (s *server) fallIll(sick int) {
	const steps = 30
	for step := range steps {
		s.loop.Evaluate(s.tb.Context())
		s.answer(30*time.Second, min(sick, 2*sick*(step+1)/steps))
	}
}

func (s *server) Write(_ context.Context, change model.RecordChange) (model.Record, error) {
	r := change.Record
	if change.Remove {
		s.view.Apply(topology.RecordGone{Subject: r.Subject, UID: r.UID})
		return r, nil
	}
	r.Version, r.Generation, r.Created = s.nextVersion(), 1, cmp.Or(r.Created, s.now.UTC())
	if r.UID = cmp.Or(r.UID, r.Version); change.Journal != nil {
		r.Journal = change.Journal
	}
	if change.Status != nil {
		r.Status = *change.Status.DeepCopy()
	}
	s.view.Apply(topology.RecordSeen{Record: r})
	return r, nil
}

func (s *server) Acknowledge(_ context.Context, d model.Directive) error {
	s.view.Apply(topology.DirectiveSeen{Directive: d})
	return nil
}

func (s *server) Grant(_ context.Context, actions []model.Action, holds []model.Hold) (window.Window, error) {
	return window.For(actions, holds, s.now, policy.WindowLength), nil
}

func (s *server) Look(_ context.Context, ref model.Ref) (*model.Pod, string, error) {
	if a, i := s.find(ref.UID); a != nil {
		return a.pods[i].seen(), "", nil
	}
	return nil, "", repair.ErrGone
}

func (s *server) Remove(_ context.Context, action model.Action, _ repair.Leave) error {
	a, i := s.find(action.Target.UID)
	s.view.Apply(topology.PodGone{UID: action.Target.UID})
	a.pods[i] = s.newPod(a, a.pods[i])
	s.removed++
	return nil
}

func (s *server) Taint(_ context.Context, a model.Action) error {
	for n := range s.tainted {
		if nodeName(n) == a.Target.Name {
			s.tainted[n] = !a.Undo
			s.view.Apply(topology.NodeWritten{Node: s.node(n)})
		}
	}
	return nil
}

func (s *server) Heartbeat(context.Context, string) (time.Time, error) { return s.now, nil }
func (s *server) Evaluated(e model.Evaluation)                         { s.last = e }
func (s *server) Failed(subject model.Subject, err error)              { s.tb.Errorf("%s: %v", subject, err) }

func (*server) Lead(ctx context.Context) (context.Context, error) { return ctx, nil }
func (*server) Paused(context.Context, string) (bool, error)      { return false, nil }
func (*server) Rehearse(context.Context, model.Ref) error         { return nil }
func (*server) Leading(bool)                                      {}
func (*server) Tell(model.Notice)                                 {}
