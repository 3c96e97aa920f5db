package repair

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// Heartbeat gives the time in a node's Lease.
func (api API) Heartbeat(ctx context.Context, node string) (time.Time, error) {
	var lease coordinationv1.Lease
	if err := api.Cluster.Get(ctx, client.ObjectKey{Namespace: corev1.NamespaceNodeLease, Name: node}, &lease); err != nil {
		return time.Time{}, fmt.Errorf("read the Lease of node %s: %w", node, err)
	}
	return translate.Lease(&lease).Heartbeat, nil
}

// Taint adds or lifts Suture's taint. A node's taints are one list, so it writes them only over the version that it has
// just read, and reads again if another writer came between.
func (api API) Taint(ctx context.Context, a model.Action) error {
	return classify(retry.OnError(retry.DefaultRetry, apierrors.IsConflict, func() error {
		node := &corev1.Node{}
		if err := api.Cluster.Get(ctx, client.ObjectKey{Name: a.Target.Name}, node); err != nil {
			return err
		}
		switch now := translate.Node(node); {
		case now.UID != a.Target.UID:
			return ErrGone
		case now.Tainted != a.Undo:
			api.Sink(topology.NodeWritten{Node: now})
			return nil
		case now.Cordoned && !a.Undo:
			return &Refusal{model.ReasonNotDone, "someone else cordoned it a moment before"}
		default:
			return api.patchTaints(ctx, node, a)
		}
	}))
}

func (api API) patchTaints(ctx context.Context, node *corev1.Node, a model.Action) error {
	taints := slices.DeleteFunc(node.Spec.Taints, translate.OwnTaint)
	if !a.Undo {
		taints = append(taints, corev1.Taint{Key: v1alpha1.TaintKey, Effect: corev1.TaintEffectNoSchedule})
	}
	patch, err := json.Marshal(map[string]any{
		"metadata": map[string]any{"uid": node.UID, "resourceVersion": node.ResourceVersion},
		"spec":     map[string]any{"taints": taints},
	})
	if err != nil {
		return err
	}
	request := api.Cluster.Core.Patch(types.MergePatchType).Resource(kube.Nodes.Plural).Name(node.Name).Param("fieldManager", kube.FieldManager).Body(patch)
	if a.DryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	patched := &corev1.Node{}
	if err := once(ctx, request).Into(patched); err != nil || a.DryRun {
		return err
	}
	api.Sink(topology.NodeWritten{Node: translate.Node(patched)})
	return nil
}
