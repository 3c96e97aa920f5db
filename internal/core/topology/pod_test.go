package topology_test

import (
	"fmt"
	"slices"
	"testing"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// allocations are those of some work on a graph in which an owner has so many pods, on two revisions.
func allocations(owner model.Ref, pods int, work func(*topology.Graph)) float64 {
	g := graphOf(replicaSet("web-1", web, 1))
	for i := range pods {
		g.Apply(pod(fmt.Sprint(owner.Name, "-", pods-i), owner, fmt.Sprint("r", i%2), true, epoch), epoch)
	}
	return testing.AllocsPerRun(10, func() { work(g) })
}

func TestNeitherARolloutNorASearchByNameUnpacksEveryPod(t *testing.T) {
	agent := ref(model.KindDaemonSet, "agent")
	for owner, work := range map[model.Ref]func(*topology.Graph){
		agent: func(g *topology.Graph) {
			g.Apply(topology.WorkloadSeen{Workload: model.Workload{Ref: agent, Latest: "r1"}}, epoch)
		},
		ref(model.KindReplicaSet, "web-1"): func(g *topology.Graph) {
			if workload, _ := g.WorkloadOf("shop", "web-1-1"); workload != web.Subject {
				t.Errorf("the last pod is of %v", workload)
			}
		},
	} {
		if few, many := allocations(owner, 2, work), allocations(owner, 200, work); many > few+20 {
			t.Errorf("%s: %v allocations with 2 pods, and %v with 200", owner.Kind, few, many)
		}
	}
}

func TestARevisionIsKeptWhileAPodIsOnItOrCouldReturnOnIt(t *testing.T) {
	db := ref(model.KindStatefulSet, "db")
	on := func(name, revision string) topology.Event { return pod(name, db, revision, true, epoch) }
	g := graphOf(
		on("a", "current"), on("b", "latest"), on("c", "left"), on("c", "left"), on("d", "moved"), on("d", "used"), on("e", "used"),
		topology.PodGone{UID: "a"}, topology.PodGone{UID: "b"}, topology.PodGone{UID: "c"}, topology.PodGone{UID: "e"},
	)
	g.Apply(topology.WorkloadSeen{Workload: model.Workload{Ref: db, Latest: "latest", Ordinals: &model.Ordinals{Current: "current"}}}, epoch)
	var kept []string
	for _, r := range g.Snapshot(epoch, db.Subject).Patients[0].Revisions {
		kept = append(kept, r.Name)
	}
	if !slices.Equal(kept, []string{"current", "latest", "used"}) {
		t.Errorf("the revisions are %q", kept)
	}
}

func TestAPodsTemplateHasNoSayInWhatAWatchedWorkloadDeclares(t *testing.T) {
	wrong := topology.Template{Declared: depend.Parse("shop", "missing")}
	podWith := func(template topology.Template) topology.Event {
		seen := pod("a", web, "", true, epoch).(topology.PodSeen)
		seen.Template = &template
		return seen
	}
	for name, c := range map[string]struct {
		events   []topology.Event
		patients int
	}{
		"it declares nothing":    {[]topology.Event{workloadSeen(web.Subject, wrong), podWith(topology.Template{})}, 1},
		"it alone declares":      {[]topology.Event{workloadSeen(web.Subject, topology.Template{}), podWith(wrong)}, 0},
		"it said the same first": {[]topology.Event{podWith(wrong), workloadSeen(web.Subject, wrong)}, 1},
	} {
		if got := graphOf(c.events...).Snapshot(epoch).Patients; len(got) != c.patients {
			t.Errorf("%s: the patients are %+v", name, got)
		}
	}
}
