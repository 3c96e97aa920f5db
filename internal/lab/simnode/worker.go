package simnode

import (
	"context"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
)

// tick is how often a pod takes a step, and how often the application looks at its faults.
const tick = 250 * time.Millisecond

// Addresses hands out pod addresses. Nothing listens on them: they are from 198.18.0.0/15, the
// range for tests, only because the API refuses loopback addresses in an EndpointSlice.
type Addresses struct{ issued atomic.Uint32 }

func (a *Addresses) next() string {
	n := a.issued.Add(1)
	return netip.AddrFrom4([4]byte{198, 18 + byte(n>>16&1), byte(n >> 8), byte(n)}).String()
}

// watchPods starts a worker for each pod that is bound to the node.
func (n *Node) watchPods(ctx context.Context) {
	var store cache.Store
	admit := func(object any) {
		if pod, ok := object.(*corev1.Pod); ok {
			n.workers.Go(func() { n.runPod(ctx, store, pod) })
		}
	}
	bound := fields.OneTermEqualSelector("spec.nodeName", n.config.Name)
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(n.core.RESTClient(), "pods", metav1.NamespaceAll, bound),
		ObjectType:    &corev1.Pod{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: admit,
			// After a gap in the watch, a new pod with an old name arrives as an update.
			UpdateFunc: func(before, after any) {
				if before.(*corev1.Pod).UID != after.(*corev1.Pod).UID {
					admit(after)
				}
			},
		},
	})
	informer.RunWithContext(logr.NewContextWithSlogLogger(ctx, n.config.Log))
}

// runPod drives one pod's state machine until the pod is gone from the API.
func (n *Node) runPod(ctx context.Context, store cache.Store, admitted *corev1.Pod) {
	machine := newPod(admitted, address, n.config.Addresses.next())
	mounts := mountsOf(admitted)
	marking := "marking whether pod " + admitted.Namespace + "/" + admitted.Name + " serves"
	// A pod that is deleted by force, or whose node stops, has no time to wind down.
	defer func() { n.note(ctx, marking, mounts.mark(nil)) }()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		stored, _, err := store.Get(admitted)
		object, exists := stored.(*corev1.Pod)
		if err != nil || !exists || object.UID != admitted.UID {
			return
		}
		machine.advance(time.Now(), object.DeletionTimestamp != nil, mounts.faults)
		n.note(ctx, marking, mounts.mark(machine.serving()))
		n.note(ctx, "reporting on pod "+object.Namespace+"/"+object.Name, n.report(ctx, object, machine))
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// report writes the pod's status if it has changed, and then completes a deletion.
func (n *Node) report(ctx context.Context, object *corev1.Pod, machine *pod) error {
	pods := n.core.Pods(object.Namespace)
	if status := machine.status(time.Now(), object); !equality.Semantic.DeepEqual(status, object.Status) {
		updated := object.DeepCopy()
		updated.Status = status
		_, err := pods.UpdateStatus(ctx, updated, metav1.UpdateOptions{})
		return err
	}
	// With no grace left, the pod is waiting for a finalizer and not for us.
	if grace := object.DeletionGracePeriodSeconds; grace == nil || *grace == 0 || !machine.stopped() {
		return nil
	}
	return pods.Delete(ctx, object.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(object.UID)),
	})
}
