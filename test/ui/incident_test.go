//go:build e2e

package ui_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

// steadyAfter is short for a test, and long enough that each stage of an incident is there to be seen.
const steadyAfter = 20 * time.Second

// shop is a small company's cluster, and a browser on its page.
type shop struct {
	*story.Story
	*tab
	postgres *app.Workload
	search   story.App
	// mesh is the sidecar of each workload in payments.
	mesh *app.Workload
}

// The incidents share one cluster and one page, as a person would see them.
func TestThePageOnACluster(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a cluster")
	}
	t.Cleanup(served.Stop)
	s := &shop{Story: &story.Story{Suite: suite, T: t, Namespace: "shop"}}
	s.fill()
	s.tab = open(t, served.URL)
	s.Says(strings.Join(bare.Unseen, "\n"), "Suture's CRDs are not installed")
	s.shows("#map", "rack-3") // by the cluster's policy, so it has found the CRDs since
	s.until("nothing to go unseen", func() bool { return !strings.Contains(s.text("#banners"), "Not seen") })

	s.wedgedPodFromStartToEnd()
	s.badRackThatWaitsForApproval()
	s.sidecarThatFailsEverywhere()
	s.badNodeAndFallenDatabase()
	s.markupInAPodsStatus()
	s.isSound()
	s.silence()
}

func (s *shop) fill() {
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster}, spec: {
  nodes: {mode: Enforce, rackLabel: ` + cluster.RackLabel + `}, racks: {mode: Approve}, budgets: {nodePercent: 50},
  workloads: {mode: Enforce, namespaceSelector: {}, thresholds: {unreadyFor: 10m, steadyAfter: ` + steadyAfter.String() + `}}}}`)
	var all []story.App
	launch := func(namespace, name string, nodes []string, adjust ...story.Adjust) story.App {
		all = append(all, s.In(namespace).OneOnEach(name, nodes, adjust...))
		s.Must(all[len(all)-1].Expose(s.Context()))
		return all[len(all)-1]
	}
	db := app.StatefulSet(s.Cluster, "shop", "postgres", 1)
	db.Spread(&db.Object.Spec.Template.Spec, "node-1")
	s.Must(db.Expose(s.Context()))
	s.Launch(db, 1, 0)
	s.postgres = db.Workload
	for i, name := range []string{"orders", "inventory", "accounts"} {
		client := launch("shop", name, nodes(i+2), story.WithEnv("DATABASE_URL", "postgres://postgres:5432/"+name), s.Needing(db, app.Exits))
		if name == "orders" {
			s.Ready(client, 1, 0)
			launch("shop", "checkout", nodes(9, 10), story.Declaring("orders"), s.Needing(client, app.Exits))
		}
	}
	for namespace, names := range map[string]string{
		"shop": "storefront cart redis", "identity": "login sessions directory",
		"platform": "ingress registry mailer scheduler", "analytics": "collector reports warehouse",
	} {
		for i, name := range strings.Fields(names) {
			launch(namespace, name, nodes(i+1, i+9))
		}
	}
	s.mesh = app.New(s.Cluster, "payments", "mesh")
	for i, name := range []string{"gateway", "ledger", "fraud-check", "refunds"} {
		launch("payments", name, nodes(i+1, i+9), func(a story.App) { s.mesh.Sidecar(&a.Object.Spec.Template.Spec, "istio-proxy") })
	}
	s.search = launch("catalog", "search", nodes(3, 11))
	launch("catalog", "indexer", nodes(12))
	for _, name := range []string{"audio", "images", "video"} {
		launch("media", name, nodes(5, 6, 7, 8))
	}
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: HealingPolicy, metadata: {name: all, namespace: catalog},
  spec: {mode: Enforce, selector: {}, thresholds: {unreadyFor: 3s, steadyAfter: 8s}}}`)
	s.ReadyOff(all)
	time.Sleep(steadyAfter)
}

func nodes(numbers ...int) (names []string) {
	for _, n := range numbers {
		names = append(names, cluster.NodeName(n))
	}
	return names
}

func (s *shop) wedgedPodFromStartToEnd() {
	const search = "catalog/deployment/search"
	s.shows("#summary", "No trouble found", "12 nodes", "3 racks")
	s.shows("#standing", suite.Replica.Name)
	s.shoot("1-well")

	s.suture("pause", "-n", "catalog", "--reason", markup)
	s.shows("#banners", "Paused in namespace catalog", markup)
	pod := s.Ready(s.search, 2, 0)[0]
	s.Must(s.search.Wedge(pod))
	s.shows(incident(search), "Pod", pod.Name)
	s.shoot("2-sick")

	s.click(incident(search) + " a")
	s.shows("#why", "Why not replace the pod?", "Paused", markup, "other gates pass")
	s.shows("#panel", "upheld since by the leader", "Held: Paused")
	s.click("#why summary")
	s.awaitUpdate()
	s.shows("#why", "disruption_budget")
	s.shoot("3-held")

	s.suture("resume", "-n", "catalog")
	s.shows(".timeline", "Replace 1 pod", pod.Name+" on "+pod.Spec.NodeName+" → search-")
	s.shoot("4-repaired")

	s.shows("#summary", "No trouble found")
	s.shows(fmt.Sprintf("[data-ended=%q]", search), "Healed")
	s.shows(".timeline", "Healed")
	if got, want := s.text(".timeline strong"), "Trouble began\nHeld: Paused\nReplace 1 pod\nSucceeded\nHealed"; got != want {
		s.T.Errorf("the timeline is:\n%s\nand should be:\n%s", got, want)
	}
	if !value[bool](s.tab, elapsedAgreesWithClocks) {
		s.T.Errorf("the times do not add up:\n%s", s.text(".timeline .at"))
	}
	s.shoot("5-healed")
	s.press(input.Escape)
}

const elapsedAgreesWithClocks = `async () => {
	const {span} = await import('./words.js');
	const [first, ...rest] = document.querySelectorAll('.timeline .at');
	const shown = at => new Date(at.querySelector('time').dateTime).setMilliseconds(0);
	return rest.every(at => at.querySelector('small').textContent === '+' + span(shown(at) - shown(first)));
}`

func (s *shop) suture(args ...string) {
	_, err := s.Suture(s.Context(), args...)
	s.Must(err)
}

func (s *shop) badNodeAndFallenDatabase() {
	const node, postgres, orders = "node/node-6", "shop/statefulset/postgres", "shop/deployment/orders"
	s.Must(s.postgres.CrashAll())
	s.shows(incident(postgres), "Brought down 4", "Needs a person")
	s.shows(edge(orders, postgres) + ".down")
	s.shows(edge("shop/deployment/checkout", orders) + ".down")
	s.click(tile(orders))
	s.shows("#panel", "Dependency down", "service/postgres", "DATABASE_URL")
	s.shoot("6-dependency")

	s.Must(s.Node("node-6").SetTransmitDrops(0.2))
	s.Must(s.Node("node-6").CutPodNetwork())
	s.shows(tile(node), "N", "tainted")
	s.shows(incident(node), "Brought down 3", "audio", "images", "video")
	s.until("each to be recorded as the node's", func() bool { return s.count(incident(node)+" .chip.cause-Node") == 3 })
	s.click(incident(postgres) + " a")
	s.shows("#why", "Why not replace the pod?", "kind_opt_in")
	s.shoot("7-two-incidents")
	s.click(tile(node))
	s.shows("#panel", "Grounds", "Blamed", "Taint 1 node", "Transmit drops")
	s.scheme("dark")
	s.shoot("8-node")
	s.scheme("light")
}

// No scheduler has this pod's name for one, so the test has the last word on its status.
func (s *shop) markupInAPodsStatus() {
	stuck := s.Deployment("stuck", 1)
	stuck.Object.Spec.Template.Spec.SchedulerName = "none"
	s.Must(stuck.Create(s.Context()))
	var pod string
	s.Until("its pod", func() bool {
		pod = strings.TrimSpace(s.Kubectl("get", "pods", "-l", app.Label+"=stuck", "-o", "name"))
		return pod != ""
	})
	message, err := json.Marshal(markup)
	s.Must(err)
	s.Kubectl("patch", pod, "--subresource=status", "-p",
		`{"status":{"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable","message":`+string(message)+`}]}}`)
	s.click(tile("shop/deployment/stuck"))
	s.shows("#panel", "Unschedulable", markup)
	s.shoot("9-markup")
}

func (s *shop) silence() {
	s.Must(s.FreezeAPIServer())
	s.T.Cleanup(func() { _ = s.ThawAPIServer() }) // the cluster is about to end
	s.shows("#banners", "This page is stale", "API server does not answer")
	s.shoot("10-stale")
	s.Must(s.ThawAPIServer())
	s.shows("#standing", "Live")

	s.Must(s.FreezeEtcd())
	s.T.Cleanup(func() { _ = s.ThawEtcd() })
	s.shows("#banners", "This page is stale", "etcd does not answer")
	s.Must(s.ThawEtcd())
	s.shows("#standing", "Live")

	s.Must(served.Err())
	served.Stop()
	s.shows("#banners", "This page is stale", "suture ui does not answer")
	s.shows("#map", "postgres")
}
