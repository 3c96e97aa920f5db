package simnode

import (
	"context"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
)

// watchPods keeps a worker for each pod that is bound to the node.
func (n *Node) watchPods(ctx context.Context) {
	bound := fields.OneTermEqualSelector("spec.nodeName", n.config.Name)
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(n.client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll, bound),
		ObjectType:    &corev1.Pod{},
		Transform:     func(object any) (any, error) { return slim(object.(*corev1.Pod)), nil },
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: func(object any) { n.admit(ctx, object.(*corev1.Pod)) },
			UpdateFunc: func(before, after any) {
				// After a gap in the watch, a new pod with an old name arrives as an update.
				if before.(*corev1.Pod).UID != after.(*corev1.Pod).UID {
					n.dismiss(before)
				}
				n.admit(ctx, after.(*corev1.Pod))
			},
			DeleteFunc: n.dismiss,
		},
	})
	informer.RunWithContext(logr.NewContextWithSlogLogger(ctx, n.config.Log))
}

// slim drops the managed fields, which are much of a pod, and which a write of its status need not repeat.
func slim(pod *corev1.Pod) *corev1.Pod {
	pod.ManagedFields = nil
	return pod
}

// admit hands a pod to its worker, which it starts if there is none.
func (n *Node) admit(ctx context.Context, object *corev1.Pod) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if w := n.pods[object.UID]; w != nil {
		w.learn(object)
		w.wake()
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	w := newWorker(n, object, cancel)
	n.pods[object.UID] = w
	n.workers.Go(func() { w.run(ctx) })
}

func (n *Node) dismiss(object any) {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if pod, ok := object.(*corev1.Pod); ok && n.pods[pod.UID] != nil {
		n.pods[pod.UID].stop()
		delete(n.pods, pod.UID)
	}
}
