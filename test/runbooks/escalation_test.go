//go:build e2e

package runbooks_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/tell/notify/notifytest"
	"suture.dev/suture/test/story"
)

const (
	healQuickly = "mode: Enforce, thresholds: {unreadyFor: 3s, steadyAfter: 3s, retryAfter: 2s}"
	// untilSteady is steadyAfter, and a wide margin for a slow watch.
	untilSteady = 15 * time.Second
	// hush is in every secret of these stories.
	hush = "hunter2"
)

// allowHosts also keeps stories that run together from being one outage, or a mass stop. It has a field manager of its own,
// so that other stories' parts of the policy stay.
func allowHosts(s *story.Story, more ...string) {
	s.T.Helper()
	hosts, err := json.Marshal(append(more, "127.0.0.0/8"))
	s.Must(err)
	policy := `{"apiVersion": "suture.dev/v1alpha1", "kind": "ClusterHealingPolicy", "metadata": {"name": "cluster"},
		"spec": {"budgets": {"massStopPercent": 100}, "outages": {"scope": "Namespace"}, "escalation": {"allowedHosts": ` + string(hosts) + `}}}`
	_, err = s.Run(s.Context(), s.Cluster.Kubectl(), policy, "apply", "--server-side", "--force-conflicts", "--field-manager=escalation", "-f", "-")
	s.Must(err)
}

func serveDestination(s *story.Story, server *notifytest.Server) (url string) {
	listening := httptest.NewServer(server)
	s.T.Cleanup(func() {
		listening.CloseClientConnections()
		listening.Close()
	})
	return listening.URL
}

func destination(name, spec string) string {
	return `{apiVersion: suture.dev/v1alpha1, kind: Destination, metadata: {name: ` + name + `, namespace: NAMESPACE}, spec: {` + spec + `}}`
}

// destinationIs waits for a reason, and gives the words that go with it.
func destinationIs(s *story.Story, name string, reason model.Reason, open, undelivered int32) (message string) {
	s.T.Helper()
	var d v1alpha1.Destination
	defer func() {
		if s.T.Failed() {
			s.T.Logf("the status of %s was %+v", name, d.Status)
		}
	}()
	var ready *metav1.Condition
	s.Until(fmt.Sprintf("destination/%s to be %s, with %d open and %d undelivered", name, reason, open, undelivered), func() bool {
		d = v1alpha1.Destination{}
		s.Must(s.Client().Get(s.Context(), client.ObjectKey{Namespace: s.Namespace, Name: name}, &d))
		ready = meta.FindStatusCondition(d.Status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.Reason == string(reason) && d.Status.Open == open && d.Status.Undelivered == undelivered
	})
	return ready.Message
}

// hears waits until a server has taken so many calls, and gives the last one's body.
func hears(s *story.Story, server *notifytest.Server, calls int) string {
	s.T.Helper()
	s.Until(fmt.Sprint("call ", calls), func() bool { return len(server.Taken()) >= calls })
	return server.Taken()[calls-1].Body
}

// heardOnly waits for a webhook to be told some things of the story's namespace, and checks that it has been told no others.
func heardOnly(s *story.Story, hook *notifytest.Server, want ...string) {
	s.T.Helper()
	s.Until(fmt.Sprint("the webhook to hear ", want), func() bool { return len(heardBy(s, hook)) >= len(want) })
	if got := heardBy(s, hook); !slices.Equal(got, want) {
		s.T.Errorf("the webhook heard %q, not %q", got, want)
	}
}

// heardBy counts an outage as the namespace's if it is named after that.
func heardBy(s *story.Story, hook *notifytest.Server) (got []string) {
	s.T.Helper()
	for _, call := range hook.Taken() {
		var m struct {
			State, Reason string
			Subject       v1alpha1.Culprit
		}
		if s.Must(json.Unmarshal([]byte(call.Body), &m)); m.Subject.Namespace == s.Namespace || strings.HasSuffix(m.Subject.Name, s.Namespace) {
			got = append(got, m.Reason+" "+m.State)
		}
	}
	return got
}

func showsNoSecret(s *story.Story) {
	s.T.Helper()
	if strings.Contains(s.Kubectl("get", "destinations,workloadhealths,events", "-o", "yaml")+s.Logs(), hush) {
		s.T.Error("a secret is shown")
	}
}

// followAdvice runs the kubectl commands that a status ends with.
func followAdvice(s *story.Story, message string) {
	s.T.Helper()
	_, commands, _ := strings.Cut(message, "run: ")
	for command := range strings.SplitSeq(commands, "&&") {
		s.Kubectl(strings.Fields(command)[1:]...)
	}
}

func TestABadReleaseIsToldToEachServiceOnceAndResolved(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	allowHosts(s)
	s.Policy(healQuickly)
	const routingKey, slackPath = hush + "0123456789012345678901234", "/services/T0/B0/" + hush
	pager, slack, hook, behind := notifytest.PagerDuty(routingKey), notifytest.Slack(slackPath), notifytest.Plain(), notifytest.Plain()
	alertmanager := story.StartAlertmanager(t, s, `{route: {receiver: r, group_by: [id], group_wait: 0s, group_interval: 1s},
		receivers: [{name: r, webhook_configs: [{url: "`+serveDestination(s, behind)+`"}]}]}`)
	s.Kubectl("create", "secret", "generic", "keys", "--from-literal=pager="+routingKey+"\n", "--from-literal=token="+hush+"\r\n",
		"--from-literal=slack="+serveDestination(s, slack)+slackPath+"\n")
	s.Given(destination("alertmanager", `alertmanager: {urls: ["`+alertmanager.URL()+`/"]}, labels: {team: shop, alertname: Other}`))
	s.Given(destination("pager", `pagerDuty: {url: "`+serveDestination(s, pager)+`/v2/enqueue", routingKeyFrom: {name: keys, key: pager}}`))
	s.Given(destination("slack", `slack: {urlFrom: {name: keys, key: slack}}`))
	s.Given(destination("hook", `webhook: {url: "`+serveDestination(s, hook)+`", tokenFrom: {name: keys, key: token}}`))
	web := s.Deployment("web", 2)
	s.Must(web.Create(s.Context()))
	followAdvice(s, destinationIs(s, "slack", model.ReasonMissingPermission, 0, 0))
	s.Until("advice on the Secret", func() bool {
		return strings.Contains(destinationIs(s, "slack", model.ReasonMissingPermission, 0, 0), "create role")
	})
	followAdvice(s, destinationIs(s, "slack", model.ReasonMissingPermission, 0, 0))
	s.Ready(web, 2, untilSteady)

	s.Must(web.Release(s.Context(), app.MissingCommand))

	for _, server := range []*notifytest.Server{pager, slack, hook, behind} {
		s.Says(hears(s, server, 1), s.Namespace+"/deployment/web needs a person: BadRelease", "kubectl rollout undo", "suture explain -n "+s.Namespace)
	}
	s.Says(hears(s, behind, 1), `"status":"firing"`, `"alertname":"SutureEscalation"`, `"team":"shop"`, `"namespace":"`+s.Namespace, "Cause: Release")
	s.Says(hook.Taken()[0].Header.Get("Authorization"), "Bearer "+hush)
	s.GoesQuiet()

	s.Kubectl("rollout", "undo", "deployment/web")

	s.Says(hears(s, pager, 2), `"event_action":"resolve"`)
	s.Says(hears(s, slack, 2), "no longer needs a person")
	s.Says(hears(s, behind, 2), `"status":"resolved"`)
	for _, name := range []string{"alertmanager", "pager", "slack", "hook"} {
		destinationIs(s, name, model.ReasonActive, 0, 0)
	}
	s.GoesQuiet()
	heardOnly(s, hook, "BadRelease firing", "BadRelease resolved")
	if calls := len(pager.Taken()) + len(slack.Taken()) + len(behind.Taken()); calls != 6 {
		t.Errorf("the other three took %d calls", calls)
	}
	s.Says(s.Kubectl("get", "destinations"), "READY", "UNDELIVERED", "Active")
	if s.Metric(`suture_messages_total{result="delivered",to="pagerduty"}`) < 2 {
		t.Error("the deliveries are not counted")
	}
	showsNoSecret(s)
}

func TestADestinationThatIsDownDelaysNothingAndHearsLater(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	allowHosts(s)
	s.Policy(healQuickly)
	hook, down, hung := notifytest.Plain(), notifytest.Plain(), notifytest.Plain()
	down.Fail(notifytest.Answer(http.StatusServiceUnavailable))
	hung.Fail(notifytest.Hang)
	s.Kubectl("create", "secret", "generic", "keys", "--from-literal=url="+serveDestination(s, down)+"/"+hush)
	s.Kubectl("create", "serviceaccount", v1alpha1.RunbookAccount)
	s.Given(destination("down", `webhook: {urlFrom: {name: keys, key: url}}`))
	s.Given(destination("hung", `webhook: {url: "`+serveDestination(s, hung)+`"}`))
	s.Given(destination("up", `webhook: {url: "`+serveDestination(s, hook)+`"}`))
	followAdvice(s, destinationIs(s, "down", model.ReasonMissingPermission, 0, 0))
	web := s.Deployment("web", 2)
	pods := s.Launch(web, 2, untilSteady)
	s.Kubectl("create", "pdb", "web", "--selector=app=web", "--min-available=1")
	s.Kubectl("wait", "pdb/web", "--for=jsonpath={.status.observedGeneration}=1", "--timeout=2m")

	s.Must(web.CrashLoop(pods[0]))
	s.Must(web.CrashLoop(pods[1]))

	s.Says(hears(s, hook, 1), "BlockedByPDB", "kubectl patch pdb -n "+s.Namespace+" web")
	s.Says(destinationIs(s, "down", model.ReasonUndelivered, 1, 1), "the host in secret/keys answered 503")
	down.Fail(nil)
	destinationIs(s, "down", model.ReasonActive, 1, 0)

	s.Kubectl("patch", "pdb", "web", "-p", `{"spec":{"unhealthyPodEvictionPolicy":"AlwaysAllow"}}`)

	s.Journal("deployment-web", 1, model.Healed)
	s.Says(destinationIs(s, "hung", model.ReasonUndelivered, 0, 1), "did not answer")
	hung.Fail(nil)
	s.Says(hears(s, hung, 1), "needed a person, and no longer does", "kubectl patch pdb")
	s.GoesQuiet()
	heardOnly(s, hook, "BlockedByPDB firing", "BlockedByPDB resolved")
	heardOnly(s, down, "BlockedByPDB firing", "BlockedByPDB resolved")
	heardOnly(s, hung, "BlockedByPDB resolved")
	showsNoSecret(s)
}

// The successor watches one namespace, and must still serve the cluster's own Destination.
func TestANewLeaderNeitherRepeatsNorForgetsALatch(t *testing.T) {
	s := suite.Begin(t)
	own := s.In(v1alpha1.SystemNamespace)
	allowHosts(s)
	s.Policy(strings.Replace(healQuickly, "}", ", failuresToLatch: 1}", 1))
	hook, barred, owners := notifytest.Plain(), notifytest.Plain(), notifytest.Plain()
	byName := func(server *notifytest.Server) string {
		return strings.Replace(serveDestination(s, server), "http://127.0.0.1", "localhost", 1)
	}
	barredHost := byName(barred)
	s.Given(destination("hook", `webhook: {url: "`+serveDestination(s, hook)+`"}`))
	s.Given(destination("barred", `webhook: {url: "http://`+barredHost+`"}`))
	own.Given(destination("owners", `webhook: {url: "http://`+byName(owners)+`"}, reasons: [Latched]`))
	defer own.Kubectl("delete", "destination", "owners")
	web := s.Deployment("web", 1)
	s.Launch(web, 1, untilSteady)

	s.Must(web.CrashAll())

	s.Says(hears(s, hook, 1), `"reason":"Latched"`, `"cause":"Unknown"`, "RESTART_POD web-", ": Failed.", "suture override -n "+s.Namespace+" deployment/web")
	destinationIs(s, "hook", model.ReasonActive, 1, 0)
	heardOnly(s, owners, "Latched firing")
	own.Kubectl("wait", "destination/owners", "--for=jsonpath={.status.undelivered}=0", "--timeout=2m")
	s.Says(destinationIs(s, "barred", model.ReasonHostNotAllowed, 1, 1), barredHost, "escalation.allowedHosts")
	heardOnly(s, barred)

	suite.Replica.Kill()
	s.Must(suite.StartLeader(s.Context(), "--namespaces="+s.Namespace))
	defer func() {
		s.Must(suite.Replica.Terminate(s.Context()))
		s.Must(suite.StartLeader(s.Context()))
	}()

	allowHosts(s, barredHost)
	destinationIs(s, "barred", model.ReasonActive, 1, 0)
	s.Kubectl("delete", "deployment/web")
	destinationIs(s, "hook", model.ReasonActive, 0, 0)
	destinationIs(s, "barred", model.ReasonActive, 0, 0)
	for _, server := range []*notifytest.Server{hook, barred, owners} {
		heardOnly(s, server, "Latched firing", "Latched resolved")
	}
}

func TestEachApprovalAndThenTheFailedRunAreTold(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	allowHosts(s)
	hook := notifytest.Plain()
	s.Given(destination("hook", `webhook: {url: "`+serveDestination(s, hook)+`"}`))
	empower(s, anyRule)
	declare(s, `
mode: Enforce
steps: [{name: first, approval: {}}, {name: second, approval: {}}]
verify: {until: "false", timeout: 1s}`, model.ReasonActive)

	byHand(s, "once", "")

	s.Says(hears(s, hook, 1), "Step first", "suture runbook approve -n "+s.Namespace+" once")
	s.CLI("runbook", "approve", "once")
	s.Says(hears(s, hook, 3), "Step second")
	s.CLI("runbook", "approve", "once")
	s.Says(hears(s, hook, 5), "RUN_RUNBOOK once: Failed")
	s.Says(s.CLI("explain", "runbook/fix"), "RunFailed")
	s.CLI("override", "runbook/fix")
	const asked, answered = "AwaitingApproval firing", "AwaitingApproval resolved"
	heardOnly(s, hook, asked, answered, asked, answered, "RunFailed firing", "RunFailed resolved")
}

func TestASharedOutagePagesOnce(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	own := s.In(v1alpha1.SystemNamespace)
	allowHosts(s)
	s.Policy("mode: Enforce, thresholds: {steadyAfter: 3s}")
	team, owners := notifytest.Plain(), notifytest.Plain()
	s.Given(destination("team", `webhook: {url: "`+serveDestination(s, team)+`"}`))
	own.Given(destination("outages", `webhook: {url: "`+serveDestination(s, owners)+`"}`))
	defer own.Kubectl("delete", "destination", "outages")
	mesh := app.New(s.Cluster, s.Namespace, "mesh")
	clients := s.Clients("app", 4, func(a story.App) { mesh.Sidecar(&a.Object.Spec.Template.Spec, "istio-proxy") })
	s.AllReady(clients, untilSteady)
	s.Kubectl("annotate", "deployments", "--all", v1alpha1.ExcludeMark+"=true") // so that each member is stalled too
	s.Evaluations(2)

	s.Must(mesh.CrashAll())

	outage := s.Outage(len(clients))
	for _, client := range clients {
		s.Reason("deployment-"+client.Name, model.ReasonProtected)
	}
	s.Evaluations(2)
	heardOnly(s, owners, "SharedOutage firing")
	heardOnly(s, team, "Protected firing")
	s.Says(fmt.Sprint(owners.Taken()), "suture explain "+outage.Name)
	s.Kubectl("delete", "deployments", "--all")
	heardOnly(s, owners, "SharedOutage firing", "SharedOutage resolved")
}

func TestTheAPIServerRefusesAMalformedDestination(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	const hook = `webhook: {url: "http://127.0.0.1:1"}`
	for spec, words := range map[string]string{
		``: "exactly one of alertmanager",
		hook + `, slack: {urlFrom: {name: a, key: b}}`: "exactly one of alertmanager",
		`webhook: {}`:                                "exactly one of url and urlFrom",
		`webhook: {url: "127.0.0.1:1"}`:              "must begin with http",
		`webhook: {url: "http://u:p@127.0.0.1:1"}`:   "have no password",
		`alertmanager: {urls: []}`:                   "at least 1",
		hook + `, labels: {"a-b": c}`:                "each name must be",
		`slack: {urlFrom: {name: "a; b", key: url}}`: "urlFrom.name",
	} {
		s.Says(fmt.Sprint(s.Apply(s.Context(), []byte(strings.ReplaceAll(destination("bad", spec), "NAMESPACE", s.Namespace)))), words)
	}
}
