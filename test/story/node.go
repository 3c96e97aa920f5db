package story

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
)

// EnforceEverywhere has Suture heal the story's workloads and every node, and ask before it taints a rack, until the story ends.
func (s *Story) EnforceEverywhere() {
	s.T.Helper()
	s.Policy("mode: Enforce")
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster},
  spec: {nodes: {mode: Enforce, rackLabel: ` + cluster.RackLabel + `}, racks: {mode: Approve}}}`)
	s.T.Cleanup(func() { s.Kubectl("delete", "clusterhealingpolicy/cluster") })
	s.Kubectl("wait", "clusterhealingpolicy/cluster", "--for=condition=Ready", "--timeout="+s.Patience.String())
}

// OneOnEach creates a Deployment with one pod on each of some nodes, and on no others.
func (s *Story) OneOnEach(name string, nodes []string, adjust ...Adjust) App {
	s.T.Helper()
	a := s.Deployment(name, int32(len(nodes)))
	a.Spread(&a.Object.Spec.Template.Spec, nodes...)
	for _, change := range adjust {
		change(a)
	}
	s.Must(a.Create(s.Context()))
	return a
}

// ReadyOff waits until each App has all its replicas Ready on other nodes than those named.
func (s *Story) ReadyOff(apps []App, nodes ...string) {
	s.T.Helper()
	for _, a := range apps {
		s.Must(a.AwaitReadyOff(s.Context(), int(*a.Object.Spec.Replicas), nodes...))
	}
}

// Stands waits until the record of a node or a rack gives a reason.
func (s *Story) Stands(kind model.Kind, name string, reason model.Reason) v1alpha1.HealthStatus {
	s.T.Helper()
	status, err := s.AwaitStatus(s.Context(), model.Subject{Kind: kind, Name: name}, func(h v1alpha1.HealthStatus) bool { return h.Reason == string(reason) })
	s.Must(err)
	return status
}

// NodeWrites gives the changes that Suture has made to any Node since a time, by the audit log.
func (s *Story) NodeWrites(since time.Time) audit.Log {
	s.T.Helper()
	log, err := s.Audit()
	s.Must(err)
	return log.Writes(stage.User, since).Where(func(e audit.Entry) bool { return e.Resource == "nodes" && e.Succeeded() && !e.DryRun })
}

// TaintedAlone waits for a node's taint, checks that it is Suture's only change to any Node since a time, and gives that write.
func (s *Story) TaintedAlone(node string, since time.Time) audit.Entry {
	s.T.Helper()
	s.Stands(model.KindNode, node, model.ReasonTainted)
	s.Must(s.AwaitTainted(s.Context(), node))
	writes := s.NodeWrites(since)
	if len(writes) != 1 || writes[0].Name != node {
		s.T.Fatalf("Suture should have changed %s once, and no other node:\n%s", node, writes)
	}
	return writes[0]
}

// Pardon mends nodes that have been blamed, and overrides them until neither a blame nor a probation is left.
func (s *Story) Pardon(nodes ...string) {
	s.T.Helper()
	for _, node := range nodes {
		s.Must(s.Node(node).Mend())
	}
	for _, node := range nodes {
		_, err := s.AwaitStatus(s.Context(), model.Subject{Kind: model.KindNode, Name: node}, func(h v1alpha1.HealthStatus) bool {
			return h.Blame == nil || !h.Blame.GoodSince.IsZero()
		})
		s.Must(err)
		s.CLI("override", "node/"+node)
	}
	for _, node := range nodes {
		s.Stands(model.KindNode, node, model.ReasonHealthy)
	}
}

// Deadlock sets a node's condition KernelDeadlock, as node-problem-detector would.
func (s *Story) Deadlock(node cluster.Node, status corev1.ConditionStatus) {
	s.T.Helper()
	s.Must(node.SetCondition(s.Context(), corev1.NodeCondition{Type: "KernelDeadlock", Status: status, Reason: "TaskHung"}))
}
