package repair

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
	"suture.dev/suture/internal/kube/translate"
)

// API is the Cluster of a real API server.
type API struct {
	Cluster *kube.Cluster
	// Sink hears of a node as a change of taint has left it, so that no later decision misses that.
	Sink func(topology.Event)
}

// Paused is true if a Pause holds the namespace now. Those of `suture pause` are also read by name,
// from storage, so that the emergency stop works even where the API server's cache lags.
func (api API) Paused(ctx context.Context, namespace string) (bool, error) {
	var list v1alpha1.PauseList
	if err := api.Cluster.List(ctx, &list, kube.FromCache()); err != nil {
		return false, fmt.Errorf("list pauses: %w", err)
	}
	for _, scope := range slices.Compact([]string{metav1.NamespaceAll, namespace}) {
		var p v1alpha1.Pause
		if err := api.Cluster.Get(ctx, client.ObjectKey{Name: v1alpha1.PauseName(scope)}, &p); err == nil {
			list.Items = append(list.Items, p)
		} else if !apierrors.IsNotFound(err) {
			return false, fmt.Errorf("read pause %s: %w", v1alpha1.PauseName(scope), err)
		}
	}
	var pauses []model.Directive
	for i := range list.Items {
		pauses = append(pauses, translate.Pause(&list.Items[i]))
	}
	_, paused := policy.Open(pauses).Pause(namespace, time.Now())
	return paused, nil
}

// Look gives a pod as it is now, and its resourceVersion.
func (api API) Look(ctx context.Context, ref model.Ref) (*model.Pod, string, error) {
	pod, err := api.livePod(ctx, ref)
	if err != nil {
		return nil, "", err
	}
	return translate.Pod(pod), pod.ResourceVersion, nil
}

func (api API) livePod(ctx context.Context, ref model.Ref) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	err := api.Cluster.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, pod)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return nil, fmt.Errorf("read the pod: %w", err)
	case err != nil || string(pod.UID) != ref.UID || !translate.Live(pod):
		return nil, ErrGone
	}
	return pod, nil
}

// Remove evicts or deletes the one pod that has the target's UID.
func (api API) Remove(ctx context.Context, a model.Action, leave Leave) error {
	cluster, err := api.as(ctx, a)
	if err != nil {
		return err
	}
	options := metav1.NewPreconditionDeleteOptions(a.Target.UID)
	var request *rest.Request
	switch a.Op {
	case model.Evict:
		request = cluster.Core.Post().SubResource("eviction").Body(&policyv1.Eviction{
			TypeMeta:      metav1.TypeMeta{APIVersion: policyv1.SchemeGroupVersion.String(), Kind: "Eviction"},
			ObjectMeta:    metav1.ObjectMeta{Namespace: a.Target.Namespace, Name: a.Target.Name, Annotations: map[string]string{v1alpha1.WindowAnnotation: leave.Pass}},
			DeleteOptions: options,
		})
		if a.DryRun { // only in the query does admission see it as a dry run
			request.Param("dryRun", metav1.DryRunAll)
		}
	case model.Delete:
		// No budget looks at a delete, so it goes through only on the very version that was seen unready.
		options.Preconditions.ResourceVersion = &leave.Version
		if a.DryRun { // a delete with a body reads no option from the query
			options.DryRun = []string{metav1.DryRunAll}
		}
		request = cluster.Core.Delete().Body(options)
	}
	return classify(once(ctx, request.Namespace(a.Target.Namespace).Resource("pods").Name(a.Target.Name)).Error())
}

// once makes a call that cannot land after its deadline.
func once(ctx context.Context, request *rest.Request) rest.Result {
	if deadline, set := ctx.Deadline(); set {
		request.Timeout(time.Until(deadline)) // so that the API server gives up too
	}
	// The client would honour Retry-After ten times, and land long after the window had closed.
	return request.MaxRetries(0).Do(ctx)
}

// classify tells the answers that leave the target as it was from those that leave it unknown.
func classify(err error) error {
	var answer apierrors.APIStatus
	if err = obstacle.Objection(err); !errors.As(err, &answer) {
		return err
	}
	if refusal := unchecked(err); refusal != nil {
		return refusal
	}
	switch status := answer.Status(); {
	case apierrors.IsNotFound(err):
		return ErrGone
	case apierrors.HasStatusCause(err, policyv1.DisruptionBudgetCause):
		return &Refusal{model.ReasonBlockedByPDB, status.Message}
	case apierrors.IsTooManyRequests(err):
		return &Refusal{model.ReasonThrottled, obstacle.Quote("", status.Message)}
	case apierrors.IsConflict(err):
		return errChanged
	case strings.Contains(status.Message, "more than one PodDisruptionBudget"):
		return &Refusal{model.ReasonMultiplePDBs, status.Message}
	case status.Code < http.StatusInternalServerError, strings.Contains(status.Message, "failed calling webhook"):
		return &Refusal{model.ReasonRefused, obstacle.Quote("", status.Message)}
	default:
		return err
	}
}
