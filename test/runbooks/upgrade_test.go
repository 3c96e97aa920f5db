//go:build e2e

package runbooks_test

import (
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
)

func TestAReplicaHealsOnAnInstallThatKnowsNothingOfRunbooks(t *testing.T) {
	s := suite.Begin(t)
	s.Must(s.Replica.Terminate(s.Context()))
	s.Kubectl("delete", "crd", "runbooks.suture.dev", "runbookruns.suture.dev", "destinations.suture.dev")
	s.Kubectl("delete", "clusterrolebinding", "suture-runbooks", "suture-escalation")
	t.Cleanup(func() {
		s.Must(s.Replica.Terminate(s.Context()))
		s.Must(s.Install(s.Context()))
		s.Must(s.StartLeader(s.Context()))
	})
	s.Must(s.StartLeader(s.Context()))

	s.Policy("mode: Enforce, thresholds: {unreadyFor: 3s, steadyAfter: 3s}")
	web := s.Deployment("web", 2)
	s.Must(web.Wedge(s.Launch(web, 2, 10*time.Second)[0]))
	s.Journal("deployment-web", 1, model.Succeeded)
	s.Says(s.CLI("status")+s.CLI("explain", "web")+s.CLI("diagnose"), "web")
	if _, err := s.Suture(s.Context(), "runbook", "list"); err == nil {
		t.Error("runbook list did not say that the CRDs are missing")
	} else {
		s.Says(err.Error(), "suture install --crds-only")
	}
}
