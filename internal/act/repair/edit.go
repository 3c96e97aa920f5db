package repair

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
)

// Editor changes objects of any kind. Its calls fail as those of a Cluster do.
type Editor interface {
	// Foresee gives a Patch's changes as the API server would store them, which may be in other words, such as 1Gi for 1024Mi.
	Foresee(ctx context.Context, a model.Action) ([]v1alpha1.Change, error)
	// Edit carries out an action that has an Edit. To create what is there already is no error.
	Edit(ctx context.Context, a model.Action) error
}

var errChanged = &Refusal{model.ReasonNotDone, "it changed at the last moment"}

// as gives the connection of whoever is to act.
func (api API) as(ctx context.Context, a model.Action) (*kube.Cluster, error) {
	if a.As == "" {
		return api.Cluster, nil
	}
	cluster, err := api.Cluster.As(ctx, a.As)
	return cluster, beforeTheCall(err)
}

// beforeTheCall leaves no doubt that nothing was changed.
func beforeTheCall(err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsNotFound(err):
		return ErrGone
	case kube.IsUnfit(err) || apierrors.IsForbidden(err):
		return &Refusal{model.ReasonMissingPermission, obstacle.Quote("", err.Error())}
	default:
		return &Refusal{model.ReasonNotDone, obstacle.Quote("", err.Error())}
	}
}

// Foresee makes a Patch as a dry run.
func (api API) Foresee(ctx context.Context, a model.Action) ([]v1alpha1.Change, error) {
	a.DryRun = true
	_, after, err := api.patch(ctx, a)
	changes := slices.Clone(a.Edit.Changes)
	for i, c := range changes {
		changes[i].To = field.Get(after, c.Path)
	}
	return changes, err
}

// Edit carries out a Patch, a Create or a Delete.
func (api API) Edit(ctx context.Context, a model.Action) error {
	if a.Op == model.Patch {
		_, _, err := api.patch(ctx, a)
		return err
	}
	cluster, err := api.as(ctx, a)
	if err != nil {
		return err
	}
	if a.Op == model.Delete {
		return classify(remove(ctx, cluster, a))
	}
	request := cluster.About(http.MethodPost, a.Target.APIVersion, a.Target.Namespace, a.Edit.Resource).Body([]byte(a.Edit.Object))
	return classify(client.IgnoreAlreadyExists(once(ctx, strictly(request, a)).Error()))
}

// remove deletes the one object that has the target's UID.
func remove(ctx context.Context, cluster *kube.Cluster, a model.Action) error {
	options := metav1.NewPreconditionDeleteOptions(a.Target.UID)
	if a.DryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	body, err := json.Marshal(options)
	if err != nil {
		return err
	}
	return once(ctx, cluster.About(http.MethodDelete, a.Target.APIVersion, a.Target.Namespace, a.Edit.Resource).Name(a.Target.Name).Body(body)).Error()
}

// patch writes over the version just read, so that it changes a field only from the value that the decision saw.
func (api API) patch(ctx context.Context, a model.Action) (before, after model.Document, err error) {
	cluster, err := api.as(ctx, a)
	if err != nil {
		return nil, nil, err
	}
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error { // a controller that writes its status is no reason to give up
		if before, err = cluster.Document(ctx, a.Target, a.Edit.Resource, a.Edit.Subresource); err != nil {
			return beforeTheCall(err)
		}
		body, err := mergePatch(before, a)
		if err != nil {
			return err
		}
		request := cluster.About(http.MethodPatch, a.Target.APIVersion, a.Target.Namespace, a.Edit.Resource).Name(a.Target.Name).
			Suffix(a.Edit.Subresource).SetHeader("Content-Type", string(types.MergePatchType)).Body(body)
		after, err = kube.DocumentOf(once(ctx, strictly(request, a)))
		return err
	})
	return before, after, classify(err)
}

func mergePatch(document model.Document, a model.Action) ([]byte, error) {
	before := &unstructured.Unstructured{Object: document}
	switch {
	case string(before.GetUID()) != a.Target.UID:
		return nil, ErrGone
	case !field.Due(document, a.Edit.Changes...):
		return nil, errChanged
	}
	after, err := field.Apply(document, a.Edit.Changes)
	if err != nil {
		return nil, &Refusal{model.ReasonRefused, fmt.Sprint(err)}
	}
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}).Data(&unstructured.Unstructured{Object: after})
}

// strictly has a mistyped field refused, which the API server would otherwise drop in silence.
func strictly(request *rest.Request, a model.Action) *rest.Request {
	if a.DryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	manager := v1alpha1.RunbookAccount
	switch {
	case a.For.Kind == model.KindSleepRecord:
		manager = kube.SleepManager
	case a.As == "":
		manager = kube.FieldManager
	}
	return request.Param("fieldManager", manager).Param("fieldValidation", metav1.FieldValidationStrict)
}
