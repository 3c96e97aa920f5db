package topology_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

var (
	epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	web   = ref(model.KindDeployment, "web")
)

func ref(kind model.Kind, name string) model.Ref {
	return model.Ref{Subject: model.Subject{Kind: kind, Namespace: "shop", Name: name}, UID: name}
}

func deployment(of model.Ref, number int64, ready int) topology.Event {
	return topology.WorkloadSeen{Workload: model.Workload{Ref: of, Desired: 1, ReadyPods: ready, Number: number, Rollout: model.RolloutComplete}}
}

func replicaSet(name string, owner model.Ref, number int64) topology.Event {
	return topology.ReplicaSetSeen{ReplicaSet: ref(model.KindReplicaSet, name).Subject, Owner: owner, Number: number}
}

func pod(name string, owner model.Ref, revision string, ready bool, since time.Time) topology.Event {
	return topology.PodSeen{Pod: &model.Pod{
		Ref: ref(model.KindPod, name), Owner: owner, Revision: revision, Ready: ready, Timers: model.PodTimers{Since: since, BeenReady: true},
	}}
}

func graphOf(events ...topology.Event) *topology.Graph {
	g := topology.New()
	for _, e := range append(events, topology.Synced{}) {
		g.Apply(e, epoch)
	}
	return g
}

func troubledWeb() []topology.Event {
	return []topology.Event{
		deployment(web, 2, 0), replicaSet("web-1", web, 1), replicaSet("web-2", web, 2),
		pod("a", ref(model.KindReplicaSet, "web-2"), "web-2", false, epoch),
	}
}

func TestEventsMayComeInAnyOrder(t *testing.T) {
	want := graphOf(troubledWeb()...).Snapshot(epoch)
	if p := want.Patients[0]; p.Latest != "web-2" || len(p.Pods) != 1 || !p.Revision("web-2").Established {
		t.Fatalf("the patient is %+v", p)
	}
	for seed := range uint64(30) {
		events := troubledWeb()
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		if got := graphOf(events...).Snapshot(epoch); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d gives %+v", seed, got)
		}
	}
}

func TestASnapshotHoldsOnlyTheTroubleAndSurvivesJSON(t *testing.T) {
	events := troubledWeb()
	for i := range 100 {
		well, rs := ref(model.KindDeployment, fmt.Sprint("well-", i)), fmt.Sprint("well-rs-", i)
		events = append(events, deployment(well, 1, 1), replicaSet(rs, well, 1), pod(rs, ref(model.KindReplicaSet, rs), rs, true, epoch))
	}
	s, back := graphOf(events...).Snapshot(epoch), &model.Snapshot{}
	text, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(text, back)
	}
	if err != nil || len(s.Patients) != 1 || s.Workloads != 101 || !reflect.DeepEqual(s, back) {
		t.Errorf("%v: %s", err, text)
	}
}

func TestARevisionNumberThatWasWoundBackNamesNoRevision(t *testing.T) {
	g := graphOf(troubledWeb()...)
	g.Apply(deployment(web, 1, 0), epoch) // a manifest that was exported with the annotation is applied again
	if latest := g.Snapshot(epoch).Patients[0].Latest; latest != "" {
		t.Errorf("the latest revision is %q, which would end a latch", latest)
	}
}

func TestAnAdoptedReplicaSetIsNoSecondPatient(t *testing.T) {
	orphan := ref(model.KindReplicaSet, "web-2").Subject
	s := graphOf(append(troubledWeb(), topology.RecordSeen{Record: model.Record{Subject: orphan, Version: "1"}})...).Snapshot(epoch)
	if p := s.Patients[1]; p.Subject != orphan || !p.Gone() {
		t.Errorf("the ReplicaSet's record has the patient %+v", p)
	}
}

func TestAStatefulSetsUnfinishedUpdateIsNotEstablished(t *testing.T) {
	db := ref(model.KindStatefulSet, "db")
	p := graphOf(
		topology.WorkloadSeen{Workload: model.Workload{Ref: db, Desired: 2, Latest: "new", Ordinals: &model.Ordinals{Current: "old"}}},
		pod("db-0", db, "old", false, epoch), pod("db-1", db, "new", false, epoch),
	).Snapshot(epoch).Patients[0]
	if !p.Revision("old").Established || p.Revision("new").Established {
		t.Errorf("the revisions are %+v", p.Revisions)
	}
}

func TestTimersAreOurOwn(t *testing.T) {
	owner, g := ref(model.KindReplicaSet, "web-2"), graphOf(troubledWeb()...)
	g.Apply(pod("a", owner, "web-2", false, epoch.Add(time.Minute)), epoch.Add(time.Minute)) // the transition time is rewritten
	g.Apply(pod("b", owner, "web-2", true, epoch.Add(-time.Hour)), epoch.Add(time.Minute))   // its node's clock is slow
	pods := g.Snapshot(epoch.Add(time.Minute)).Patients[0].Pods
	if !pods[0].Timers.Since.Equal(epoch) || pods[1].ReadyFor(epoch.Add(time.Minute)) != 0 {
		t.Errorf("the timers are %+v and %+v", pods[0].Timers, pods[1].Timers)
	}
}

func TestLateNewsOfALapseDoesNotMakeAPodSteady(t *testing.T) {
	owner, g := ref(model.KindReplicaSet, "web-2"), graphOf(troubledWeb()...)
	g.Apply(pod("a", owner, "web-2", true, epoch), epoch)
	g.Apply(pod("a", owner, "web-2", false, epoch.Add(12*time.Second)), epoch.Add(5*time.Minute))
	if spell := g.Snapshot(epoch.Add(5 * time.Minute)).Patients[0].Pods[0].Timers.LongestReady; spell > 13*time.Second {
		t.Errorf("a spell of 12s counts as %v", spell)
	}
}

func TestTheWatchNeverUndoesOurOwnWrite(t *testing.T) {
	record := func(version, uid string) topology.Event {
		return topology.RecordSeen{Record: model.Record{Subject: web.Subject, Version: version, UID: uid}}
	}
	g := graphOf(record("100", "new"), record("99", "old"), topology.RecordGone{Subject: web.Subject, UID: "old"})
	if got := g.Snapshot(epoch, web.Subject).Patients[0].Record.Version; got != "100" {
		t.Errorf("the record has version %q", got)
	}
}

func TestAVersionThatTheAPIServerDisownsGivesWay(t *testing.T) {
	record := func(version string) model.Record { return model.Record{Subject: web.Subject, Version: version} }
	g := graphOf(topology.RecordSeen{Record: record("100")}, topology.RecordSeen{Record: record("7"), Instead: "100"})
	if got := g.Snapshot(epoch, web.Subject).Patients[0].Record.Version; got != "7" {
		t.Errorf("the record has version %q", got)
	}
}

func TestAPodsWorkloadIsFoundByThePodsName(t *testing.T) {
	db := ref(model.KindStatefulSet, "db")
	successor := pod("db-0", db, "r1", true, epoch).(topology.PodSeen)
	successor.Pod.UID = "successor"
	g := graphOf(append(troubledWeb(), pod("db-0", db, "r1", true, epoch), successor, topology.PodGone{UID: "db-0"},
		pod("gone", db, "r1", true, epoch), topology.PodGone{UID: "gone"})...)
	for name, want := range map[string]model.Subject{"a": web.Subject, "db-0": db.Subject, "gone": {}} {
		if got, found := g.WorkloadOf("shop", name); got != want || found != (want != model.Subject{}) {
			t.Errorf("%s is of %v, and should be of %v", name, got, want)
		}
	}
}

func TestOnlyAListedServiceAccountIsExempt(t *testing.T) {
	g := graphOf(topology.DirectiveSeen{Directive: model.Directive{
		Subject: model.Subject{Kind: model.KindClusterPolicy, Name: v1alpha1.ClusterPolicyName},
		Cluster: &v1alpha1.ClusterHealingPolicySpec{Holds: v1alpha1.Holds{ExemptServiceAccounts: []string{"ops/restarter"}}},
	}})
	for user, want := range map[string]bool{
		"system:serviceaccount:ops:restarter": true, "system:serviceaccount:shop:restarter": false,
		"system:serviceaccount:ops/restarter": false, "ops:restarter": false, "": false,
	} {
		if g.Exempt(user) != want {
			t.Errorf("%q should be exempt: %t", user, want)
		}
	}
}
