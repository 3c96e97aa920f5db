//go:build e2e

package install_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/dist"
	"suture.dev/suture/internal/lab/stage"
)

func TestAConfinedInstallTakesOverFromAReplicaOutsideTheCluster(t *testing.T) {
	v := begin(t)
	web := v.Deployment("web", 2)
	v.Must(web.Create(v.Context()))
	v.Must(v.Install(v.Context()))
	v.Must(v.StartLeader(v.Context()))
	v.Policy(quick)
	v.heals(web, 1)
	v.refused("still leads")(v.suture("uninstall"))
	v.Must(v.Replica.Terminate(v.Context()))
	journal := v.journal()

	v.refused(`no namespace "absent"`)(v.suture("install", "--set", "namespaces={absent}"))
	v.refused("Prometheus Operator")(v.suture("install", "--set", "serviceMonitor.enabled=true"))
	v.refused("cannot pull", "image.repository")(v.suture("install", "--set", "image.tag=absent,image.pullPolicy=Never"))
	began := time.Now()
	v.Says(v.ok(v.suture("install", "--set", "image.tag=,namespaces={"+v.Namespace+"}")), "Replicas Ready: 3", "ClusterRole suture-configmaps")
	t.Logf("measured: suture install took %s", model.Span(time.Since(began)))
	v.ring(3)
	if v.journal() != journal {
		t.Errorf("the journal was\n%s\nand is\n%s", journal, v.journal())
	}
	v.heals(web, 2)

	v.ok(v.suture("install", "--set", "replicas=1,image.tag="+nextVersion))
	v.ring(1)
	for namespace, want := range map[string]string{v.Namespace: "yes", "default": "no", home: "no"} {
		for _, verb := range []string{"list pods", "create pods --subresource=eviction", "get configmaps"} {
			got, _ := v.Run(v.Context(), v.Cluster.Kubectl(), "", strings.Fields("auth can-i "+verb+" --as "+stage.User+" -n "+namespace)...)
			if strings.TrimSpace(got) != want {
				t.Errorf("may it %s in %s: %s", verb, namespace, got)
			}
		}
	}
	wantLifted := v.taints("node-3")
	v.Until("the Event on the node", func() bool { return strings.Contains(v.Kubectl("describe", "node/node-3"), "Suture tainted") })
	v.doctorPasses()
	v.neverForbidden()

	v.Says(v.ok(v.suture("uninstall")), "Lifted the taint from: node-3")
	wantLifted()
	v.leavesOnlyRecords()
}

func TestThePlainManifestsHealOnThroughTheLossOfTheLeadersNode(t *testing.T) {
	v := begin(t)
	v.Kubectl("apply", "--namespace=", "-f", filepath.Join(first, dist.ManifestsFile))
	v.Kubectl("rollout", "status", "-n", home, "deployment/suture")
	v.refused("--reset-values")(v.suture("install"))
	lost := v.Node(v.ring(3).Spec.NodeName)
	v.Kubectl("cordon", lost.Name)
	web := v.Deployment("web", 2)
	v.Launch(web, 2, 0)
	v.Policy(quick)

	began := time.Now()
	v.Must(lost.Unplug())
	v.heals(web, 1)
	t.Logf("measured: the eviction landed %s after the leader's node was unplugged, and %s of that was the story's", model.Span(v.Evictions()[0].Time.Sub(began)), steady)
	v.Until("the dead replica to leave the Service", func() bool {
		return strings.Count(v.Kubectl("get", "endpointslices", "-n", home, "-o", "jsonpath={..conditions.ready}"), "true") == 2
	})
	t.Logf("measured: its endpoint went after %s", model.Span(time.Since(began)))

	v.ok(v.suture("uninstall"))
	v.Must(lost.Mend())
	v.Kubectl("uncordon", lost.Name)
	v.leavesOnlyRecords()
}

func TestHelmLeavesAloneTheCRDsThatWereThereAndItsHookIsHarmlessWhenApplied(t *testing.T) {
	v := begin(t)
	v.ok(v.suture("install", "--crds-only"))
	v.Says(v.ok(v.helm("install", "suture", v.chart(first), "--create-namespace", "--wait", "--set", "replicas=1")), "suture install --crds-only")
	v.ring(1)
	wantLifted := v.taints("node-1")
	// It is as a rollback to a revision with sleep off would have left it.
	v.Kubectl("create", "cronjob", "report", "--image=none", "--schedule=0 0 31 2 *")
	v.Kubectl("patch", "cronjob/report", "-p", `{"spec":{"suspend":true}}`)
	v.Kubectl("annotate", "cronjob/report",
		`suture.dev/asleep={"v":1,"sleepInfo":"nights","kind":"CronJob","at":"2030-01-07T19:00:00Z","fields":[{"path":"/spec/suspend","awake":false,"asleep":true}]}`)
	suspended := func() string { return v.Kubectl("get", "cronjob/report", "-o", "jsonpath={.spec.suspend}") }
	v.Given(v.ok(v.helm("get", "hooks", "suture")))
	v.Kubectl("wait", "-n", home, "job/suture-uninstall", "--for=condition=Complete", "--timeout=3m")
	v.Says(v.Kubectl("logs", "-n", home, "job/suture-uninstall"), "still installed")
	v.Says(v.Kubectl("describe", "node/node-1"), "suture.dev/unhealthy:NoSchedule")
	v.Says(suspended(), "true")

	v.ok(v.helm("uninstall", "suture"))
	wantLifted()
	v.Says(suspended(), "true") // with sleep off, the Job's account may change no workload
	v.ok(v.suture("uninstall", "--purge"))
	v.Says(suspended(), "false")
	v.Until("every trace to go", func() bool { return len(v.traces()) == 0 })
}
