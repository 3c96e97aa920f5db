package topology_test

import (
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

func database(change func(*model.Workload)) topology.Event {
	w := model.Workload{Ref: model.Ref{Subject: dbSet}, Latest: "db-a", Ordinals: &model.Ordinals{Current: "db-a"}}
	change(&w)
	return topology.WorkloadSeen{Workload: w, Template: topology.Template{Labels: labelSet{"app": "db"}}}
}

func asleep(w *model.Workload) { w.Asleep = true }

func woken(at time.Time) func(*model.Workload) {
	return func(w *model.Workload) { w.Desired, w.Woke = 1, at }
}

func TestAServiceThatSelectsASleepersRoleIsNotMisrouted(t *testing.T) {
	primary := topology.ServiceSeen{Ref: model.Ref{Subject: dbService}, Selector: labelSet{"app": "db", "role": "primary"}}
	for name, c := range map[string]struct {
		state     func(*model.Workload)
		misrouted bool
	}{
		"asleep": {asleep, false}, "waking": {woken(dawn), false}, "scaled to zero": {func(*model.Workload) {}, true},
	} {
		if service := coldStart(database(c.state), primary).Snapshot(dawn, dbService).Patients; (service[0].Obstacle != nil) != c.misrouted {
			t.Errorf("%s: the Service is %+v", name, service[0])
		}
	}
}

func TestAServiceSleepsOnlyIfNothingBehindItWantsAPod(t *testing.T) {
	for desired, want := range []string{"it has no ready endpoint, as statefulset/db is asleep", "it has no ready endpoint"} {
		twin := model.Workload{Ref: ref(model.KindDeployment, "canary"), Desired: desired}
		s := coldStart(
			database(asleep), topology.WorkloadSeen{Workload: twin, Template: topology.Template{Labels: labelSet{"app": "db"}}},
			topology.ServiceSeen{Ref: model.Ref{Subject: dbService}, Selector: labelSet{"app": "db"}},
			topology.SliceSeen{Service: dbService, Name: "db-1", Updated: dawn.Add(-time.Minute), Revised: true},
		).Snapshot(dawn, dbSet)
		if d := s.Fallen[0]; d.Asleep != (desired == 0) || d.Words != want {
			t.Errorf("beside a workload that wants %d, the Service is %+v", desired, d)
		}
	}
}

func TestAColdStartDoesNotTakeASleepingStatefulSetForANewRelease(t *testing.T) {
	for name, c := range map[string]struct {
		state       func(*model.Workload)
		established bool
	}{
		"asleep":        {asleep, true},
		"woken":         {woken(dawn.Add(-time.Minute)), true},
		"never slept":   {woken(time.Time{}), false},
		"edited asleep": {func(w *model.Workload) { w.Asleep, w.EditedAsleep = true, true }, false},
		"in a rollout":  {func(w *model.Workload) { w.Asleep, w.Ordinals.Current = true, "db-0" }, false},
	} {
		if p := coldStart(database(c.state)).Snapshot(dawn, dbSet).Patients[0]; p.Revision("db-a").Established != c.established {
			t.Errorf("%s: the revisions are %+v", name, p.Revisions)
		}
	}
}

// A follower takes no Snapshot until it leads. Whoever scales a sleeper up leaves no time on it.
func TestAWakeIsDatedByWhoeverSawIt(t *testing.T) {
	g := coldStart(database(asleep))
	g.Apply(database(woken(time.Time{})), dawn.Add(time.Hour))
	g.Apply(database(woken(dawn)), dawn.Add(2*time.Hour))
	if woke := g.Snapshot(dawn.Add(3*time.Hour), dbSet).Patients[0].Woke; !woke.Equal(dawn.Add(time.Hour)) {
		t.Errorf("it woke at %v", woke)
	}
}
