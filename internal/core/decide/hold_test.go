package decide_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func TestPodsAreHeldOnlyOnceTheIntentIsStored(t *testing.T) {
	s := wedged()
	plan := decide.Decide(s)
	if len(plan.Decisions[0].Actions) == 0 || len(plan.Holds) > 0 {
		t.Fatalf("before the intent is stored, the actions are %v and the holds %v", plan.Decisions[0].Actions, plan.Holds)
	}
	intent := plan.Decisions[0].Change.Journal
	intent[len(intent)-1].WindowEnd = now.Add(policy.WindowLength)
	s.Patients[0].Record.Journal = intent
	want := []model.Hold{{Workload: s.Patients[0].Subject, On: model.HoldPods, Until: now.Add(policy.HoldFor)}}
	if holds := decide.Decide(s).Holds; !slices.Equal(holds, want) {
		t.Errorf("once it is stored, the holds are %v", holds)
	}
}

// outgrown is a Deployment whose dependency is down, and which its autoscaler has just taken from 2 replicas to 6.
func outgrown() (*model.Snapshot, *model.Patient) {
	s := wedged()
	web := &s.Patients[0]
	db := model.Dependency{Subject: model.Subject{Kind: model.KindService, Namespace: "shop", Name: "db"}, State: model.Down, Since: now.Add(-time.Hour)}
	web.Wiring.Needs = []model.Need{{Dependency: db, Source: v1alpha1.Declared}}
	web.Desired, web.Autoscaler = 6, &model.Autoscaler{Current: 2, Desired: 6, Scaled: now.Add(-time.Minute)}
	s.Directives[0].Cluster.Workloads.ScaleUp = v1alpha1.Hold
	return s, web
}

func TestAQuotaThatAnAutoscalerRunsIntoIsEvidenceAndNotTheCause(t *testing.T) {
	s, web := outgrown()
	web.Obstacle = &model.Obstacle{Cause: v1alpha1.CauseAdmission, Since: now.Add(-time.Minute), Words: []string{"exceeded quota"}}
	status := decide.Decide(s).Decisions[0].Status
	if evidence := strings.Join(status.Evidence, "\n"); status.Cause != v1alpha1.CauseDependency || !strings.Contains(evidence, "exceeded quota") || !strings.Contains(evidence, "from 2 to 6") {
		t.Errorf("the cause is %s, on:\n%s", status.Cause, evidence)
	}
}

func TestAScaleUpIsHeldOnlyUntilAStoredEndThatIsNear(t *testing.T) {
	for name, c := range map[string]struct {
		until  time.Time
		optOut string
		want   bool
	}{
		"not yet stored":    {want: false},
		"stored":            {until: now.Add(time.Minute), want: true},
		"over":              {until: now},
		"edited by hand":    {until: now.Add(time.Hour)},
		"a marked workload": {until: now.Add(time.Minute), optOut: v1alpha1.ExcludeMark},
	} {
		s, web := outgrown()
		web.Record.Status.ScaleUpHeldUntil, web.OptOut = model.Second(c.until), c.optOut
		if holds := decide.Decide(s).Holds; (len(holds) > 0) != c.want {
			t.Errorf("%s: the holds are %v", name, holds)
		}
	}
}

func TestAnIntentThatIsDatedAheadHoldsNobody(t *testing.T) {
	s := wedged()
	intent := decide.Decide(s).Decisions[0].Change.Journal
	intent[len(intent)-1].Time, intent[len(intent)-1].WindowEnd = now.Add(time.Hour), now.Add(time.Hour+policy.WindowLength)
	s.Patients[0].Record.Journal = intent
	if holds := decide.Decide(s).Holds; len(holds) > 0 {
		t.Errorf("the holds are %v", holds)
	}
}

func TestAnEarlierTroublesHoldIsNotClaimedForThisOne(t *testing.T) {
	s, web := outgrown()
	web.Record.Status.Phase, web.Record.Status.ScaleUpHeldUntil = v1alpha1.Deferred, model.Second(now.Add(-2*time.Hour))
	if evidence := strings.Join(decide.Decide(s).Decisions[0].Status.Evidence, "\n"); !strings.Contains(evidence, "it is not held, as this trouble began too soon") {
		t.Errorf("the evidence is:\n%s", evidence)
	}
}

func TestNeitherAScaleDownNorAnOlderObstacleIsLaidAtAnAutoscalersDoor(t *testing.T) {
	for name, c := range map[string]struct {
		scaler  model.Autoscaler
		refused time.Duration
	}{
		"a scale-down":      {model.Autoscaler{Current: 6, Desired: 4, Scaled: now.Add(-time.Minute)}, time.Minute},
		"an older obstacle": {model.Autoscaler{Current: 2, Desired: 6, Scaled: now.Add(-time.Minute)}, 2 * time.Hour},
	} {
		s, web := outgrown()
		web.Desired, web.Autoscaler = c.scaler.Desired, &c.scaler
		web.Obstacle = &model.Obstacle{Cause: v1alpha1.CauseAdmission, Since: now.Add(-c.refused), Words: []string{"serviceaccount web not found"}}
		status := decide.Decide(s).Decisions[0].Status
		if evidence := strings.Join(status.Evidence, "\n"); status.Cause != v1alpha1.CauseAdmission || strings.Contains(evidence, "scaled it up") {
			t.Errorf("%s: the cause is %s, on:\n%s", name, status.Cause, evidence)
		}
	}
}
