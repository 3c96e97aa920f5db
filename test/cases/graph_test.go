package cases_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/test/story"
)

// idle applies a Deployment of no replicas, with more fields of its metadata, its pod and its container.
func idle(s *story.Story, name, metadata, pod, container string) {
	s.T.Helper()
	s.Given(fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: NAMESPACE, %s}, spec: {replicas: 0, selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: none, %[4]s}], %[3]s}}}}`, name, metadata, pod, container))
}

func service(s *story.Story, name, spec string) {
	s.T.Helper()
	s.Given("---\n{apiVersion: v1, kind: Service, metadata: {name: " + name + ", namespace: NAMESPACE}, spec: {" + spec + "}}")
}

func TestGraphFindsEachFormOfAHostAndNoOther(t *testing.T) {
	s := begin(t)
	for name, port := range map[string]int{"db": 5432, "cache": 6379, "orders": 80, "collector": 4317} {
		service(s, name, fmt.Sprintf("selector: {app: %s}, ports: [{port: %d}]", name, port))
	}
	s.Kubectl("create", "configmap", "settings", "--from-literal=CACHE_HOST=cache", "--from-literal=address=db:5432")
	env := func(name, value string) string { return fmt.Sprintf("env: [{name: %s, value: %q}]", name, value) }
	want := map[string]string{}
	for name, c := range map[string]struct{ pod, container, edges string }{
		"url":       {"", env("DATABASE_URL", "postgres://app:pw@db:5432/orders"), "db"},
		"port":      {"", env("CACHE", "cache:6379"), "cache"},
		"host":      {"", env("REDIS_HOST", "cache"), "cache"},
		"full":      {"", env("API", "http://orders.NAMESPACE.svc.cluster.local/v1"), "orders"},
		"short":     {"", env("API", "http://orders.NAMESPACE/v1"), "orders"},
		"dsn":       {"", env("DSN", "host=db user=app dbname=orders"), "db"},
		"flag":      {"", `args: ["--upstream=http://orders"]`, "orders"},
		"init":      {`initContainers: [{name: wait, image: none, command: [sh, -c, "until nc -z db 5432; do sleep 1; done"]}]`, "", "db"},
		"list":      {"", env("BACKENDS", "cache:6379,db:5432"), "cache db"},
		"whole":     {"", "envFrom: [{configMapRef: {name: settings}}]", "cache db"},
		"key":       {"", "env: [{name: DB, valueFrom: {configMapKeyRef: {name: settings, key: address}}}]", "db"},
		"mounted":   {"volumes: [{name: v, configMap: {name: settings}}]", "", ""},
		"secret":    {"", "envFrom: [{secretRef: {name: settings}}]", ""},
		"name":      {"", env("POSTGRES_DB", "orders"), ""},
		"proxy":     {"", env("NO_PROXY", "db,cache"), ""},
		"outside":   {"", env("API", "https://orders.example.test"), ""},
		"telemetry": {"", env("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector:4317"), ""},
		"orders":    {"", env("SELF", "http://orders"), ""},
	} {
		idle(s, name, "", c.pod, c.container)
		want[name] = c.edges
	}

	g := story.JSON[report.Graph](s, "graph")

	for name, edges := range want {
		var got []string
		for _, e := range g.Edges {
			if e.From == name && e.Namespace == s.Namespace && e.Source == "inferred" {
				got = append(got, e.To)
			}
		}
		opaque := slices.ContainsFunc(g.Opaque, func(o report.Opaque) bool { return o.Name == name })
		if slices.Sort(got); strings.Join(got, " ") != edges || opaque != (edges == "") {
			t.Errorf("%s needs %v and not %q, and opaque is %t", name, got, edges, opaque)
		}
	}
	s.Says(s.CLI("graph"), "not read: secret/settings")
	s.Says(s.CLI("graph", "-o", "dot"), "digraph", fmt.Sprintf(`"%s/deployment/url" -> "%[1]s/service/db"`, s.Namespace))
}

func TestGraphGoesOnWithoutWhatItMayNotRead(t *testing.T) {
	s := begin(t)
	service(s, "db", "ports: [{port: 5432}]")
	s.Kubectl("create", "configmap", "settings", "--from-literal=DB_HOST=db")
	idle(s, "web", `annotations: {suture.dev/depends-on: "db, kubernetes.default"}`, "", "envFrom: [{configMapRef: {name: settings}}]")
	as := func(user, resources string) report.Graph {
		s.Kubectl("create", "role", user, "--verb=list", "--resource=pods,deployments,replicasets,statefulsets,daemonsets"+resources)
		s.Kubectl("create", "rolebinding", user, "--role="+user, "--user="+user)
		s.Until("the role to take effect", func() bool {
			_, err := s.Suture(s.Context(), "diagnose", "-n", s.Namespace, "--as", user)
			return err == nil
		})
		return story.JSON[report.Graph](s, "graph", "--as", user)
	}
	for unseen, g := range map[string]report.Graph{
		"services in other namespaces":     as("local", ",services,endpointslices"),
		"services, which you may not list": as("blind", ""),
	} {
		s.Says(strings.Join(g.Unseen, "\n"), unseen, "configmaps, which you may not get", "events, which you may not list")
		if len(g.Edges) != 2 || g.Edges[1].State != "" || len(g.Warnings) > 0 || !slices.Equal(g.Opaque[0].Unread, []string{"configmap/settings"}) {
			t.Errorf("without %s, the graph is %+v", unseen, g)
		}
	}
}

func TestABadEntryIsReportedOnTheRecordAndStopsNoHealing(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	s.Server("db")
	web := s.Deployment("web", 2)
	story.Declaring("db, bd, what\x1b[2J?, tcp://app:Hunter2@")(web)
	pods := s.Launch(web, 2, steady)
	warned := func(h *v1alpha1.WorkloadHealth) bool {
		return len(h.Status.Warnings) == 3 && h.Status.Phase == v1alpha1.Healthy
	}
	s.Says(strings.Join(s.Record("deployment-web", warned).Status.Warnings, "\n"), `"bd" names no Service`, "what")

	s.Must(web.Wedge(pods[0]))
	s.Journal("deployment-web", 1, model.Healed)
	s.Record("deployment-web", warned)
	if shown := s.CLI("graph") + s.CLI("explain", "web") + s.Kubectl("get", "workloadhealths", "-o", "yaml"); strings.Contains(shown, "\x1b") || strings.Contains(strings.ToLower(shown), "hunter2") {
		t.Errorf("it shows %q", shown)
	}

	s.Kubectl("annotate", "--overwrite", "deployment/web", v1alpha1.DependsOnAnnotation+"=db")
	s.Record("deployment-web", func(h *v1alpha1.WorkloadHealth) bool { return len(h.Status.Warnings) == 0 })
	s.GoesQuiet()
}

func TestServicesThatLeadNowhereAreNamedAndOddOnesAreNot(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	s.Launch(s.Deployment("web", 1), 1, 0)
	s.Kubectl("create", "deployment", "bare", "--image=lab.test/busybox:1")
	s.Kubectl("rollout", "status", "deployment/bare")
	idle(s, "asleep", "", "", "")
	for name, spec := range map[string]string{
		"web":         "selector: {app: wbe}, ports: [{port: 80}]",
		"wrong-key":   "selector: {app: web, teir: front}, ports: [{port: 80, targetPort: http}]",
		"wrong-name":  "selector: {app: web}, ports: [{port: 80, targetPort: htp}]",
		"wrong-port":  "selector: {app: web}, ports: [{port: 80}]",
		"right-name":  "selector: {app: web}, ports: [{port: 80, targetPort: http}]",
		"right-port":  "selector: {app: web}, ports: [{port: 80, targetPort: 8080}]",
		"headless":    "selector: {app: web}, clusterIP: None",
		"undeclared":  "selector: {app: bare}, ports: [{port: 80}]",
		"asleep":      "selector: {app: asleep}, ports: [{port: 80, targetPort: http}]",
		"no-selector": "ports: [{port: 80}]",
		"alias":       "type: ExternalName, externalName: db.example.test, selector: {app: none}",
	} {
		service(s, name, spec)
	}

	faulty := []string{"web", "wrong-key", "wrong-name", "wrong-port"}
	for _, name := range faulty {
		if status := s.Reason("service-"+name, model.ReasonNoCure); status.Cause != v1alpha1.CauseRouting || status.Culprit.Name != name {
			t.Errorf("the status of %s is %+v", name, status)
		}
	}
	var found []string
	for _, f := range diagnosis(s).Findings {
		if found = append(found, f.Name); f.Kind != "Service" || f.Cause != "Routing" || f.Culprit != f.Object {
			t.Errorf("the finding is %+v", f)
		}
	}
	if !slices.Equal(found, faulty) {
		t.Errorf("the findings are for %v", found)
	}
	s.Says(s.CLI("explain", "svc/web"), "app=wbe", "the pods of deployment/web have the labels app=web")
	s.Says(s.CLI("explain", "wrong-name"), "htp", "http (8080)")
	s.Says(s.CLI("explain", "web"), "deployment/web: Healthy")

	service(s, "web", "selector: {app: web}, ports: [{port: 80, targetPort: http}]")
	s.Reason("service-web", model.ReasonHealthy)
	s.GoesQuiet()
}
