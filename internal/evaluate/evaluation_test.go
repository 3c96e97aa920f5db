package evaluate_test

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/pulse/window"
)

// slowTaint takes its time over a taint, and then leaves the node well, so that no other follows.
type slowTaint struct {
	view  *evaluate.View
	takes time.Duration
}

func (r slowTaint) Repair(ctx context.Context, d model.Decision, _ window.Window) (model.Record, error) {
	select {
	case <-time.After(r.takes):
	case <-ctx.Done():
	}
	r.view.Apply(topology.KubeletChecked{Node: d.Patient.Name, Answer: topology.Answered})
	return d.Change.Record, nil
}

// withSilentNode gives a view in which one node of three is to be tainted.
func withSilentNode(t *testing.T) *evaluate.View {
	t.Helper()
	view, enforce := evaluate.NewView(), model.Directive{Subject: model.Subject{Kind: model.KindClusterPolicy, Name: "cluster"}}
	if err := json.Unmarshal([]byte(`{"nodes": {"mode": "Enforce"}}`), &enforce.Cluster); err != nil {
		t.Fatal(err)
	}
	view.Apply(topology.DirectiveSeen{Directive: enforce})
	for _, name := range []string{"node-1", "node-2", "silent"} {
		view.Apply(topology.NodeSeen{Node: model.Node{Ref: model.Ref{Subject: model.Subject{Kind: model.KindNode, Name: name}, UID: name}, Ready: true}})
		view.Apply(topology.KubeletChecked{Node: name, Answer: topology.Answered})
	}
	view.Apply(topology.KubeletChecked{Node: "silent", Answer: topology.Silent})
	view.Apply(topology.KubeletChecked{Node: "silent", Answer: topology.Silent})
	return view
}

func TestRecordsWaitForATaintButNotForLong(t *testing.T) {
	for takes, wait := range map[time.Duration]time.Duration{200 * time.Millisecond: 200 * time.Millisecond, time.Hour: 500 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			s, view := &surroundings{}, withSilentNode(t)
			view.Apply(podSeen("web", false))
			start(t, s, view, slowTaint{view, takes})
			time.Sleep(wait - time.Millisecond)
			early := s.count("web").Load()
			time.Sleep(150 * time.Millisecond)
			if late := s.count("web").Load(); early != 0 || late == 0 {
				t.Errorf("with a taint that takes %s, %d writes within %s and %d soon after", takes, early, wait, late)
			}
		})
	}
}
