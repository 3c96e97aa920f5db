//go:build e2e

package ui_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/input"

	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

// The rack joins for this story and leaves after it. Its workloads are in Observe, so that their sick pods stay.
func (s *shop) badRackThatWaitsForApproval() {
	const rack = "rack/rack-4"
	members := nodes(13, 14, 15, 16)
	for _, name := range members {
		s.Must(s.AddNode(s.Context(), name, map[string]string{cluster.RackLabel: "rack-4"}))
	}
	batch := s.In("batch")
	var apps []story.App
	for _, name := range []string{"billing", "exports", "forecasts", "invoices"} {
		apps = append(apps, batch.OneOnEach(name, members))
	}
	batch.Policy("mode: Observe, thresholds: {unreadyFor: 10m, steadyAfter: 3s}")
	s.ReadyOff(apps)
	time.Sleep(3 * time.Second)

	for _, name := range members[:3] {
		s.Must(s.Node(name).CutPodNetwork())
	}
	s.shows("#banners", "Rack rack-4", "waits for approval", "suture approve "+rack)
	s.shows(incident(rack), "Awaiting approval", "Needs a person", "Brought down 7", members[0], "billing")
	s.shows(".group.sick", "rack-4", "3 of 4")
	s.until("each to be recorded as a node's", func() bool { return s.count(incident(rack)+" .chip.cause-Node") == 7 })
	s.click("#banners a")
	s.shows("#why", "Why not taint the rack?", "Awaiting approval")
	s.shoot("rack-1-awaiting-approval")

	s.suture("approve", rack)
	s.shows(tile("node/"+members[3]), "tainted")
	s.shows(".timeline", "Approved", "Taint 1 node")
	s.until("the request for approval to go", func() bool { return s.count("#banners a") == 0 })
	s.shoot("rack-2-approved")

	batch.Kubectl("delete", "deployments", "--all")
	for _, name := range members {
		s.Must(s.RemoveNode(s.Context(), name))
	}
	s.shows("#summary", "No trouble found", "12 nodes", "3 racks")
	s.shows(fmt.Sprintf("[data-ended=%q]", rack))
	s.shoot("rack-3-gone")
	s.press(input.Escape)
}

func (s *shop) sidecarThatFailsEverywhere() {
	const outage = `[data-incident^="sharedoutage/"]`
	s.Must(s.mesh.CrashAll())
	s.shows(outage+" .title", "Shared outage")
	s.shows(outage, "Brought down 4", "gateway", "refunds")
	s.shows("#summary", "1 incident")
	s.click(outage + " a")
	s.shows("#panel", "istio-proxy", "Trouble began")
	s.shoot("outage-1-root")
	s.click(tile("payments/deployment/refunds"))
	s.shows("#panel", "refunds", "sharedoutage/")
	s.shoot("outage-2-member")

	s.Must(s.mesh.Mend())
	s.shows("#summary", "No trouble found")
	s.shows(`[data-ended^="sharedoutage/"]`, "Shared outage", "with 4 others")
	if ended := s.text("[data-ended]"); strings.Contains(ended, "Superseded") || strings.Contains(ended, "Not done") {
		s.T.Errorf("a step's outcome is given as an incident's:\n%s", ended)
	}
	s.shoot("outage-3-over")
	s.press(input.Escape)
}
