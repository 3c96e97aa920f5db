package install

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/kube"
)

const lookEvery = 500 * time.Millisecond

// ReplicaLabels select the replicas' pods.
var ReplicaLabels = client.MatchingLabels{"app.kubernetes.io/name": name, "app.kubernetes.io/component": "operator"}

// AwaitReplicas waits until every replica is of the latest revision and Ready, and gives their number.
// It gives up at once on an image that cannot be pulled.
func AwaitReplicas(ctx context.Context, cluster *kube.Cluster, timeout time.Duration) (int32, error) {
	var d *appsv1.Deployment
	var ready int32
	err := wait.PollUntilContextTimeout(ctx, lookEvery, timeout, true, func(ctx context.Context) (_ bool, err error) {
		if d, err = deployment(ctx, cluster); err != nil || d == nil {
			return false, nil //nolint:nilerr // it is tried again
		}
		s, wanted := d.Status, *d.Spec.Replicas
		ready = s.AvailableReplicas
		return s.ObservedGeneration == d.Generation && s.Replicas == wanted && s.UpdatedReplicas == wanted && ready == wanted, checkImage(ctx, cluster, d)
	})
	switch {
	case errors.Is(err, context.Canceled):
		return ready, errors.New("all is applied, and the wait for the replicas was interrupted; see how they stand with: suture doctor")
	case errors.Is(err, context.DeadlineExceeded):
		return ready, fmt.Errorf("all is applied, and after %v the replicas are not all up to date and Ready; see why with: suture doctor", timeout)
	}
	return ready, err
}

// checkImage passes over the pods of an earlier revision, which may be the very thing that is being mended.
func checkImage(ctx context.Context, cluster *kube.Cluster, d *appsv1.Deployment) error {
	pods, _ := replicas(ctx, cluster) // the wait goes on without
	image := d.Spec.Template.Spec.Containers[0].Image
	for _, pod := range pods {
		for _, c := range pod.Status.ContainerStatuses {
			if w := c.State.Waiting; w != nil && pod.Spec.Containers[0].Image == image && unpullable[w.Reason] && pod.CreationTimestamp.After(lastApplied(d)) {
				return fmt.Errorf("all is applied, and node %s cannot pull %s (%s); push the image to your registry, and pass --set image.repository=NAME", pod.Spec.NodeName, image, w.Reason)
			}
		}
	}
	return nil
}

var unpullable = map[string]bool{"ImagePullBackOff": true, "ErrImageNeverPull": true, "InvalidImageName": true}

// lastApplied is by the API server's clock, less the second that its times leave out.
func lastApplied(d *appsv1.Deployment) (at time.Time) {
	for _, fields := range d.ManagedFields {
		if fields.Manager == kube.FieldManager && fields.Time != nil {
			at = fields.Time.Add(-time.Second)
		}
	}
	return at
}

func replicas(ctx context.Context, cluster *kube.Cluster) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := cluster.List(ctx, &pods, client.InNamespace(home), ReplicaLabels)
	return pods.Items, err
}
