//go:build e2e

package lab_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/simnode"
)

const exporterPort = 9100

func TestFaultsOfSimulatedNodes(t *testing.T) {
	c := startWith(t, cluster.Options{Nodes: 6, RackSize: 6, NodeExporterPort: exporterPort})
	sideBySide(t, c, map[string][]func(site){
		"node-1": {crashSome, crashAll},
		"node-2": {failPulls},
		"node-3": {failMounts, restartKubelet},
		"node-4": {strain},
		"node-5": {spoil},
		"node-6": {comeAndGo, refuseNonsense},
	})
}

func crashSome(s site) {
	web := s.launch("web", 16)
	s.untilReady(web.Workload, 16)
	began := time.Now()
	must(s.t, s.CrashFirst(13, 2*time.Second))
	s.untilState(web.Workload, "ExitCode:1")
	s.until("13 reports", func() bool {
		log, err := s.cluster.Audit()
		must(s.t, err)
		reports := log.PodReports(s.Name, began)
		if len(reports) == 13 {
			s.t.Logf("measured: stored from %s to %s", reports[0].Finished.Sub(began), reports[12].Finished.Sub(began))
		}
		return len(reports) == 13
	})
	s.untilReady(web.Workload, 3)
}

func crashAll(s site) {
	must(s.t, s.CrashPods())
	late := s.launch("late", 1)
	s.untilState(late.Workload, "CrashLoopBackOff")
	must(s.t, s.Mend())
	s.untilReady(late.Workload, 1)
}

func failPulls(s site) {
	must(s.t, s.FailPulls())
	web := s.launch("web", 1)
	s.untilState(web.Workload, "ErrImagePull")
	must(s.t, s.Mend())
	s.untilReady(web.Workload, 1)
}

func failMounts(s site) {
	must(s.t, s.FailMounts())
	web := s.launch("web", 1)
	s.until("a repeated FailedMount", func() bool {
		var events corev1.EventList
		must(s.t, s.cluster.Client().List(s.t.Context(), &events, client.InNamespace(web.Namespace)))
		return slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == "FailedMount" && e.Source.Host == s.Name && e.Count > 1 })
	})
	s.untilState(web.Workload, "ContainerCreating")
	must(s.t, s.Mend())
	s.untilReady(web.Workload, 1)
}

func restartKubelet(s site) {
	must(s.t, s.RestartKubelet(3*time.Second))
	if _, _, err := s.get("/healthz"); !errors.Is(err, syscall.ECONNREFUSED) {
		s.t.Errorf("a restarting kubelet gave %v, want a refusal", err)
	}
	s.until("an answer", s.answers)
	s.untilRenewed()
}

func strain(s site) {
	web := s.launch("web", 1)
	s.untilReady(web.Workload, 1)
	must(s.t, errors.Join(s.SetThrottling(s.pods(web.Workload)[0], 0.9), s.SetMemoryStall(0.4), s.SetTransmitDrops(0.2), s.SetRetransmits(0.3)))
	exporter := s
	exporter.origin = fmt.Sprintf("http://%s:%d", s.object().Status.Addresses[0].Address, exporterPort)
	s.until("every figure to show", func() bool {
		return s.figure(cadvisorPath, `throttled_periods_total\{container="app".*\}`) > 0 &&
			s.figure(cadvisorPath, `packets_dropped_total\{container="",id="/",.*\}`) > 0 &&
			s.figure(summaryPath, `"memory":.*?"avg10":`) == 40 &&
			exporter.figure("/metrics", `\nnode_netstat_Tcp_RetransSegs`) > 0
	})
	before := exporter.figure("/metrics", `\nnode_netstat_Tcp_OutSegs`)
	must(s.t, s.SpoilMetrics(simnode.Backwards))
	s.until("a counter to fall", func() bool { return exporter.figure("/metrics", `\nnode_netstat_Tcp_OutSegs`) < before })
}

func spoil(s site) {
	for flaw, shows := range map[simnode.Flaw]func(body string, err error) bool{
		simnode.Sound:     func(body string, err error) bool { return err == nil && json.Valid([]byte(body)) },
		simnode.Slow:      func(body string, err error) bool { return err != nil && len(body) < 5 },
		simnode.CutShort:  func(body string, err error) bool { return err != nil && len(body) > 5 },
		simnode.Enormous:  func(body string, _ error) bool { return len(body) > 1<<20 },
		simnode.Malformed: func(body string, err error) bool { return err == nil && !json.Valid([]byte(body)) },
	} {
		must(s.t, s.SpoilMetrics(flaw))
		if _, body, err := s.get(summaryPath); !shows(body, err) || !s.answers() {
			s.t.Errorf("flaw %d gave %d bytes and %v", flaw, len(body), err)
		}
	}
	must(s.t, s.SpoilMetrics(simnode.NotANumber))
	if _, body, _ := s.get(cadvisorPath); !strings.Contains(body, "} NaN ") {
		s.t.Errorf("no NaN in:\n%s", body)
	}
}

func comeAndGo(s site) {
	if rack := s.object().Labels[cluster.RackLabel]; rack != "rack-1" {
		s.t.Errorf("the sixth node of six is in %s", rack)
	}
	taint := corev1.Taint{Key: "example.test/gpu", Effect: corev1.TaintEffectNoSchedule}
	must(s.t, s.cluster.AddNode(s.t.Context(), "spare", map[string]string{"pool": "gpu"}, taint))
	spare := visit(s.t, s.cluster, "spare")
	if node := spare.object(); node.Labels["pool"] != "gpu" || !slices.Equal(node.Spec.Taints, []corev1.Taint{taint}) || !spare.answers() {
		s.t.Errorf("the new node is %v", node)
	}
	must(s.t, s.cluster.RemoveNode(s.t.Context(), "spare"))
	if spare.answers() || spare.Unplug() == nil {
		s.t.Error("a removed node is still there")
	}
}

func refuseNonsense(s site) {
	ctx := s.t.Context()
	for i, err := range []error{
		s.SetInodeUse(92), s.SetMemoryStall(-1), s.CrashFirst(1, 0), s.cluster.AddNode(ctx, s.Name, nil), s.cluster.AddNode(ctx, "No Name", nil),
	} {
		if err == nil {
			s.t.Errorf("call %d was accepted", i)
		}
	}
}
