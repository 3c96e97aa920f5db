package stage

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Tainted gives the nodes that have Suture's taint, in order of name.
func (s *Stage) Tainted(ctx context.Context) (names []string, err error) {
	var nodes corev1.NodeList
	if err := s.Client().List(ctx, &nodes); err != nil {
		return nil, fmt.Errorf("listing the nodes: %w", err)
	}
	for _, node := range nodes.Items {
		if slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == v1alpha1.TaintKey }) {
			names = append(names, node.Name)
		}
	}
	return names, nil
}

// AwaitTainted waits until the nodes named have Suture's taint, and no others do.
func (s *Stage) AwaitTainted(ctx context.Context, nodes ...string) error {
	var seen []string
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		tainted, err := s.Tainted(ctx)
		if err == nil {
			seen = tainted
		}
		return err == nil && slices.Equal(tainted, slices.Sorted(slices.Values(nodes))), nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the taint to be on %v alone: %w; last saw it on %v", nodes, err, seen)
	}
	return nil
}

// AwaitStatus waits until the status of a workload, a node or a rack meets a condition.
func (s *Stage) AwaitStatus(ctx context.Context, subject model.Subject, met func(v1alpha1.HealthStatus) bool) (v1alpha1.HealthStatus, error) {
	var seen v1alpha1.HealthStatus
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		record, status := recordOf(subject.Kind)
		err := s.Client().Get(ctx, client.ObjectKey{Namespace: subject.Namespace, Name: subject.RecordName()}, record)
		if err == nil {
			seen = *status
		}
		return err == nil && met(seen), nil
	})
	if err != nil {
		return seen, fmt.Errorf("waiting on the record of %s: %w; last saw %s (%s): %s", subject, err, seen.Phase, seen.Reason, seen.Message)
	}
	return seen, nil
}

// recordOf gives an empty record for a kind of subject, and where in it the status is.
func recordOf(kind model.Kind) (client.Object, *v1alpha1.HealthStatus) {
	switch kind {
	case model.KindNode:
		record := &v1alpha1.NodeHealth{}
		return record, &record.Status
	case model.KindRack:
		record := &v1alpha1.GroupHealth{}
		return record, &record.Status
	default:
		record := &v1alpha1.WorkloadHealth{}
		return record, &record.Status
	}
}
