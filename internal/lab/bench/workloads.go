package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/bench/results"
)

// deployment builds a workload for some nodes, or for all. Among those it is spread only as the scheduler spreads any,
// so that nothing forces a replacement back to a broken node.
func (a *arena) deployment(s *side, name string, replicas int32, nodes []string) deployment {
	w := app.Deployment(a.Cluster, string(s.who), s.prefix+name, replicas)
	spec := &w.Object.Spec.Template.Spec
	w.Spread(spec, nodes...)
	spec.TopologySpreadConstraints = nil
	// The scheduler would otherwise assume far more, and so place one contender's pods by where the others' are.
	spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1m"), corev1.ResourceMemory: resource.MustParse("1Mi")}
	if s.who != results.Suture {
		spec.Tolerations = []corev1.Toleration{{Key: v1alpha1.TaintKey, Operator: corev1.TolerationOpExists}}
	}
	return w
}

// launch creates a side's workloads, and waits until they are Ready.
func (a *arena) launch(ctx context.Context, t trial, s *side) error {
	if err := t.build(a, s); err != nil {
		return err
	}
	if s.db != nil {
		if err := errors.Join(s.db.Create(ctx), s.db.Expose(ctx)); err != nil {
			return err
		}
		if err := await(ctx, s.db.String()+" to be Ready", func() bool { return len(a.census.of(*s.db, serving)) > 0 }); err != nil {
			return err
		}
	}
	for _, w := range s.workloads {
		if err := w.Create(ctx); err != nil {
			return err
		}
	}
	for {
		if err := await(ctx, "the workloads of "+string(s.who)+" to be Ready", func() bool { return a.whole(s) }); err != nil {
			return err
		}
		crowded := a.crowded(s)
		if !t.oneOnEach || crowded == nil {
			return nil
		}
		s.lost.Insert(crowded.UID)
		if err := a.Client().Delete(ctx, crowded); err != nil {
			return err
		}
	}
}

// crowded gives a pod that shares its node with a sibling, if there is one.
func (a *arena) crowded(s *side) *corev1.Pod {
	for _, w := range s.workloads {
		taken := sets.New[string]()
		for _, pod := range a.census.of(w, func(pod *corev1.Pod) bool { return serving(pod) && !s.lost.Has(pod.UID) }) {
			if taken.Has(pod.Spec.NodeName) {
				return pod
			}
			taken.Insert(pod.Spec.NodeName)
		}
	}
	return nil
}

// clear removes a trial's workloads and its fault, so that the next starts afresh.
func (a *arena) clear(ctx context.Context, t trial, sides []*side) error {
	var errs []error
	remove := func(object client.Object) { errs = append(errs, client.IgnoreNotFound(a.Client().Delete(ctx, object))) }
	var workloads []deployment
	for _, s := range sides {
		workloads = append(workloads, s.workloads...)
	}
	for _, w := range workloads {
		remove(w.Object)
	}
	if t.node != "" {
		errs = append(errs, a.Node(t.node).Mend())
	}
	errs = append(errs, await(ctx, "the pods to go", func() bool {
		return !slices.ContainsFunc(workloads, func(w deployment) bool { return len(a.census.of(w, anyPod)) > 0 })
	}))
	for _, s := range sides {
		if s.db != nil {
			remove(s.db.Object)
			remove(s.db.Service())
		}
	}
	if t.node != "" {
		errs = append(errs, a.pardon(ctx, t.node))
	}
	return errors.Join(errs...)
}

// pardon waits until a mended node has no taint, and overrides Suture's blame and probation. Those would make it quicker next time.
func (a *arena) pardon(ctx context.Context, name string) error {
	err := wait.PollUntilContextTimeout(ctx, 3*time.Second, patience, true, func(ctx context.Context) (bool, error) {
		var node corev1.Node
		var record v1alpha1.NodeHealth
		key := client.ObjectKey{Name: model.Subject{Kind: model.KindNode, Name: name}.RecordName()}
		if err := errors.Join(a.Client().Get(ctx, client.ObjectKey{Name: name}, &node), client.IgnoreNotFound(a.Client().Get(ctx, key, &record))); err != nil {
			return false, err
		}
		if record.Name == "" || record.Status.Reason == string(model.ReasonHealthy) {
			return len(node.Spec.Taints) == 0, nil
		}
		if blame := record.Status.Blame; blame == nil || !blame.GoodSince.IsZero() {
			_, _ = a.Suture(ctx, "override", "node/"+name) // it refuses a node that has just been cleared, and the next round tells
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for %s to be well again: %w", name, err)
	}
	return nil
}
