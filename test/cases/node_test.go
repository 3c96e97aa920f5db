package cases_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

func TestAReadyNodeWhosePodsLoseTheNetworkIsTaintedAndThenFreed(t *testing.T) {
	s := begin(t)
	s.Policy("mode: Enforce, " + patient)
	nodes := addNodes(s, "cut", 3, nil)
	bad := nodes[0]
	s.Must(bad.SetInodeUse(0.42))
	s.Kubectl("taint", "node", bad.Name, "example.test/before=kept:PreferNoSchedule")
	apps := spread(s, 4, len(nodes))
	// A pod that cannot be moved keeps the node tainted until it is mended.
	pinned := app.Pod(s.Cluster, s.Namespace, "pinned")
	pinned.Object.Spec.NodeName = bad.Name
	s.Launch(pinned, 1, 0)

	cutPodNetwork(s, bad)

	readyElsewhere(s, apps, bad)
	taintedBeforeEvictions(s, bad, len(apps))
	eachCommandShows(s, bad)

	s.Kubectl("cordon", bad.Name)
	s.Kubectl("taint", "node", bad.Name, "example.test/meanwhile:NoSchedule")
	s.CLI("pause")
	s.Must(bad.Mend())

	awaitTaint(s, bad, false)
	if n := nodeObject(s, bad); !n.Spec.Unschedulable || n.Labels[ownerKey] != s.Namespace ||
		!hasTaint(n, ownerKey) || !hasTaint(n, "example.test/before") || !hasTaint(n, "example.test/meanwhile") {
		t.Errorf("the node has lost something of someone else's: %v, %+v", n.Labels, n.Spec)
	}
	s.Says(s.Stands(model.KindNode, bad.Name, model.ReasonHealthy).Message, "on probation until")
	nodeEntry(s, bad, model.ReasonTaintLifted)
	goesQuietOn(s, bad)
	changed(s, 2, nodes...)
}

// eachCommandShows checks what is told of a node that is tainted for its pods, and has 42% of its inodes in use.
func eachCommandShows(s *story.Story, node cluster.Node) {
	s.T.Helper()
	name := "node/" + node.Name
	s.Stands(model.KindNode, node.Name, model.ReasonTainted)
	s.Says(s.CLI("diagnose"), name+": Healing (Tainted)", "Pods of unrelated workloads fail on it")
	s.Says(s.CLI("status", "-A"), name, "Tainted")
	s.Says(s.CLI("journal", name), "CORDON_NODE", "grounds: Pods", "inodeExhaustion=42%")
	explained(s, node, model.InodeExhaustion, func(g report.Signal) bool { return g.Value != nil && math.Abs(*g.Value-0.42) < 0.005 })
	s.Says(s.CLI("explain", name), "Fault vector on "+name, "42%", "kubelet", "deployment/app-4")
	s.Until("the Event on the Node", func() bool {
		return strings.Contains(s.Kubectl("describe", name), "Suture tainted node "+node.Name)
	})
}

// goesQuietOn waits for a spell in which Suture writes nothing about a node, nor in the story's namespace.
func goesQuietOn(s *story.Story, node cluster.Node) {
	s.T.Helper()
	s.Until("Suture to stop writing about "+node.Name, func() bool {
		began := time.Now()
		s.GoesQuiet()
		return len(writesOn(s, node, began)) == 0
	})
}

// cutPodNetwork returns once each node is tainted.
func cutPodNetwork(s *story.Story, nodes ...cluster.Node) {
	s.T.Helper()
	unblamed.Lock()
	defer unblamed.Unlock()
	for _, node := range nodes {
		s.Must(node.CutPodNetwork())
	}
	for _, node := range nodes {
		awaitTaint(s, node, true)
	}
}

func taintedBeforeEvictions(s *story.Story, node cluster.Node, pods int) {
	s.T.Helper()
	evictions := s.Removed(pods)
	taint := changes(s, node)[0]
	if early := evictions.Where(func(e audit.Entry) bool { return e.Time.Before(taint.Time) }); len(early) > 0 {
		s.T.Errorf("the taint was %s, after:\n%s", taint, early)
	}
}

func TestAnUnpluggedNodesPodsMoveAndItsReturnLiftsTheTaint(t *testing.T) {
	s := begin(t)
	s.Policy("mode: Enforce, " + patient)
	nodes := addNodes(s, "unplugged", 3, nil)
	apps := spread(s, 2, len(nodes))

	s.Must(nodes[0].Unplug())

	readyElsewhere(s, apps, nodes[0])
	taintedBeforeEvictions(s, nodes[0], len(apps))
	s.Until("the record to have the overdue Lease among its grounds", func() bool { // repairs go ahead of statuses
		return slices.Contains(s.Stands(model.KindNode, nodes[0].Name, model.ReasonTainted).Blame.Grounds, string(model.GroundLease))
	})

	s.Must(nodes[0].PlugIn())
	awaitTaint(s, nodes[0], false)
}

func TestAPersonWhoRemovesTheTaintIsObeyedAndAnApplyIsNoPerson(t *testing.T) {
	s := begin(t)
	node := addNodes(s, "obeyed", 3, nil)[0]
	s.Deadlock(node, corev1.ConditionTrue)
	s.Stands(model.KindNode, node.Name, model.ReasonTainted)

	manifest := `{apiVersion: v1, kind: Node, metadata: {name: ` + node.Name + `}, spec: {taints: [{key: ` + ownerKey + `, effect: NoSchedule}]}}`
	_, err := s.Run(s.Context(), s.Cluster.Kubectl(), "---\n"+manifest, "apply", "--server-side", "--force-conflicts", "-f", "-")
	s.Must(err)
	awaitTaint(s, node, true)
	changed(s, 2, node)

	s.Kubectl("taint", "node", node.Name, v1alpha1.TaintKey+"-")
	s.Says(s.Stands(model.KindNode, node.Name, model.ReasonTaintRemoved).Message, "A person has removed the taint")
	nodeEntry(s, node, model.ReasonTaintRemoved)
	changed(s, 2, node)
}

func TestInObserveModeTheTaintIsADryRun(t *testing.T) {
	s := alone(t)
	clusterPolicy(s, v1alpha1.Observe)
	node := addNodes(s, "observed", 3, nil)[0]

	s.Deadlock(node, corev1.ConditionTrue)

	nodeEntry(s, node, model.ReasonObserveMode)
	s.Until("a dry run in the audit log", func() bool {
		return slices.ContainsFunc(writesOn(s, node, time.Time{}), func(e audit.Entry) bool { return e.Resource == "nodes" && e.DryRun && e.Succeeded() })
	})
	changed(s, 0, node)
}
