package cases_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// longBackOff is the restart after which the kubelet waits 40 s.
const longBackOff = 3

func TestClientsWaitForTheirDatabaseAndAreThenReleased(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	s.Kubectl("create", "configmap", "settings", "--from-literal=DATABASE_URL=postgres://app:Hunter2@db:5432/orders")
	db := s.Server("db")
	needs := s.Needing(db, app.Exits)
	clients := slices.Concat(
		s.Clients("declared", 1, needs, story.Declaring("  DB."+s.Namespace+".svc.cluster.local:5432 ,\r\n")),
		s.Clients("env", 1, needs, story.WithEnv("DSN", "host=db user=app password=Hunter2")),
		s.Clients("configured", 2, needs, story.WithEnvFrom("settings")),
	)
	s.AllReady(clients, steady)

	s.Must(db.Scale(s.Context(), 0))
	for _, client := range clients {
		s.Blames(client, v1alpha1.CauseDependency, "db")
		s.Reason("deployment-"+client.Name, model.ReasonDependencyDown)
	}
	d := diagnosis(s)
	service := report.Object{Kind: "Service", Namespace: s.Namespace, Name: "db"}
	if len(d.Findings) != len(clients) || slices.ContainsFunc(d.Findings, func(f report.Finding) bool { return f.Culprit != service || f.Root != service }) {
		t.Errorf("the findings are %+v", d.Findings)
	}
	s.Says(s.CLI("diagnose"), "service/db", "deployment/db is scaled to zero", "Brought down", "deployment/configured-2")
	s.Says(s.CLI("explain", "configured-1"), "Needs", "inferred, from configmap/settings, key DATABASE_URL")
	shown := s.CLI("diagnose", "-o", "json") + s.CLI("graph", "-o", "json") + s.Kubectl("get", "workloadhealths,events", "-o", "yaml") + s.Logs()
	if strings.Contains(strings.ToLower(shown), "hunter2") {
		t.Error("a password is shown")
	}
	s.Removed(0)

	// However long all that took, the return comes at the start of a back-off.
	s.InBackOff(clients, max(longBackOff, s.Restarts(clients[0])+1))
	s.Must(db.Scale(s.Context(), 1))
	s.Healed(clients)
	if evictions := s.Evictions(); len(evictions) == 0 || len(evictions) > len(clients) {
		t.Errorf("the evictions are:\n%s", evictions)
	}
	s.NeverEscalated()
}

func TestAChainIsToldAndHealedFromItsRoot(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	db := s.Server("db")
	api := s.Server("api", s.Needing(db, app.Exits), story.WithEnv("DB_HOST", "db"))
	web := s.Clients("web", 1, s.Needing(api, app.Exits), story.WithEnv("API", "http://api/v1"))[0]
	s.Ready(web, 1, steady)

	s.Kubectl("patch", "deployment/db", "-p", `{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null},"template":{"spec":{"serviceAccountName":"absent"}}}}`)
	s.Blames(web, v1alpha1.CauseDependency, "api")
	s.Blames(db, v1alpha1.CauseAdmission, "absent")
	s.InBackOff(story.Clients{api, web}, longBackOff)
	var chain []string
	for _, f := range diagnosis(s).Findings {
		chain = append(chain, f.Name+"<"+f.Root.Name)
	}
	if !slices.Equal(chain, []string{"db<", "api<db", "web-1<db"}) {
		t.Errorf("the findings and their roots are %v", chain)
	}
	s.Removed(0)

	s.Kubectl("rollout", "undo", "deployment/db")
	s.Healed(story.Clients{api, web})
	if evictions := s.Evictions(); len(evictions) == 2 && !strings.HasPrefix(evictions[0].Name, "api-") || len(evictions) > 2 {
		t.Errorf("the evictions are:\n%s", evictions)
	}
}

func TestACycleDoesNotDeadlock(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	cycle := story.Clients{s.Server("a", story.Declaring("b")), s.Server("b", story.Declaring("a"))}
	s.AllReady(cycle, steady)
	for _, a := range cycle {
		s.Must(a.Wedge(s.Ready(a, 1, 0)[0]))
	}
	for _, a := range cycle {
		s.Journal("deployment-"+a.Name, 1, model.Succeeded)
	}
	s.Healed(cycle)
	s.Removed(2)
}

func TestADatabaseThatServesLongAfterItsEndpointsLatchesNobody(t *testing.T) {
	s := begin(t)
	s.Policy("mode: Enforce, thresholds: {steadyAfter: 10s, retryAfter: 10s, failuresToLatch: 1}")
	db := s.Server("db", story.Unprobed)
	clients := s.Clients("client", 2, s.Needing(db, app.Exits), story.Declaring("db"))
	s.AllReady(clients, steady)

	s.Must(db.Scale(s.Context(), 0))
	s.Blames(clients[0], v1alpha1.CauseDependency, "db")
	s.InBackOff(clients, 2)
	s.Must(db.SlowStart(2 * s.Patience))
	s.Must(db.Scale(s.Context(), 1))
	s.Until("a canary that came too soon", func() bool {
		return strings.Contains(s.Kubectl("get", "workloadhealths", "-o", "yaml"), `"outcome":"Premature"`)
	})

	s.Must(db.Mend())
	s.Kubectl("delete", "pod", "-l", "app=db")
	s.Healed(clients)
}

func TestAClientWithStaleConnectionsGetsACanary(t *testing.T) {
	s := begin(t)
	s.Policy("mode: Enforce, thresholds: {unreadyFor: 15s, steadyAfter: 3s}")
	db := s.Server("db")
	clients := s.Clients("client", 1, s.Needing(db, app.GoesStale), story.Declaring("db"))
	s.AllReady(clients, steady)

	s.Must(db.Scale(s.Context(), 0))
	s.Journal("deployment-client-1", 1, model.Deferred)
	s.Removed(0)
	returned := time.Now()
	s.Must(db.Scale(s.Context(), 1))

	s.Healed(clients)
	if waited := s.Removed(1)[0].Time.Sub(returned); waited < 15*time.Second+policy.ReturnWait {
		t.Errorf("it had only %s to reconnect", waited)
	}
}

func TestAnOptionalServiceThatIsDownDoesNotExplainAWedgedPod(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	flags, web := s.Server("flags"), s.Deployment("web", 2)
	story.WithEnv("FLAGS_URL", "http://flags")(web)
	s.Must(flags.Scale(s.Context(), 0))
	pods := s.Launch(web, 2, policy.OptionalAfter+steady)

	s.Must(web.Wedge(pods[0]))
	if attempt := s.Journal("deployment-web", 1, model.Succeeded)[0]; attempt.Cause != v1alpha1.CausePod {
		t.Errorf("the cause was %s", attempt.Cause)
	}
	s.Says(s.CLI("graph"), "flags", "Down", "inferred, optional")
}

// early is a database and its client, whose outage begins before Suture is installed.
var early struct {
	db, client story.App
	// graph is what suture graph said of it, with nothing installed.
	graph string
}

func beginOutage(ctx context.Context, s *stage.Stage) error {
	early.db, early.client = app.Deployment(s, "early", "db", 1), app.Deployment(s, "early", "client", 1)
	story.WithEnv("DB_HOST", "db")(early.client)
	silent := app.Deployment(s, "early", "silent", 1)
	kubectl := func(args ...string) error {
		_, err := s.Run(ctx, s.Kubectl(), "", append(args, "-n", "early")...)
		return err
	}
	graphSays := func(words string) error {
		return wait.PollUntilContextCancel(ctx, time.Second/4, true, func(ctx context.Context) (_ bool, err error) {
			early.graph, err = s.Suture(ctx, "graph", "-n", "early")
			return strings.Contains(early.graph, words), err
		})
	}
	return errors.Join(
		early.db.Create(ctx), early.db.Expose(ctx), early.db.AwaitServing(ctx, true),
		early.client.Needs(early.db, app.Exits), early.client.Create(ctx), silent.Create(ctx),
		kubectl("rollout", "status", "deployment/client"), kubectl("rollout", "status", "deployment/silent"), graphSays("Up"),
		early.db.Scale(ctx, 0), graphSays("Down"), silent.CrashAll(), graphSays("timing"), kubectl("delete", "deployment/silent"),
	)
}

func TestAnOutageThatBeganBeforeSutureIsNoBadRelease(t *testing.T) {
	s := begin(t)
	s.Namespace = early.client.Namespace
	s.Says(early.graph, "CRDs are not installed", "deployment/silent 'suture.dev/depends-on=db'")
	s.Policy(enforce)
	s.Blames(early.client, v1alpha1.CauseDependency, "db")
	s.Removed(0)
	s.Must(early.db.Scale(s.Context(), 1))
	s.Healed(story.Clients{early.client})
}
