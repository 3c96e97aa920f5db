package decide_test

import (
	"fmt"
	"testing"
	"time"

	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// BenchmarkOneOutageOfEveryWorkload takes a Snapshot and decides, with 1,200 workloads of one namespace wedged behind their Services.
func BenchmarkOneOutageOfEveryWorkload(b *testing.B) {
	const workloads = 1200
	g, fell := topology.New(), now.Add(-5*time.Minute)
	for i := range workloads {
		name := fmt.Sprint("app-", i)
		named := func(kind model.Kind) model.Ref {
			return model.Ref{Subject: model.Subject{Kind: kind, Namespace: "shop", Name: name}, UID: name}
		}
		labels, owner := map[string]string{"app": name}, named(model.KindStatefulSet)
		g.Apply(topology.Several{
			topology.WorkloadSeen{Workload: model.Workload{Ref: owner, Desired: 1}, Template: topology.Template{Labels: labels}},
			topology.PodSeen{Pod: &model.Pod{
				Ref: named(model.KindPod), Owner: owner, Labels: labels, Node: "node-1", Timers: model.PodTimers{Since: fell, BeenReady: true},
				Containers: []model.Container{{Name: "app", Running: true, Timers: model.ContainerTimers{BeenReady: true}}},
			}},
			topology.ServiceSeen{Ref: named(model.KindService), Selector: labels},
			topology.SliceSeen{Service: named(model.KindService).Subject, Name: name, Pods: []string{name}, Updated: fell, Revised: true},
		}, now)
	}
	g.Apply(topology.Synced{}, now)
	for b.Loop() {
		if decisions := decide.Decide(g.Snapshot(now)).Decisions; len(decisions) != workloads+1 {
			b.Fatalf("there are %d decisions, and should be one for each workload and one for the outage", len(decisions))
		}
	}
}
