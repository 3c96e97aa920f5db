package decide_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// wedged is a Deployment, under Enforce, whose first pod has been wedged for an hour beside a steady one.
func wedged() *model.Snapshot {
	web := model.Patient{Presence: model.Watched, Revisions: []model.Revision{{Name: "r1", Established: true}}}
	web.Subject = model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "web"}
	web.Desired, web.Latest, web.Record.Subject = 2, "r1", web.Subject
	for i, ready := range []bool{false, true} {
		name := fmt.Sprint("web-", i)
		web.Pods = append(web.Pods, model.Pod{
			Ref: model.Ref{Subject: model.Subject{Kind: model.KindPod, Namespace: "shop", Name: name}, UID: name}, Revision: "r1", Node: "node-1",
			Ready: ready, Timers: model.PodTimers{Since: now.Add(-time.Hour), BeenReady: true},
			Containers: []model.Container{{Name: "app", Running: true, Ready: ready, Timers: model.ContainerTimers{BeenReady: true}}},
		})
	}
	everywhere := &v1alpha1.ClusterWorkloads{NamespaceSelector: &v1alpha1.Selector{}, Rules: v1alpha1.Rules{Mode: v1alpha1.Enforce}}
	return &model.Snapshot{Time: now, Workloads: 1, Patients: []model.Patient{web}, Directives: []model.Directive{{Cluster: &v1alpha1.ClusterHealingPolicySpec{Workloads: everywhere}}}}
}

func TestOneFactHoldsARepairThatWouldOtherwiseGoAhead(t *testing.T) {
	data := []model.Mount{{Path: "/data"}}
	for name, c := range map[string]struct {
		change func(*model.Patient, *model.Pod)
		want   model.Reason
	}{
		"nothing":            {func(*model.Patient, *model.Pod) {}, model.ReasonRepairDue},
		"a Job":              {func(w *model.Patient, _ *model.Pod) { w.Kind = model.KindJob }, model.ReasonProtected},
		"a DaemonSet":        {func(w *model.Patient, _ *model.Pod) { w.Kind = model.KindDaemonSet }, model.ReasonProtected},
		"system-critical":    {func(_ *model.Patient, p *model.Pod) { p.Critical = true }, model.ReasonProtected},
		"kube-system":        {func(_ *model.Patient, p *model.Pod) { p.Namespace = "kube-system" }, model.ReasonProtected},
		"Suture's own":       {func(_ *model.Patient, p *model.Pod) { p.Labels = map[string]string{"app.kubernetes.io/name": "suture"} }, model.ReasonProtected},
		"a marked pod":       {func(_ *model.Patient, p *model.Pod) { p.OptOut = "do-not-disrupt" }, model.ReasonProtected},
		"a marked workload":  {func(w *model.Patient, _ *model.Pod) { w.OptOut = v1alpha1.ExcludeMark }, model.ReasonProtected},
		"an operator's":      {func(w *model.Patient, _ *model.Pod) { w.Manager = "Postgres.example.test" }, model.ReasonKindNotOptedIn},
		"data and a sibling": {func(_ *model.Patient, p *model.Pod) { p.LocalMounts = data }, model.ReasonRepairDue},
		"data alone":         {func(w *model.Patient, p *model.Pod) { p.LocalMounts, w.Pods = data, w.Pods[:1] }, model.ReasonLocalData},
		"rolling away":       {func(w *model.Patient, _ *model.Pod) { w.Latest, w.Rollout = "r2", model.RolloutProgressing }, model.ReasonRollout},
		"a stalled rollout":  {func(w *model.Patient, _ *model.Pod) { w.Latest, w.Rollout = "r2", model.RolloutStalled }, model.ReasonRepairDue},
		"a readiness gate":   {func(_ *model.Patient, p *model.Pod) { p.Containers[0].Ready = true }, model.ReasonNoCure},
		"no node":            {func(_ *model.Patient, p *model.Pod) { p.Node, p.Trouble = "", "Unschedulable" }, model.ReasonNoCure},
		"a missing ConfigMap": {func(_ *model.Patient, p *model.Pod) {
			p.Obstacle = &model.Obstacle{Cause: v1alpha1.CauseConfig}
		}, model.ReasonNoCure},
		"a Healthy record from before it was steady": {func(w *model.Patient, _ *model.Pod) {
			w.Pods, w.Record.Status = w.Pods[:1], v1alpha1.HealthStatus{Phase: v1alpha1.Healthy, Revision: "r1"}
		}, model.ReasonRepairDue},
		"a budget that is met": {func(_ *model.Patient, p *model.Pod) {
			p.Budgets = []model.DisruptionBudget{{CurrentHealthy: 1, DesiredHealthy: 1}}
		}, model.ReasonRepairDue},
		"a budget, and Pending": {func(_ *model.Patient, p *model.Pod) {
			p.Pending, p.Budgets = true, []model.DisruptionBudget{{DesiredHealthy: 2}}
		}, model.ReasonRepairDue},
		"unready for long, but its container only just": {func(_ *model.Patient, p *model.Pod) { p.Containers[0].Timers.Since = now }, model.ReasonNotSickYet},
	} {
		s := wedged()
		c.change(&s.Patients[0], &s.Patients[0].Pods[0])
		d := decide.Decide(s).Decisions[0]
		if d.Status.Reason != string(c.want) || (len(d.Actions) == 1) != (c.want == model.ReasonRepairDue) {
			t.Errorf("%s: %s with %d actions, not %s", name, d.Status.Reason, len(d.Actions), c.want)
		}
	}
}

func TestASlowStarterIsNotSickAsItFinishes(t *testing.T) {
	for name, c := range map[string]model.Container{
		"Ready, and a gate to go": {Running: true, Ready: true, Timers: model.ContainerTimers{Since: now.Add(-time.Second)}},
		"one crash":               {LastExit: &model.Exit{Code: 1}},
	} {
		s := wedged()
		p := &s.Patients[0].Pods[0]
		c.Allowance, c.Timers.Started = time.Hour, now.Add(-20*time.Minute)
		p.Containers, p.Timers = []model.Container{c}, model.PodTimers{Scheduled: c.Timers.Started}
		if d := decide.Decide(s).Decisions[0]; len(d.Actions) > 0 {
			t.Errorf("%s: it is evicted", name)
		}
	}
}

func TestAPolicyThatCannotBeUnderstoodHoldsAndSaysSo(t *testing.T) {
	s := wedged()
	s.Directives[0].Cluster.Workloads.MaintenanceWindows = []v1alpha1.MaintenanceWindow{{Start: "noon"}}
	plan := decide.Decide(s)
	if got, own := plan.Decisions[0].Status.Reason, plan.Directives[0].Status.Conditions[0]; got != "InvalidPolicy" || own.Status != metav1.ConditionFalse {
		t.Errorf("the workload says %s, and the policy %+v", got, own)
	}
}

func TestAnErrandCountsAgainstTheBudgetsBeforeItsIntentIsStored(t *testing.T) {
	s, busy := wedged(), wedged().Patients[0]
	busy.Name, busy.Errand = "busy", model.Errand{Running: true, Pods: policy.DefaultBudgets().Namespace}
	s.Patients = append(s.Patients, busy)
	d := decide.Decide(s).Decisions
	if d[0].Status.Reason != string(model.ReasonNamespaceBudget) || len(d[1].Actions) > 0 || !d[1].Change.Empty() {
		t.Errorf("the decisions are %+v", d)
	}
}

func TestALatchOutlastsAnUnwatchedOwnersSpellWithoutPods(t *testing.T) {
	s := wedged()
	p := &s.Patients[0]
	p.Presence, p.Pods, p.Desired, p.Record.Version = model.Inferred, nil, 0, "1"
	p.Record.Journal = journal.Append(nil, model.Entry{Action: model.StepLatch, Outcome: model.Latched}, now.Add(-2*policy.Retention))
	change := decide.Decide(s).Decisions[0].Change
	if change.Remove || change.Status == nil {
		t.Fatalf("the change is %+v", change)
	}
	p.Record.Status, s.Time = *change.Status, now.Add(policy.Retention)
	if !decide.Decide(s).Decisions[0].Change.Remove {
		t.Error("the record is kept for ever")
	}
}

func TestPodsThatWaitForRoomMakeNoMassStop(t *testing.T) {
	s := wedged()
	s.Patients[0].Pods = s.Patients[0].Pods[:1]
	for i := range 7 {
		waiting := wedged().Patients[0]
		waiting.Name, waiting.Pods = fmt.Sprint("waiting-", i), []model.Pod{{Trouble: "Unschedulable"}}
		s.Patients = append(s.Patients, waiting)
	}
	if d := decide.Decide(s).Decisions[0]; len(d.Actions) != 1 {
		t.Errorf("the wedged pod is held: %s", d.Status.Reason)
	}
}

func TestAJobsRecordGoesWithItsPods(t *testing.T) {
	s := wedged()
	p := &s.Patients[0]
	p.Kind, p.Presence, p.Pods, p.Desired, p.Record.Version, p.Record.Created = model.KindJob, model.Inferred, nil, 0, "1", now
	if change := decide.Decide(s).Decisions[0].Change; !change.Remove {
		t.Errorf("the change is %+v", change)
	}
}

func TestOnlyAScheduledSiblingOfTheSameRevisionDelaysTheCall(t *testing.T) {
	calledOn := func(revision string) v1alpha1.HealthStatus {
		return v1alpha1.HealthStatus{Reason: string(model.ReasonBadRelease), Culprit: v1alpha1.Culprit{Reference: v1alpha1.Reference{Name: revision}}}
	}
	for name, c := range map[string]struct {
		change func(*model.Patient, *model.Pod)
		want   model.Reason
	}{
		"starting":                       {func(*model.Patient, *model.Pod) {}, model.ReasonAwaitingSibling},
		"behind a scheduling gate":       {func(_ *model.Patient, p *model.Pod) { p.Node = "" }, model.ReasonBadRelease},
		"of another revision":            {func(_ *model.Patient, p *model.Pod) { p.Revision = "r0" }, model.ReasonBadRelease},
		"after the call":                 {func(w *model.Patient, _ *model.Pod) { w.Record.Status = calledOn("r1") }, model.ReasonBadRelease},
		"after a call on the one before": {func(w *model.Patient, _ *model.Pod) { w.Record.Status = calledOn("r0") }, model.ReasonAwaitingSibling},
	} {
		s := wedged()
		w := &s.Patients[0]
		w.Revisions[0].Established = false
		w.Pods[1] = model.Pod{Revision: "r1", Node: "node-1", Timers: model.PodTimers{Scheduled: now}}
		c.change(w, &w.Pods[1])
		if got := decide.Decide(s).Decisions[0].Status.Reason; got != string(c.want) {
			t.Errorf("%s: %s, not %s", name, got, c.want)
		}
	}
}
