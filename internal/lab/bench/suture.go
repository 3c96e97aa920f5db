package bench

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/stage"
)

// replicas is how many the chart runs by default.
const replicas = 3

// enforceEverywhere turns healing on, and leaves every threshold and budget at its default.
const enforceEverywhere = `{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster},
  spec: {workloads: {namespaceSelector: {}, mode: Enforce}, nodes: {mode: Enforce}}}`

// install leaves Suture ready to start, and enforcing.
func install(ctx context.Context, s *stage.Stage) error {
	if err := s.Install(ctx); err != nil {
		return err
	}
	return s.Apply(ctx, []byte(enforceEverywhere))
}

// startSuture starts the replicas one after another, and gives how long each took to be watching the cluster.
func startSuture(ctx context.Context, s *stage.Stage, args ...string) (map[*stage.Replica]time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	took := map[*stage.Replica]time.Duration{}
	for range replicas {
		began := time.Now()
		r, err := s.Start(ctx, args...)
		if err != nil {
			return nil, err
		}
		took[r] = r.Logged("watching")[0].Time("time").Sub(began)
		if err := r.AwaitReady(ctx, true); err != nil {
			return nil, err
		}
	}
	return took, nil
}

// leaderFirst gives the replicas, once one of them leads.
func leaderFirst(ctx context.Context, s *stage.Stage) ([]*stage.Replica, error) {
	all, leader := s.Replicas(), -1
	err := wait.PollUntilContextTimeout(ctx, time.Second, patience, true, func(ctx context.Context) (bool, error) {
		leader = slices.IndexFunc(all, func(r *stage.Replica) bool {
			leads, err := r.Leads(ctx)
			return err == nil && leads
		})
		return leader >= 0, nil
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for a replica to lead: %w", err)
	}
	all[0], all[leader] = all[leader], all[0]
	return all, nil
}

// writesOf counts Suture's writes since a time.
func writesOf(log audit.Log, since time.Time) results.Writes {
	writes := results.Writes{}
	for _, e := range log.Writes(stage.User, since) {
		writes[path.Join(e.Resource, e.Subresource)]++
	}
	return writes
}
