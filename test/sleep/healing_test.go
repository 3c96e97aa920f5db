//go:build e2e

package sleep_test

import (
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/test/story"
)

func TestANightAndItsMorningAreNoIncident(t *testing.T) {
	const steadyAfter, longBackOff = 5 * time.Second, 3
	s := begin(t)
	s.Policy("mode: Enforce, thresholds: {steadyAfter: " + steadyAfter.String() + "}")
	db := s.Server("db")
	needs := s.Needing(db, app.Exits)
	clients := slices.Concat(s.Clients("declared", 1, needs, story.Declaring("db")), s.Clients("unknown", 3, needs))
	s.AllReady(slices.Concat(clients, s.Clients("late", 1)), steadyAfter+2*time.Second)

	schedule(s, nights, kubegreen.Asleep, "includeRef: [{apiVersion: apps/v1, kind: Deployment, name: db}, {apiVersion: apps/v1, kind: Deployment, name: late-1}]")
	await(s, nights, model.ReasonAsleep)
	s.Kubectl("patch", "deployment/late-1", "-p", `{"spec":{"template":{"spec":{"nodeSelector":{"pool":"yet-to-come"}}}}}`)
	s.InBackOff(clients, longBackOff-1)
	findings := story.JSON[report.Diagnosis](s, "diagnose").Findings
	if len(findings) != len(clients) || slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Reason != string(model.ReasonDependencyAsleep) }) {
		t.Errorf("the findings are %+v", findings)
	}
	s.Says(s.CLI("explain", "db"), "It is asleep.")
	s.Says(s.CLI("graph"), "Asleep")
	story.Same(s, "the records", s.Kubectl("get", "workloadhealths", "-o", "name"), "")
	s.Removed(0)
	story.Same(s, "the objects asleep", s.Metric(`suture_sleep_objects_asleep{namespace="`+s.Namespace+`"}`), 2)
	if seconds := s.Metric(`suture_sleep_saved_replica_seconds_total{namespace="` + s.Namespace + `"}`); seconds <= 0 {
		t.Errorf("%v replica-seconds are saved", seconds)
	}

	// However long all that took, the wake comes at the start of a back-off.
	s.InBackOff(clients, max(longBackOff, s.Restarts(clients[0])+1))
	turn(s, nights, kubegreen.Awake)
	s.Healed(clients)
	if evictions := s.Evictions(); len(evictions) == 0 {
		t.Error("no client was released")
	}
	s.Says(s.CLI("diagnose"), "No trouble found", "Waking from sleep: "+s.Namespace+"/deployment/late-1")
	story.Same(s, "the record of what is waking", s.Kubectl("get", "workloadhealth/deployment-late-1", "--ignore-not-found", "-o", "name"), "")
	s.NeverEscalated()
}
