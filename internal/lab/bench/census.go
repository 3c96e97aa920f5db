package bench

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"suture.dev/suture/internal/lab/app"
)

// glance is how often the census is looked at, and so how exact a time to recover is.
const glance = 100 * time.Millisecond

// census follows every pod with one watch, so that timing the contenders does not slow them.
type census struct{ pods cache.Indexer }

const byWorkload = "workload"

// takeCensus follows the pods until ctx ends.
func takeCensus(ctx context.Context, config *rest.Config) (census, error) {
	config.ContentType = runtime.ContentTypeProtobuf
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return census{}, err
	}
	informer := cache.NewSharedIndexInformer(
		cache.NewListWatchFromClient(core.RESTClient(), "pods", metav1.NamespaceAll, fields.Everything()), &corev1.Pod{}, 0,
		cache.Indexers{byWorkload: func(object any) ([]string, error) {
			pod := object.(*corev1.Pod)
			return []string{pod.Namespace + "/" + pod.Labels[app.Label]}, nil
		}})
	go informer.RunWithContext(logr.NewContextWithSlogLogger(ctx, slog.New(slog.DiscardHandler)))
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return census{}, errors.New("the pods could not be listed")
	}
	return census{pods: informer.GetIndexer()}, nil
}

// of gives those of a workload's pods that keep accepts.
func (c census) of(w deployment, keep func(*corev1.Pod) bool) (pods []*corev1.Pod) {
	objects, _ := c.pods.ByIndex(byWorkload, w.String()) // the index exists
	for _, object := range objects {
		if pod := object.(*corev1.Pod); keep(pod) {
			pods = append(pods, pod)
		}
	}
	return pods
}

func anyPod(*corev1.Pod) bool { return true }

func serving(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && app.Ready(pod) }

// steady is true of a pod that has been Ready for as long as a recovery must hold, give or take the second that the API drops.
func steady(pod *corev1.Pod) bool {
	return serving(pod) && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && time.Since(c.LastTransitionTime.Time) >= hold
	})
}
