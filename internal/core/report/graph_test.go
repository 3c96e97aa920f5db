package report_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
)

var noon = report.NewHeader(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC), nil)

func inShop(kind model.Kind, name string) model.Subject {
	return model.Subject{Kind: kind, Namespace: "shop", Name: name}
}

func deployment(name string, wiring model.Wiring) model.Patient {
	return model.Patient{Workload: model.Workload{Ref: model.Ref{Subject: inShop(model.KindDeployment, name)}}, Presence: model.Watched, Wiring: wiring}
}

// hinted is a decision on web.
func hinted(s model.Subject) model.Decision {
	return model.Decision{
		Patient: model.Ref{Subject: inShop(model.KindDeployment, "web")},
		Status:  v1alpha1.HealthStatus{Dependencies: []v1alpha1.Dependency{{Culprit: s.Stored(), Source: v1alpha1.Timing}}},
	}
}

func TestTheGraphIsAsRecorded(t *testing.T) {
	db := model.Dependency{Subject: inShop(model.KindService, "db"), State: model.Down, Backers: []model.Subject{inShop(model.KindStatefulSet, "db")}}
	queue := model.Dependency{Subject: model.Subject{Kind: model.KindAddress, Name: "mq.example.test:5672"}}
	s := &model.Snapshot{Patients: []model.Patient{
		{Workload: model.Workload{Ref: model.Ref{Subject: model.Subject{Kind: model.KindNode, Name: "n1"}}}, Presence: model.Watched},
		deployment("api", model.Wiring{Needs: []model.Need{{Dependency: db, Source: v1alpha1.Inferred, Via: "env DB\x1b[2J_URL"}}}),
		deployment("web", model.Wiring{
			Needs:    []model.Need{{Dependency: queue, Source: v1alpha1.Declared, Via: v1alpha1.DependsOnAnnotation}},
			Declared: []model.Subject{queue.Subject}, Dropped: []model.Subject{inShop(model.KindService, "flags")},
			Unread: []string{"secret/keys"}, Warnings: []string{`"bd" names no Service.`},
		}),
		deployment("worker", model.Wiring{}),
	}}
	g := report.NewGraph(noon, s, model.Plan{Decisions: []model.Decision{{}, hinted(db.Subject), {}}})
	compareBoth(t, "graph", g)
	compare(t, "testdata/graph.dot", g.Dot())
}

func TestANameFromAnEditedRecordIsNeverPrintedAsACommand(t *testing.T) {
	s := &model.Snapshot{Patients: []model.Patient{deployment("web", model.Wiring{})}}
	g := report.NewGraph(noon, s, model.Plan{Decisions: []model.Decision{hinted(inShop(model.KindService, `db'; echo "\`))}})
	if len(g.Suggestions) > 0 || !strings.Contains(g.Dot(), `"shop/service/db'; echo \"\\"`) {
		t.Errorf("it suggests %v, and draws:\n%s", g.Suggestions, g.Dot())
	}
}

func TestRootCausesComeFirstWithWhatTheyBroughtDown(t *testing.T) {
	var plan model.Plan
	add := func(subject, culprit, root model.Subject, cause v1alpha1.Cause, reason model.Reason) {
		status := v1alpha1.HealthStatus{
			Phase: v1alpha1.Deferred, Cause: cause, Culprit: culprit.Stored(), Reason: string(reason), Summary: "The summary.", Message: "The next step.",
		}
		if reason.NeedsPerson() {
			status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue}}
		}
		plan.Decisions = append(plan.Decisions, model.Decision{Patient: model.Ref{Subject: subject}, Status: status, Root: root})
	}
	db, cache := inShop(model.KindStatefulSet, "db"), inShop(model.KindService, "cache")
	add(inShop(model.KindDeployment, "api"), inShop(model.KindService, "db"), db, v1alpha1.CauseDependency, model.ReasonLatched)
	add(inShop(model.KindDeployment, "cart"), cache, cache, v1alpha1.CauseDependency, model.ReasonDependencyDown)
	add(db, inShop(model.KindSecret, "keys"), model.Subject{}, v1alpha1.CauseConfig, model.ReasonNoCure)
	add(inShop(model.KindDeployment, "web"), inShop(model.KindService, "api"), db, v1alpha1.CauseDependency, model.ReasonDependencyDown)
	compareBoth(t, "diagnose-roots", report.NewDiagnosis(noon, 9, plan))

	outage := model.Subject{Kind: model.KindOutage, Name: "20300101-115900"}
	for i := range 40 {
		add(inShop(model.KindDeployment, fmt.Sprint("app-", i)), outage, outage, v1alpha1.CauseUnknown, model.ReasonAwaitingCanary)
	}
	add(outage, outage, model.Subject{}, v1alpha1.CauseUnknown, model.ReasonSharedOutage)
	d := report.NewDiagnosis(noon, 50, plan)
	if text := d.Text(); d.Findings[0].Name != outage.Name || len(d.Findings) != 45 || !strings.Contains(text, "and 28 more") || strings.Count(text, "\n") > 40 {
		t.Errorf("of %d findings, the text is:\n%s", len(d.Findings), text)
	}
}
