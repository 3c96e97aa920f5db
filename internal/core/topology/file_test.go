package topology_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// randomEvent is about one of few objects, so that they meet in every order.
func randomEvent(dice *rand.Rand, version int) topology.Event {
	name := func(prefix string) string { return fmt.Sprint(prefix, dice.IntN(2)) }
	app, node, well := name("app"), name("node"), dice.IntN(3) > 0
	rs, labelled := name(app+"-"), map[string]string{"app": name("app")}
	podName, service := name(rs+"-"), ref(model.KindService, name("app"))
	configMap := ref(model.KindConfigMap, "config").Subject
	switch dice.IntN(16) {
	case 0, 1, 2, 3:
		seen := pod(podName, ref(model.KindReplicaSet, rs), rs, well, epoch).(topology.PodSeen)
		seen.Pod.Labels, seen.Pod.Node = labelled, node
		return seen
	case 4:
		return topology.PodGone{UID: podName}
	case 5, 6:
		seen := deployment(ref(model.KindDeployment, app), dice.Int64N(3), dice.IntN(2)).(topology.WorkloadSeen)
		wiring := depend.Wire("shop", []depend.Container{{EnvFrom: []depend.Source{{ConfigMap: configMap.Name}}}})
		seen.Template = topology.Template{Labels: labelled, Declared: depend.Parse("shop", service.Name[:4*dice.IntN(2)]), Wiring: wiring}
		return seen
	case 7:
		return []topology.Event{
			topology.WorkloadGone{Subject: ref(model.KindDeployment, app).Subject}, topology.ReplicaSetGone{ReplicaSet: ref(model.KindReplicaSet, rs).Subject},
			topology.ServiceGone{Service: service.Subject}, topology.BudgetGone{Namespace: "shop", Name: "budget"}, topology.NodeGone{Name: node},
		}[dice.IntN(5)]
	case 8, 9:
		return replicaSet(rs, ref(model.KindDeployment, name("app")), int64(rs[len(rs)-1]-'0')+2*int64(app[3]-'0')+1)
	case 10:
		return topology.ServiceSeen{Ref: service, Selector: labelled}
	case 11:
		return topology.SliceSeen{Service: service.Subject, Name: name("slice"), Pods: []string{podName}, Serving: dice.IntN(2)}
	case 12:
		return topology.BudgetSeen{Namespace: "shop", Selector: labels.SelectorFromSet(labelled), Budget: model.DisruptionBudget{Name: "budget", Allowed: int32(version)}}
	case 13:
		return topology.ConfigMapRead{ConfigMap: configMap, Result: topology.Found, Hosts: depend.ScanConfigMap("shop", map[string]string{"DB_HOST": service.Name})}
	default:
		object := model.Ref{Subject: model.Subject{Kind: model.KindNode, Name: node}, UID: node}
		return topology.NodeSeen{Node: model.Node{Ref: object, Version: strconv.Itoa(version), Ready: true, Cordoned: !well}}
	}
}

func TestWhatEarlierSnapshotsUnpackedIsNeverOutOfDate(t *testing.T) {
	everyone := []model.Subject{ref(model.KindDeployment, "app0").Subject, ref(model.KindDeployment, "app1").Subject}
	for seed := range uint64(120) {
		play := func(looking bool) string {
			g, dice := graphOf(), rand.New(rand.NewPCG(seed, 0))
			for step := range 20 + int(seed%40) {
				if g.Apply(randomEvent(dice, step+1), epoch); looking {
					g.Snapshot(epoch, everyone...)
				}
			}
			s := g.Snapshot(epoch, everyone...)
			// Which Services are patients depends on when their flaws were first noticed.
			s.Patients = slices.DeleteFunc(s.Patients, func(p model.Patient) bool { return p.Kind == model.KindService })
			text, err := json.Marshal(s)
			if err != nil {
				t.Fatal(err)
			}
			return string(text)
		}
		if watched, unwatched := play(true), play(false); watched != unwatched {
			t.Fatalf("seed %d: after a Snapshot at each event there is\n%s\nand after none\n%s", seed, watched, unwatched)
		}
	}
}

func TestAPodIsFoundByItsNameWhetherOrNotThatIsAfterItsReplicaSet(t *testing.T) {
	rs := ref(model.KindReplicaSet, "web-1")
	g := graphOf(replicaSet(rs.Name, web, 1), pod("web-1-a", rs, "", true, epoch), pod("web-1-b", rs, "", true, epoch), pod("other", rs, "", true, epoch))
	g.Apply(topology.PodGone{UID: "web-1-a"}, epoch)
	for name, want := range map[string]bool{"web-1-a": false, "web-1-b": true, "web-1-c": false, "other": true, "": false} {
		if workload, found := g.WorkloadOf("shop", name); found != want || (found && workload != web.Subject) {
			t.Errorf("pod %q is found to be of %v", name, workload)
		}
	}
}
