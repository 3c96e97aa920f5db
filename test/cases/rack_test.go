package cases_test

import (
	"slices"
	"testing"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

func TestARacksHealthyNodeIsTaintedOnlyOnceAPersonApproves(t *testing.T) {
	s := begin(t)
	s.Policy(patient) // in Observe the sick pods stay, so the rack is blamed until it is mended
	east := addNodes(s, "east", 4, map[string]string{cluster.RackLabel: "east"})
	west := addNodes(s, "west", 4, map[string]string{cluster.RackLabel: "west"})
	faulty, healthy := east[:3], east[3]
	spread(s, 4, len(east)+len(west))

	cutPodNetwork(s, faulty...)

	s.Stands(model.KindRack, "east", model.ReasonAwaitingApproval)
	s.Says(s.CLI("diagnose"), "rack/east: Deferred (AwaitingApproval)")
	s.Says(s.CLI("status", "-A"), "suture approve rack/east")
	changed(s, 0, healthy)
	_, err := s.Suture(s.Context(), "approve", "rack/west")
	oneLine(s, err, "rack/west", "nothing to approve")

	s.Says(s.CLI("approve", "rack/east"), "node/"+healthy.Name)

	awaitTaint(s, healthy, true)
	s.Stands(model.KindRack, "east", model.ReasonTainted)
	entries := story.JSON[report.History](s, "journal", "rack/east").Entries
	if !slices.ContainsFunc(entries, func(e model.Entry) bool {
		return e.Action == model.StepApprove && e.Approval.By == cluster.Admin && slices.Contains(e.Approval.Nodes, healthy.Name)
	}) {
		t.Errorf("the approval is not in the journal:\n%s", s.CLI("journal", "rack/east"))
	}
	_, err = s.Suture(s.Context(), "approve", "rack/east")
	oneLine(s, err, "rack/east is not waiting for approval", "Tainted")

	for _, node := range faulty {
		s.Must(node.Mend())
	}
	for _, node := range east {
		awaitTaint(s, node, false)
	}
	s.Stands(model.KindRack, "east", model.ReasonHealthy)
	changed(s, 0, west...)
}
