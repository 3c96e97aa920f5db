package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
)

func node(name string) model.Subject { return model.Subject{Kind: model.KindNode, Name: name} }
func rack(name string) model.Subject { return model.Subject{Kind: model.KindRack, Name: name} }

func blamed(subject, culprit, root model.Subject, reason model.Reason, affected ...model.Subject) model.Decision {
	status := v1alpha1.HealthStatus{
		UpdatedAt: metav1.NewTime(noon.Time), Phase: v1alpha1.Deferred, Cause: v1alpha1.Cause(culprit.Kind), Culprit: culprit.Stored(),
		Summary: "Its pods fail.", Reason: string(reason), Message: "It waits.", Mode: v1alpha1.Enforce,
	}
	for _, s := range affected {
		status.Affected = append(status.Affected, s.Stored())
	}
	return model.Decision{Patient: model.Ref{Subject: subject}, Status: status, Root: root, Change: model.RecordChange{Record: model.Record{Subject: subject, Status: status}}}
}

func stalled(value float64) v1alpha1.FaultVector {
	at := metav1.NewTime(noon.Time.Add(-4 * time.Second))
	return v1alpha1.FaultVector{Node: "n1", Dimensions: []v1alpha1.Signal{
		{Name: "memoryStall", Value: &value, At: at, Source: "kubelet"},
		{Name: "transmitDrops", Value: new(0.0002), At: at, Source: "cAdvisor"},
		{Name: "tcpRetransmits", Unknown: "the reply was\x1b[2J cut short"},
		{Name: "etcdP99", Value: new(0.025), At: at, Source: "API server"},
		{Name: "blastRadius", Value: new(0.0)},
	}, Scores: []v1alpha1.Signal{{Name: "resourcePressure", Value: new(0.9), At: at, Source: "memoryStall"}, {Name: "historicalFailure", Unknown: "nothing was tried"}}}
}

func TestDocumentsOnNodesAreAsRecorded(t *testing.T) {
	web, sick := inShop(model.KindDeployment, "web"), noon
	sick.ControlPlane = report.ControlPlane{Reason: "etcd is slow", Since: noon.Time.Add(-time.Minute)}
	n1 := blamed(node("n1"), node("n1"), rack("a"), model.ReasonTainted, web)
	n1.Status.Vector = stalled(0.425)
	n1.Status.Blame = &v1alpha1.Blame{Grounds: []string{"Pods"}, PeakBlastRadius: 0.8, GoodSince: metav1.NewTime(noon.Time.Add(-time.Minute))}
	plan := model.Plan{Decisions: []model.Decision{
		n1, blamed(web, node("n1"), rack("a"), model.ReasonPace), blamed(node("n9"), node("n9"), model.Subject{}, model.ReasonNodeBudget),
		blamed(rack("a"), rack("a"), model.Subject{}, model.ReasonAwaitingApproval, node("n1"), node("n2")),
	}}
	approval := &model.Approval{Nodes: []string{"n3", "n4"}, By: "ada", Expires: noon.Time.Add(time.Hour)}
	snapshot := &model.Snapshot{
		Time: noon.Time, Patients: []model.Patient{{Record: model.Record{Subject: rack("b"), Approval: approval}}},
		Directives: []model.Directive{{Cluster: &v1alpha1.ClusterHealingPolicySpec{Nodes: &v1alpha1.NodeRules{Mode: v1alpha1.Enforce}}}},
	}
	for _, d := range plan.Decisions {
		snapshot.Patients = append(snapshot.Patients, model.Patient{Workload: model.Workload{Ref: d.Patient}, Record: d.Change.Record})
	}
	history := model.Record{Subject: rack("b"), Journal: model.Journal{
		{Time: noon.Time, Action: model.StepApprove, Outcome: model.Noted, Message: "Approved.", Approval: approval},
		{
			Time: noon.Time, Action: model.StepCordonRack, Outcome: model.Succeeded, Message: "Tainted.",
			Targets: []model.Target{{Placement: model.Placement{Name: "n3"}, Op: "Taint", Outcome: model.Succeeded}},
			Vector:  map[model.Dimension]*model.Sample{model.MemoryStall: nil, model.BlastRadius: {Value: 0.75}, model.EtcdP99: {Value: 0.01, Age: 3}},
		},
	}}
	n1.Change.Record.Status = n1.Status

	compareBoth(t, "diagnose-nodes", report.NewDiagnosis(sick, 9, plan))
	compareBoth(t, "status-nodes", report.NewStatus(noon, snapshot, []string{"shop"}, new("replica-1")))
	compareBoth(t, "explain-node", report.NewExplanation(noon, n1, report.Leader{Name: "replica-1", Answered: true}))
	compareBoth(t, "journal-rack", report.NewHistory(noon, history))
}

func TestTheVectorIsLiveOnlyIfTheLeaderAnswered(t *testing.T) {
	d := blamed(node("n1"), node("n1"), model.Subject{}, model.ReasonTainted)
	d.Status.Vector, d.Change.Record.Status.Vector = stalled(0.1), stalled(0.2)
	for answered, want := range map[bool]float64{true: 0.1, false: 0.2} {
		if v := report.NewExplanation(noon, d, report.Leader{Name: "replica-1", Answered: answered}).Vector; *v.Dimensions[0].Value != want || v.Recorded == answered {
			t.Errorf("answered is %v, and the vector is %+v", answered, v)
		}
	}
}

func TestANamespaceHearsOfTheNodesThatBearOnItOrOnNone(t *testing.T) {
	var none model.Subject
	ours, theirs := inShop(model.KindDeployment, "web"), model.Subject{Kind: model.KindDeployment, Namespace: "other", Name: "web"}
	recorded := blamed(node("recorded"), node("recorded"), none, model.ReasonTainted, theirs)
	recorded.Status.Affected = nil
	plan := model.Plan{Decisions: []model.Decision{
		recorded, blamed(node("empty"), node("empty"), none, model.ReasonTainted),
		blamed(rack("mixed"), rack("mixed"), none, model.ReasonTainted, node("ours"), node("theirs"), node("well")),
		blamed(node("ours"), node("ours"), rack("mixed"), model.ReasonTainted, ours, theirs),
		blamed(node("theirs"), node("theirs"), rack("mixed"), model.ReasonTainted, theirs),
		blamed(rack("far"), rack("far"), none, model.ReasonTainted, node("far-1")),
		blamed(node("far-1"), node("far-1"), rack("far"), model.ReasonTainted, theirs),
	}}
	for namespaces, want := range map[string]string{"shop": "empty mixed ours", "": "empty far far-1 mixed ours recorded theirs"} {
		var got []string
		for _, f := range report.NewDiagnosis(noon, 9, plan, strings.Fields(namespaces)...).Findings {
			got = append(got, f.Name)
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("in %q the findings are %v", namespaces, got)
		}
	}
}
