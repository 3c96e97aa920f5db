package admission

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/translate"
	"suture.dev/suture/internal/pulse/window"
)

// failOpen makes a rule for other automation, which no trouble of Suture's may keep waiting.
func (r *Reviewer) failOpen(try func(context.Context, *request) (ruling, error)) judge {
	return func(ctx context.Context, q *request) ruling {
		if r.Holdings.Exempt(q.UserInfo.Username) {
			return ruling{verdict: Exempt}
		}
		ruling, err := try(ctx, q)
		if err != nil {
			return because(FailedOpen, "%v", err)
		}
		return ruling
	}
}

// judgeRemoval is the rule for other service accounts' evictions and deletes.
func (r *Reviewer) judgeRemoval(ctx context.Context, q *request) (ruling, error) {
	if !q.evicts() && !q.deletes() {
		return ruling{}, fmt.Errorf("%s removes no pod", q)
	}
	workload, known := r.Holdings.WorkloadOf(q.Namespace, q.name())
	held, err := r.judgeByHolds(ctx, func(h model.Hold) bool { return known && h.On == model.HoldPods && h.Workload == workload })
	if err != nil || held.verdict != Held {
		return held, err
	}
	if leaving, err := r.leaving(ctx, q); err != nil || leaving {
		return ruling{verdict: Leaving}, err
	}
	return held, nil
}

// leaving reads the node from the API server, since a drain evicts before a cache could see its cordon.
func (r *Reviewer) leaving(ctx context.Context, q *request) (bool, error) {
	pod, err := r.podOf(ctx, q)
	if err != nil {
		return false, err
	}
	if live := translate.Live(pod); !live || pod.Spec.NodeName == "" {
		return !live, nil
	}
	node := &corev1.Node{}
	if err := r.Cluster.Get(ctx, client.ObjectKey{Name: pod.Spec.NodeName}, node); err != nil {
		return false, fmt.Errorf("read the pod's node: %w", err)
	}
	return translate.Node(node).Cordoned, nil
}

// podOf has to ask for the pod of an eviction, whose review lacks it.
func (r *Reviewer) podOf(ctx context.Context, q *request) (*corev1.Pod, error) {
	if q.deletes() {
		return decode[corev1.Pod](q.OldObject)
	}
	pod := &corev1.Pod{}
	if err := r.Cluster.Get(ctx, client.ObjectKey{Namespace: q.Namespace, Name: q.Name}, pod); err != nil {
		return nil, fmt.Errorf("read the pod: %w", err)
	}
	return pod, nil
}

// judgeScale is the rule for the HorizontalPodAutoscaler controller.
func (r *Reviewer) judgeScale(ctx context.Context, q *request) (ruling, error) {
	if q.SubResource != "scale" {
		return ruling{}, fmt.Errorf("%s scales nothing", q)
	}
	before, after, err := change[autoscalingv1.Scale](q)
	if err != nil {
		return ruling{}, err
	}
	raises := after.Spec.Replicas > before.Spec.Replicas
	return r.judgeByHolds(ctx, func(h model.Hold) bool { return raises && h.On == model.HoldScaleUp && scales(q, h.Workload) })
}

// scales has only the resource's plural to go by. One that is irregular is missed, and so is not held.
func scales(q *request, workload model.Subject) bool {
	kind, group, custom := strings.Cut(string(workload.Kind), ".")
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	sameGroup := q.Resource.Group == group || !custom && q.Resource.Group == appsv1.GroupName
	return q.Namespace == workload.Namespace && q.Name == workload.Name && q.Resource.Resource == plural.Resource && sameGroup
}

// judgeByHolds goes by the present leader's latest window alone, so that a hold ends as soon as it is no longer listed.
func (r *Reviewer) judgeByHolds(ctx context.Context, applies func(model.Hold) bool) (ruling, error) {
	binds := func(h model.Hold) bool { return applies(h) && time.Now().Before(h.Until) }
	open, _ := r.Board.Open()
	if !slices.ContainsFunc(open, func(p window.Posted) bool { return slices.ContainsFunc(p.Holds, binds) }) {
		return ruling{verdict: NotHeld}, nil // as most requests are, and at no cost to the API server
	}
	key, err := r.Fence.Read(ctx)
	if err != nil {
		return ruling{}, err
	}
	open, _ = r.Board.Open()
	w, _ := latest(open, key)
	if i := slices.IndexFunc(w.Holds, binds); i >= 0 {
		return heldBy(w.Holds[i]).by(w), nil
	}
	return ruling{verdict: NotHeld}, nil
}

func heldBy(h model.Hold) ruling {
	what := "Suture is repairing %s, and holds its pods"
	if h.On == model.HoldScaleUp {
		what = "more replicas would not help %s, so Suture holds its scale-up"
	}
	return because(Held, what+" until %s at the latest; try again shortly, or see why: suture explain %s",
		h.Workload, h.Until.UTC().Format(time.RFC3339), h.Workload.Args())
}
