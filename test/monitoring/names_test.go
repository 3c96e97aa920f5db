package monitoring_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/sense/strain"
	"suture.dev/suture/internal/tell/telemetry"
)

// exposition is what a leader serves when every metric has a series.
func exposition(t *testing.T) string {
	m := telemetry.NewMetrics()
	m.MeterRing(func() model.Standing { return model.Standing{} })
	m.MeterCalls("repairs", strain.Particular, http.DefaultTransport)
	e := model.Evaluation{Result: model.Decided, Snapshot: &model.Snapshot{}}
	for _, kind := range []model.Kind{model.KindDeployment, model.KindNode, model.KindRack} {
		subject := model.Subject{Kind: kind, Namespace: "shop", Name: "web"}
		e.Snapshot.Upkeep.Hot = append(e.Snapshot.Upkeep.Hot, model.HotKey{Subject: subject, Changes: 60})
		e.Plan.Decisions = append(e.Plan.Decisions, model.Decision{
			Patient: model.Ref{Subject: subject}, Status: v1alpha1.HealthStatus{Phase: v1alpha1.DegradedStabilized, Cause: v1alpha1.CausePod, Reason: string(model.ReasonLatched)},
		})
	}
	e.Plan.Runbooks = []model.RunbookDecision{{Runbook: &model.Runbook{}, Health: e.Plan.Decisions[0]}}
	e.Plan.Sleep = []model.SleepDecision{{Dormitory: &model.Dormitory{Subject: model.DormitoryOf("staging")}}}
	m.Evaluated(e)
	page := httptest.NewRecorder()
	m.Handler().ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	return page.Body.String()
}

func TestTheMetricsFollowPrometheusConventions(t *testing.T) {
	t.Parallel()
	promtool(t, exposition(t), "check", "metrics")
}

func expressions(t *testing.T) map[string]string {
	all := map[string]string{}
	for _, r := range rules(t) {
		all[r.Record+r.Alert+" "+r.Labels["slo"]] = r.Expr
	}
	for _, q := range queries(t) {
		all[q.place] = q.expr
	}
	return all
}

func TestEachMetricThatIsNamedIsServedOrRecorded(t *testing.T) {
	served, recorded := exposition(t), map[string]bool{}
	for _, r := range rules(t) {
		recorded[r.Record] = true
	}
	for place, expr := range expressions(t) {
		for _, name := range regexp.MustCompile(`[\w:]*\b(suture|go|process)_[\w:]+`).FindAllString(expr, -1) {
			if !recorded[name] && !strings.Contains(served, "\n"+name+"{") && !strings.Contains(served, "\n"+name+" ") {
				t.Errorf("%s names %s, which does not exist", place, name)
			}
		}
	}
}

// A misspelt value selects nothing, and its alert never fires.
func TestEachLabelValueThatIsNamedCanOccur(t *testing.T) {
	served := exposition(t)
	for place, expr := range expressions(t) {
		for _, matcher := range regexp.MustCompile(`\b(reason|result|answer|state|cause|outcome|le)(?:=~|!~|!=|=)"([^"]+)"`).FindAllStringSubmatch(expr, -1) {
			for value := range strings.SplitSeq(matcher[2], "|") {
				escalated := matcher[1] == "reason" && model.Reason(value).NeedsPerson()
				if !escalated && !strings.Contains(served, matcher[1]+`="`+strings.TrimSuffix(value, ".0")+`"`) {
					t.Errorf("%s names %s=%q, which no series has", place, matcher[1], value)
				}
			}
		}
	}
}
