//go:build e2e

package e2e_test

import (
	"slices"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/test/story"
)

// shows waits until explain gives a dimension of a node's vector a value that is as it should be.
func shows(s *story.Story, node string, d model.Dimension, fits func(float64) bool) (signal report.Signal) {
	s.T.Helper()
	s.Until(string(d)+" in the vector of "+node, func() bool {
		return slices.ContainsFunc(story.JSON[report.Explanation](s, "explain", "node/"+node).Vector.Dimensions, func(got report.Signal) bool {
			signal = got
			return got.Name == string(d) && got.Value != nil && fits(*got.Value)
		})
	})
	return signal
}

func TestTheVectorShowsInodesAndThrottlingFromARealKubelet(t *testing.T) {
	const node, inodes = "node-1", 0.85 // which is not yet bad, so the node is not blamed
	s := suite.Begin(t)
	defer s.Leave()
	busy := s.OneOnEach("busy", []string{node}, func(a story.App) { s.Must(a.Throttle(&a.Object.Spec.Template.Spec)) })
	s.Ready(busy, 1, 0)

	began := time.Now()
	s.Must(s.Node(node).SetInodeUse(inodes))
	defer func() { s.Must(s.Node(node).Mend()) }()
	for _, want := range []struct {
		model.Dimension
		least float64
	}{{model.InodeExhaustion, inodes - 0.01}, {model.CPUThrottling, 0.5}} {
		signal := shows(s, node, want.Dimension, func(share float64) bool { return share >= want.least })
		s.Says(signal.Source, "kubelet")
		t.Logf("measured: %s is %.3f, %.0f s after the fault", want.Dimension, *signal.Value, time.Since(began).Seconds())
	}
	shows(s, "node-2", model.InodeExhaustion, func(share float64) bool { return share < 0.5 })
	s.Show("explain", "node/"+node)
	s.Show("explain", "busy")
	s.Removed(0)
}
