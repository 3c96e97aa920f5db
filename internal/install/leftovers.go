package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
	"suture.dev/suture/internal/pulse/certs"
	"suture.dev/suture/internal/pulse/fence"
)

// ErrInstalled means that what the replicas made is still in use.
var ErrInstalled = errors.New("the Deployment suture is still there")

// ClearLeftovers undoes what the replicas made, which no manifest has: sleep, the taints, the Lease and the Secrets.
func ClearLeftovers(ctx context.Context, cluster *kube.Cluster) (Removal, error) {
	switch d, err := deployment(ctx, cluster); {
	case err != nil:
		return Removal{}, err
	case d != nil:
		return Removal{}, ErrInstalled
	}
	return clearLeftovers(ctx, cluster)
}

func clearLeftovers(ctx context.Context, cluster *kube.Cluster) (Removal, error) {
	freed, unlifted := liftTaints(ctx, cluster)
	waking, unwoken := wakeAll(ctx, cluster)
	removed, err := removeAll(ctx, cluster, []Object{
		named(kube.Leases, home, name), named(kube.Secrets, home, certs.SecretName), named(kube.Secrets, home, fence.SecretName),
	})
	left, unread := remediations(ctx, cluster)
	return Removal{Objects: removed, Freed: freed, Waking: waking, Remediations: left}, errors.Join(unlifted, unwoken, err, unread)
}

// liftTaints goes on past a node that it cannot free.
func liftTaints(ctx context.Context, cluster *kube.Cluster) (freed []string, err error) {
	api := repair.API{Cluster: cluster, Sink: func(topology.Event) {}}
	var failures []error
	err = each(ctx, cluster, &corev1.NodeList{}, func(o client.Object) {
		node := o.(*corev1.Node)
		if !slices.ContainsFunc(node.Spec.Taints, translate.OwnTaint) {
			return
		}
		target := model.Ref{Subject: model.Subject{Kind: model.KindNode, Name: node.Name}, UID: string(node.UID)}
		switch err := api.Taint(ctx, model.Action{Target: target, Op: model.SetTaint, Undo: true}); {
		case err == nil:
			freed = append(freed, node.Name)
		case !errors.Is(err, repair.ErrGone):
			failures = append(failures, fmt.Errorf("lift the taint of node %s: %w", node.Name, err))
		}
	})
	return freed, errors.Join(append(failures, cluster.Explain("list", kube.Nodes, err))...)
}

// each visits every object of an empty list's kind, a page at a time.
func each(ctx context.Context, cluster *kube.Cluster, empty client.ObjectList, visit func(client.Object)) error {
	page := func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
		list := empty.DeepCopyObject().(client.ObjectList)
		return list, cluster.List(ctx, list, client.Limit(o.Limit), client.Continue(o.Continue))
	}
	return pager.New(page).EachListItem(ctx, metav1.ListOptions{}, func(o runtime.Object) error {
		visit(o.(client.Object))
		return nil
	})
}
