//go:build e2e

package monitoring_test

import (
	"context"
	"fmt"
	"testing"

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
)

func TestAStuckPodIsCountedOnceThroughAChangeOfLeader(t *testing.T) {
	program, addresses := build(t), []string{freeAddress(t), freeAddress(t), freeAddress(t)}
	p := startPrometheus(t, addresses...)
	s, err := stage.Open(t.Context(), program, cluster.Options{Nodes: 1, Progress: t.Output()})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	kubectl := func(args ...string) {
		_, err := s.Run(ctx, s.Kubectl(), "", append(args, "-n", "shop")...)
		must(t, err)
	}

	db := app.StatefulSet(s, "shop", "db", 1)
	db.Object.Spec.Template.Finalizers = []string{"example.test/hold"}
	must(t, db.Create(ctx))
	_, err = db.AwaitReady(ctx, 1)
	must(t, err)
	kubectl("delete", "pod/db-0", "--wait=false", "--grace-period=1")
	must(t, s.Install(ctx))
	for _, address := range addresses {
		_, err := s.Start(ctx, "--metrics-address", address)
		must(t, err)
	}
	const stuck = `ALERTS_FOR_STATE{alertname="SutureFinalizersStuck"}`
	p.Await(t, `sum(suture_ring_ready) == 3`, `min(suture_ring_voters) == 3`, `sum(suture_pods_stuck_on_finalizers) == 1`, stuck,
		`sum(suture_workloads_drifted{drift="unready"}) == 1`, `job:suture_workloads_in_trouble:sum == 1`, `suture_ring_window_delivery_seconds_count > 0`)

	for i, r := range s.Replicas() {
		if leads, _ := r.Leads(ctx); leads {
			r.Kill()
			p.Await(t, fmt.Sprintf(`ALERTS{alertname="SutureReplicaNotReady", instance=%q}`, addresses[i]))
			break
		}
	}
	p.Await(t, `job:suture_ring_leader_changes:increase1h >= 1`, `job:suture_ring_leader:sum == 1`, `sum(suture_ring_leader_changes_total) >= 1`,
		`sum(suture_pods_stuck_on_finalizers) == 1`, `job:suture_workloads_in_trouble:sum == 1`)
	p.Never(t, `changes(`+stuck+`[1h]) > 0`) // its value is when its wait began
	p.Never(t, `job:suture_workloads_in_trouble:sum > 1`)
	checkRules(t, p)

	kubectl("patch", "pod/db-0", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	p.Await(t, `sum(suture_pods_stuck_on_finalizers) == 0`, `sum(suture_workloads_drifted) == 0`)
}
