package topology_test

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
)

var (
	dawn      = time.Date(2030, 1, 1, 6, 0, 0, 0, time.UTC)
	dbSet     = model.Subject{Kind: model.KindStatefulSet, Namespace: "shop", Name: "db"}
	dbService = model.Subject{Kind: model.KindService, Namespace: "shop", Name: "db"}
	dbClient  = model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "client"}
)

type labelSet = map[string]string

func workloadSeen(subject model.Subject, t topology.Template) topology.Event {
	return topology.WorkloadSeen{Workload: model.Workload{Ref: model.Ref{Subject: subject}}, Template: t}
}

func dbPod(labels labelSet, containers ...model.Container) topology.Event {
	return topology.PodSeen{Pod: &model.Pod{
		Ref:   model.Ref{Subject: model.Subject{Kind: model.KindPod, Namespace: "shop", Name: "db-0"}, UID: "db-0"},
		Owner: model.Ref{Subject: dbSet}, Labels: labels, Ready: true, Containers: containers, Timers: model.PodTimers{Since: dawn.Add(-time.Hour)},
	}}
}

func coldStart(events ...topology.Event) *topology.Graph {
	g := topology.New()
	for _, e := range append(events, topology.Synced{}) {
		g.Apply(e, dawn)
	}
	return g
}

func TestAColdStartDatesAnOutageWhateverTheOrderOfEvents(t *testing.T) {
	fell := dawn.Add(-10 * time.Minute)
	events := []topology.Event{
		workloadSeen(dbClient, topology.Template{Declared: depend.Parse("shop", "db")}),
		workloadSeen(dbSet, topology.Template{Labels: labelSet{"app": "db"}, Declared: depend.Parse("shop", "db")}),
		topology.ServiceSeen{Ref: model.Ref{Subject: dbService}, Selector: labelSet{"app": "db"}},
		topology.SliceSeen{Service: dbService, Name: "db-1", Updated: fell, Revised: true},
	}
	want := model.Dependency{
		Subject: dbService, State: model.Down, Since: fell, Fell: fell, Backers: []model.Subject{dbSet},
		Words: "it has no ready endpoint, as statefulset/db is scaled to zero",
	}
	dice := rand.New(rand.NewPCG(1, 0))
	for range 20 {
		dice.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		s := coldStart(events...).Snapshot(dawn, dbClient, dbSet)
		if needs := s.Patients[0].Wiring.Needs; len(needs) != 1 || !reflect.DeepEqual(needs[0].Dependency, want) || len(s.Fallen) != 1 {
			t.Fatalf("the client needs %+v, and %+v has fallen", needs, s.Fallen)
		}
		if needs := s.Patients[1].Wiring.Needs; len(needs) > 0 {
			t.Fatalf("the database needs itself: %+v", needs)
		}
	}
}

func TestWhichServicesAreMisrouted(t *testing.T) {
	db := labelSet{"app": "db"}
	declares := func(name string, ports ...model.Port) model.Container {
		return model.Container{Name: name, Ports: ports}
	}
	for name, c := range map[string]struct {
		service    topology.ServiceSeen
		containers []model.Container
		misrouted  bool
	}{
		"a role that no pod has now": {service: topology.ServiceSeen{Selector: labelSet{"app": "db", "role": "replica"}}},
		"a key that no pod has":      {service: topology.ServiceSeen{Selector: labelSet{"app": "db", "rloe": "primary"}}, misrouted: true},
		"a pod that is yet to be":    {service: topology.ServiceSeen{Selector: labelSet{"statefulset.kubernetes.io/pod-name": "db-2"}}},
		"an operator's":              {service: topology.ServiceSeen{Selector: labelSet{"app": "none"}, Managed: true}},
		"a number, and only a mesh's ports": {
			service: topology.ServiceSeen{Selector: db, Targets: []model.Port{{Number: 80}}}, containers: []model.Container{declares("istio-proxy", model.Port{Number: 15090})},
		},
		"a number that is only probed": {
			service: topology.ServiceSeen{Selector: db, Targets: []model.Port{{Number: 80}}}, containers: []model.Container{declares("app", model.Port{Number: 9090}, model.Port{Number: 80, Probed: true})},
		},
		"one wrong port of two": {
			service: topology.ServiceSeen{Selector: db, Targets: []model.Port{{Number: 80}, {Name: "admin"}}}, containers: []model.Container{declares("app", model.Port{Number: 80})}, misrouted: true,
		},
	} {
		c.service.Subject = dbService
		slice := topology.SliceSeen{Service: dbService, Name: "db-1"}
		if len(c.containers) > 0 {
			slice.Pods, slice.Serving = []string{"db-0"}, 1
		}
		s := coldStart(c.service, slice, workloadSeen(dbSet, topology.Template{Labels: db}), dbPod(labelSet{"app": "db", "role": "primary"}, c.containers...)).Snapshot(dawn)
		if misrouted := len(s.Patients) == 1 && s.Patients[0].Obstacle != nil; misrouted != c.misrouted {
			t.Errorf("%s: the patients are %+v", name, s.Patients)
		}
	}
}

func TestAServiceThatIsAppliedJustBeforeItsWorkloadIsNoPatient(t *testing.T) {
	g := coldStart()
	g.Snapshot(dawn)
	g.Apply(topology.ServiceSeen{Ref: model.Ref{Subject: dbService}, Selector: labelSet{"app": "db"}}, dawn)
	if early, late := g.Snapshot(dawn), g.Snapshot(dawn.Add(policy.ObstacleWait)); len(early.Patients) != 0 || len(late.Patients) != 1 {
		t.Errorf("the patients are %v at once, and %v later", early.Patients, late.Patients)
	}
}

func TestAServiceWithNoEndpointFollowsItsSelectorAndTheTemplatesAsTheyChange(t *testing.T) {
	selecting := func(app string) topology.Event {
		return topology.ServiceSeen{Ref: model.Ref{Subject: dbService}, Selector: labelSet{"app": app}}
	}
	labelled := func(app string) topology.Event {
		return workloadSeen(dbSet, topology.Template{Labels: labelSet{"app": app}})
	}
	g, now := coldStart(selecting("db"), workloadSeen(dbClient, topology.Template{})), dawn
	for i, step := range []struct {
		event     topology.Event
		misrouted bool
	}{
		{labelled("db"), false}, {labelled("other"), true}, {selecting("other"), false}, {topology.WorkloadGone{Subject: dbSet}, true},
		{topology.WorkloadGone{Subject: dbClient}, true}, {labelled("other"), false},
	} {
		g.Apply(step.event, now)
		g.Snapshot(now)
		if now = now.Add(policy.ObstacleWait); (len(g.Snapshot(now).Patients) > 0) != step.misrouted {
			t.Errorf("after step %d, want misrouted to be %v", i, step.misrouted)
		}
	}
}

func TestAWorkloadDoesNotNeedItsOwnServiceThoughThatIsOutOfSight(t *testing.T) {
	g := topology.New()
	g.Apply(topology.Several{
		workloadSeen(dbSet, topology.Template{Labels: labelSet{"app": "db"}, Declared: depend.Parse("shop", "db,cache")}),
		topology.ServiceSeen{Ref: model.Ref{Subject: dbService}, Selector: labelSet{"app": "db"}},
		topology.Synced{Sight: topology.Sight{NoServices: true}},
	}, dawn)
	if needs := g.Snapshot(dawn, dbSet).Patient(dbSet).Wiring.Needs; len(needs) != 1 || needs[0].Name != "cache" {
		t.Errorf("it needs %+v", needs)
	}
}
