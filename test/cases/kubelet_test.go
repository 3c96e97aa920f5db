package cases_test

import (
	"strings"
	"testing"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/simnode"
	"suture.dev/suture/test/story"
)

// unjudged are the labels of a node that Suture leaves alone until judge is called.
var unjudged = map[string]string{judgedLabel: "false"}

func judge(s *story.Story, node cluster.Node) {
	s.T.Helper()
	s.Kubectl("label", "--overwrite", "node", node.Name, judgedLabel+"=true")
}

// unknown waits until explain gives a dimension no value, for a reason that has some words.
func unknown(s *story.Story, node cluster.Node, d model.Dimension, words string) {
	s.T.Helper()
	measured(s, node, d, func(r model.Reading) bool { return !r.Known && strings.Contains(r.Why, words) })
	explained(s, node, d, func(g report.Signal) bool { return g.Value == nil && strings.Contains(g.Unknown, words) })
}

func TestSpoiledMetricsAreUnknownAndExplainSaysWhy(t *testing.T) {
	s := begin(t)
	spoiled := []struct {
		flaw  simnode.Flaw
		words string
	}{
		{simnode.Enormous, "too large"},
		{simnode.CutShort, "cut short"},
		{simnode.Malformed, "malformed"},
		{simnode.NotANumber, "not a number"},
		{simnode.Slow, "did not answer in full"},
		{simnode.Backwards, "went backwards"},
	}
	nodes := addNodes(s, "spoiled", len(spoiled), unjudged)
	for i, node := range nodes {
		s.Must(node.SpoilMetrics(spoiled[i].flaw))
		judge(s, node)
	}

	for i, node := range nodes {
		unknown(s, node, model.TransmitDrops, spoiled[i].words)
		s.Must(node.Mend())
	}
	changed(s, 0, nodes...)
}

func TestAFirewallBeforeEveryKubeletEarnsNoTaint(t *testing.T) {
	s := alone(t)
	answered, never := addNodes(s, "walled", 3, nil), addNodes(s, "unheard", 1, unjudged)[0]
	s.Must(never.FirewallKubelet())
	judge(s, never)
	unknown(s, never, model.InodeExhaustion, "did not answer")
	for _, node := range answered {
		measured(s, node, model.InodeExhaustion, func(r model.Reading) bool { return r.Known })
	}

	for _, node := range answered {
		s.Must(node.FirewallKubelet())
	}

	for _, node := range answered {
		unknown(s, node, model.InodeExhaustion, "did not answer")
	}
	if calls := changes(s, append(answered, never)...); len(calls) > 0 {
		t.Errorf("Suture made:\n%s", calls)
	}
}
