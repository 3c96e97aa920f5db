//go:build e2e

package lab_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/cluster"
)

func TestNodesOfBothKindsBreakAlike(t *testing.T) {
	for _, kind := range []cluster.Kind{cluster.Real, cluster.Simulated} {
		t.Run(kind.String(), func(t *testing.T) {
			c := start(t, kind)
			t.Run("faults", func(t *testing.T) {
				sideBySide(t, c, map[string][]func(site){
					"node-1": {losePodNetwork, firewall, runShortOfInodes},
					"node-2": {keepCondition, unplug, reachOutside},
				})
			})
			t.Run("etcd", func(t *testing.T) { stopEtcd(visit(t, c, "node-1")) })
		})
	}
}

func sideBySide(t *testing.T, c *cluster.Cluster, plays map[string][]func(site)) {
	var running sync.WaitGroup
	for node, steps := range plays {
		running.Go(func() {
			t.Run(node, func(t *testing.T) {
				for _, step := range steps {
					step(visit(t, c, node))
				}
			})
		})
	}
	running.Wait()
}

func losePodNetwork(s site) {
	old := s.launch("old", 2)
	s.untilReady(old.Workload, 2)
	must(s.t, s.CutPodNetwork())
	began := time.Now()
	if s.untilReady(old.Workload, 0); time.Since(began) >= time.Duration(app.Probe().TimeoutSeconds)*time.Second {
		s.t.Error("the probes failed only by their timeout")
	}
	young := s.launch("young", 1)
	s.untilState(young.Workload, "StartedAt")
	time.Sleep(3 * time.Second)
	if app.Ready(s.pods(young.Workload)[0]) || !s.answers() || !s.has(corev1.NodeReady) {
		s.t.Error("want a new pod unready, on a node that is Ready and answers")
	}
	must(s.t, s.Mend())
	s.untilReady(old.Workload, 2)
	s.untilReady(young.Workload, 1)
}

func firewall(s site) {
	must(s.t, s.FirewallKubelet())
	s.mustBeSilent()
	s.untilRenewed()
	must(s.t, s.Mend())
	s.until("an answer", s.answers)
}

func runShortOfInodes(s site) {
	used := func() float64 {
		return 1 - s.figure(summaryPath, `(?s)"fs":.*?"inodesFree":`)/s.figure(summaryPath, `(?s)"fs":.*?"inodes":`)
	}
	must(s.t, s.SetInodeUse(0.92))
	s.until("92% of inodes used", func() bool { return used() > 0.91 && used() < 0.93 })
	if s.has(corev1.NodeDiskPressure) {
		s.t.Error("the kubelet reports disk pressure")
	}
	must(s.t, s.Mend())
	s.until("free inodes", func() bool { return used() < 0.1 })
}

func keepCondition(s site) {
	must(s.t, s.SetCondition(s.t.Context(), corev1.NodeCondition{Type: "KernelDeadlock", Status: corev1.ConditionTrue, Reason: "DockerHung"}))
	s.t.Cleanup(func() {
		s.t.Helper()
		var node corev1.Node
		must(s.t, s.cluster.Client().Get(context.Background(), client.ObjectKey{Name: s.Name}, &node))
		if !holds(node, "KernelDeadlock") || !holds(node, corev1.NodeReady) {
			s.t.Errorf("the conditions ended as %v", node.Status.Conditions)
		}
	})
}

func unplug(s site) {
	web := s.launch("web", 1)
	s.untilReady(web.Workload, 1)
	pod := s.pods(web.Workload)[0]
	gone := func() bool {
		return s.cluster.Client().Get(s.t.Context(), client.ObjectKeyFromObject(pod), &corev1.Pod{}) != nil
	}
	must(s.t, s.Unplug())
	s.mustBeSilent()
	renewed := s.renewed()
	must(s.t, s.cluster.Client().Delete(s.t.Context(), pod))
	for range 3 {
		s.mustBeSilent()
	}
	if gone() || s.renewed() != renewed {
		s.t.Error("an unplugged node ended a pod or renewed its Lease")
	}
	must(s.t, s.PlugIn())
	s.until("an answer", s.answers)
	s.until("the pod to go", gone)
	s.untilRenewed()
}

func reachOutside(s site) {
	db, err := app.Outside(s.cluster, "db")
	must(s.t, err)
	connection, err := s.cluster.Dial(s.t.Context(), "tcp", db.Address())
	must(s.t, err)
	must(s.t, errors.Join(connection.Close(), db.Close()))
}

func stopEtcd(s site) {
	must(s.t, s.cluster.FreezeEtcd())
	ctx, cancel := context.WithTimeout(s.t.Context(), 30*time.Second)
	defer cancel()
	if s.cluster.EnsureNamespace(ctx, "frozen") == nil {
		s.t.Error("a write went through while etcd was stopped")
	}
	<-ctx.Done()
	must(s.t, s.cluster.ThawEtcd())
	after := app.Deployment(s.cluster, "default", "after", 2)
	must(s.t, after.Create(s.t.Context()))
	s.untilReady(after.Workload, 2)
}

func (s site) has(kind corev1.NodeConditionType) bool { return holds(s.object(), kind) }

func holds(node corev1.Node, kind corev1.NodeConditionType) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == kind && c.Status == corev1.ConditionTrue })
}

func (s site) renewed() string {
	var lease coordinationv1.Lease
	// A real kubelet may make its Lease some seconds after it turns Ready.
	must(s.t, client.IgnoreNotFound(s.cluster.Client().Get(s.t.Context(), client.ObjectKey{Namespace: corev1.NamespaceNodeLease, Name: s.Name}, &lease)))
	return lease.ResourceVersion
}

func (s site) untilRenewed() {
	s.t.Helper()
	last := s.renewed()
	s.until("a renewed Lease", func() bool { return s.renewed() != last })
}
