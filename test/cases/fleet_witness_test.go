package cases_test

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/tell/signals"
	"suture.dev/suture/test/story"
)

// nodeEntry waits until a node's journal has an entry with a reason.
func nodeEntry(s *story.Story, node cluster.Node, reason model.Reason) {
	s.T.Helper()
	s.Until("the journal of "+node.Name+" to say "+string(reason), func() bool {
		var h v1alpha1.NodeHealth
		s.Must(client.IgnoreNotFound(s.Client().Get(s.Context(), client.ObjectKey{Name: node.Name}, &h)))
		j, _ := journal.Decode(h.Annotations[v1alpha1.JournalAnnotation]) // one that is unreadable has no entries
		return slices.ContainsFunc(j, func(e model.Entry) bool { return e.Reason == reason })
	})
}

// writesOn gives the writes, dry runs too, that Suture has asked for on a Node, on its record or as its Events.
func writesOn(s *story.Story, node cluster.Node, since time.Time) audit.Log {
	s.T.Helper()
	log, err := s.Audit()
	s.Must(err)
	return log.Writes(stage.User, since).Where(func(e audit.Entry) bool { return e.Name == node.Name || strings.HasPrefix(e.Name, node.Name+".") })
}

// changes gives the calls by which Suture has really changed some nodes.
func changes(s *story.Story, nodes ...cluster.Node) (calls audit.Log) {
	s.T.Helper()
	log, err := s.Audit()
	s.Must(err)
	for _, node := range nodes {
		calls = append(calls, log.NodeChanges(stage.User, node.Name)...)
	}
	return calls
}

// changed checks how often Suture has changed some nodes, once it has had the chance to do more.
func changed(s *story.Story, want int, nodes ...cluster.Node) {
	s.T.Helper()
	s.Evaluations(2)
	if calls := changes(s, nodes...); len(calls) != want {
		s.T.Fatalf("Suture changed these nodes %d times, not %d:\n%s", len(calls), want, calls)
	}
}

// readyElsewhere waits until each App has all its replicas Ready, and none on a node.
func readyElsewhere(s *story.Story, apps []story.App, node cluster.Node) {
	s.T.Helper()
	for _, a := range apps {
		_, err := a.Await(s.Context(), "Ready pods on other nodes", func(pods []*corev1.Pod) bool {
			return len(pods) == int(*a.Object.Spec.Replicas) &&
				!slices.ContainsFunc(pods, func(p *corev1.Pod) bool { return !app.Ready(p) || p.Spec.NodeName == node.Name })
		})
		s.Must(err)
	}
}

// measured waits until the leader's reading of a dimension meets a condition. To ask it is far cheaper than to run explain.
func measured(s *story.Story, node cluster.Node, d model.Dimension, met func(model.Reading) bool) {
	s.T.Helper()
	c := asSuture(s)
	var last model.Reading
	defer func() {
		if !met(last) {
			s.T.Logf("the last reading was %+v", last)
		}
	}()
	s.Until("a reading of "+string(d)+" on "+node.Name, func() bool {
		last = liveSignals(s, c, node).Readings[d]
		return met(last)
	})
}

// liveSignals are empty while the leader does not answer.
func liveSignals(s *story.Story, c *kube.Cluster, node cluster.Node) model.Signals {
	holder, _ := lease.Read(s.Context(), c)
	answer, _ := signals.Ask(s.Context(), holder.Address, holder.Identity, []string{node.Name})
	return answer.Nodes[node.Name]
}

// explained waits until explain gives a dimension of a node that meets a condition. A slow leader leaves it without live signals.
func explained(s *story.Story, node cluster.Node, d model.Dimension, met func(report.Signal) bool) {
	s.T.Helper()
	s.Until("explain to give "+string(d)+" of "+node.Name, func() bool {
		vector := story.JSON[report.Explanation](s, "explain", "node/"+node.Name).Vector
		return slices.ContainsFunc(vector.Dimensions, func(g report.Signal) bool { return g.Name == string(d) && met(g) })
	})
}

// diagnosis runs diagnose, and leaves out the nodes and racks that other stories have added: every namespace
// hears of those that bear on no workload. A finding on one that the stories share stays in.
func diagnosis(s *story.Story, flags ...string) report.Diagnosis {
	s.T.Helper()
	d := story.JSON[report.Diagnosis](s, append([]string{"diagnose"}, flags...)...)
	d.Findings = slices.DeleteFunc(d.Findings, func(f report.Finding) bool {
		return model.Kind(f.Kind).Infrastructure() && !strings.HasPrefix(f.Name, "node-") && !strings.HasPrefix(f.Name, "rack-")
	})
	return d
}
