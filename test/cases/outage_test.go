package cases_test

import (
	"slices"
	"strings"
	"testing"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/test/story"
)

// slowCanaries leave a story time to look around between one canary and the next.
const slowCanaries = "mode: Enforce, thresholds: {steadyAfter: 4s, retryAfter: 10m, failuresToLatch: 1}"

func TestASidecarThatFailsEverywhereIsOneOutage(t *testing.T) {
	s := begin(t)
	s.Policy(slowCanaries)
	mesh := app.New(s.Cluster, s.Namespace, "mesh")
	clients := s.Clients("app", 4, func(a story.App) { mesh.Sidecar(&a.Object.Spec.Template.Spec, "istio-proxy") })
	s.AllReady(clients, steady)

	s.Must(mesh.CrashAll())
	name := s.Outage(len(clients)).Name
	s.Until("a failed canary", func() bool { return strings.Contains(s.CLI("journal", name), "The canary for pod") })
	s.Removed(1)
	s.Says(s.CLI("explain", name), "container istio-proxy is in a crash loop", "Affects", "deployment/app-4")
	s.Says(s.CLI("status"), "1 shared outage is going on", "SharedOutage")
	s.Until("the outage's Event", func() bool {
		return strings.Contains(s.Kubectl("get", "events", "-n", "default", "--field-selector=type=Warning,involvedObject.name="+name), "SharedOutage")
	})
	findings := diagnosis(s).Findings
	roots := slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return f.Root != report.Object{} })
	if len(roots) != 1 || roots[0].Kind != "SharedOutage" || findings[0].Object != roots[0].Object || len(findings) != len(clients)+1 {
		t.Errorf("the findings are %+v", findings)
	}

	s.Must(mesh.Mend())
	s.CLI("override", name)
	s.Healed(clients)
	s.Kubectl("wait", "grouphealth/"+name, "--for=condition=Ready", "--timeout="+s.Patience.String())
}

func TestAnOutsideDatabaseThatOneClientDeclaresReleasesThemAll(t *testing.T) {
	s := begin(t)
	s.Policy(slowCanaries)
	db, err := app.Outside(s.Cluster, s.Namespace)
	s.Must(err)
	defer func() { s.Must(db.Close()) }()
	declaring := s.Clients("declaring", 1, s.Needing(db, app.Exits), story.Declaring("postgres://app:Hunter2@"+db.Address()+"/orders"))
	silent := s.Clients("silent", 3, s.Needing(db, app.Exits))
	s.AllReady(silent, steady)

	s.Must(db.Stop())
	s.Says(s.Blames(declaring[0], v1alpha1.CauseDependency, db.Address()).Summary, "connection refused")
	s.Until("the address to be suspected", func() bool { return s.Outage(len(silent)).Status.Culprit.Name == db.Address() })
	s.Until("a canary", func() bool { return len(s.Evictions()) > 0 })
	s.Says(s.CLI("diagnose"), "address/"+db.Address(), "only a running replica probes")
	s.Removed(1)

	s.Must(db.Start())
	s.Healed(slices.Concat(declaring, silent))
	graph := s.CLI("graph")
	s.Says(graph, "kubectl annotate --overwrite -n "+s.Namespace+" deployment/silent-1 'suture.dev/depends-on=tcp://"+db.Address()+"'")
	if strings.Contains(strings.ToLower(graph+s.Kubectl("get", "workloadhealths,grouphealths,events", "-o", "yaml")+s.Logs()), "hunter2") {
		t.Error("a password is shown")
	}
}

func TestGraphSuggestsWhatFellFirstAndThePastedAnnotationHolds(t *testing.T) {
	s := begin(t)
	s.Policy("thresholds: {steadyAfter: 3s}")
	db := s.Server("db")
	clients := s.Clients("client", 1)
	s.AllReady(clients, steady)

	// A stalled controller could publish the two falls in either order, so the story sets it.
	s.Must(db.Scale(s.Context(), 0))
	s.Until("the Service to fall", func() bool { return !strings.Contains(s.Kubectl("get", "endpointslices", "-o", "yaml"), "ready: true") })
	s.Must(clients[0].CrashAll())

	var g report.Graph
	s.Until("a suggestion", func() bool { g = story.JSON[report.Graph](s, "graph"); return len(g.Suggestions) == 1 })
	if g.Edges[0].Source != "timing" || g.Edges[0].From != "client-1" || g.Edges[0].To != "db" {
		t.Errorf("the edges are %+v", g.Edges)
	}
	s.Kubectl(strings.Fields(strings.ReplaceAll(g.Suggestions[0].Command, "'", ""))[1:]...)
	s.Blames(clients[0], v1alpha1.CauseDependency, "db")
	s.Reason("deployment-client-1", model.ReasonDependencyDown)
}
