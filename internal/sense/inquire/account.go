package inquire

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
)

// account is a namespace's suture-runbook.
type account struct {
	*kube.Cluster
	namespace string
}

func (c account) resource(ctx context.Context, ref model.Ref) (kube.Resource, error) {
	r, err := c.Discover(ctx, ref.APIVersion, ref.Kind.Bare())
	if kube.IsUnfit(err) {
		return r, invalid{err}
	}
	if err == nil && !r.Namespaced {
		return r, invalid{fmt.Errorf("a %s is in no namespace, so it cannot be a target", r.Kind)}
	}
	return r, err
}

// check names all that is missing at once, in the words of a Role.
func (c account) check(ctx context.Context, needs []model.Permission) error {
	var missing []string
	for _, need := range needs {
		r, err := c.resource(ctx, need.On)
		if err != nil {
			return err
		}
		lacking, err := c.lacks(ctx, r, []model.Permission{need})
		if err != nil {
			return err
		}
		missing = append(missing, lacking...)
	}
	return missingError(missing)
}

func (c account) lacks(ctx context.Context, r kube.Resource, needs []model.Permission) (missing []string, err error) {
	for _, need := range needs {
		may, err := c.May(ctx, authorizationv1.ResourceAttributes{
			Namespace: c.namespace, Verb: need.Verb, Group: r.Group, Resource: r.Plural, Subresource: need.Subresource, Name: need.On.Name,
		})
		if err != nil {
			return nil, fmt.Errorf("check a permission: %w", err)
		}
		if !may {
			resource := path.Join(schema.GroupResource{Group: r.Group, Resource: r.Plural}.String(), need.Subresource)
			missing = append(missing, strings.TrimSpace(need.Verb+" "+resource+" "+need.On.Name))
		}
	}
	return missing, nil
}

func missingError(missing []string) error {
	if len(missing) == 0 {
		return nil
	}
	return kube.Unfit{Err: fmt.Errorf("the account %s may not %s; grant that in a Role", v1alpha1.RunbookAccount, strings.Join(missing, ", "))}
}

func (c account) rehearse(ctx context.Context, job string) error {
	err := c.About(http.MethodPost, kube.Jobs.GroupVersion().String(), c.namespace, kube.Jobs.Plural).
		Param("dryRun", metav1.DryRunAll).Param("fieldValidation", metav1.FieldValidationStrict).Body([]byte(job)).Do(ctx).Error()
	if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) {
		return invalid{fmt.Errorf("a dry run of its Job did not pass: %w", obstacle.Objection(err))}
	}
	return err
}

func (c account) read(ctx context.Context, q model.Inquiry, a *model.Answer) error {
	r, err := c.resource(ctx, q.Target)
	if err != nil {
		return err
	}
	a.Resource = r.Plural
	switch a.Object, err = c.Document(ctx, q.Target, r.Plural, ""); {
	case apierrors.IsNotFound(err) && q.Pods: // to say that it has none could pass for a fence
		return fmt.Errorf("there is no %s to have pods", q.Target.Short())
	case apierrors.IsNotFound(err):
		return nil
	}
	if err == nil && q.Scale {
		if a.Scale, err = c.Document(ctx, q.Target, r.Plural, "scale"); apierrors.IsNotFound(err) {
			return invalid{fmt.Errorf("%s cannot be scaled", q.Target.Short())}
		}
	}
	if err == nil && q.Pods {
		a.Pods, err = c.selected(ctx, kube.Pods, a.Object)
	}
	if err == nil && q.ReplicaSets {
		a.ReplicaSets, err = c.selected(ctx, kube.ReplicaSets, a.Object)
	}
	return err
}

func (c account) selected(ctx context.Context, r kube.Resource, by model.Document) (documents []model.Document, err error) {
	selector, err := selectorOf(by)
	if err != nil || selector.Empty() {
		return nil, invalid{fmt.Errorf("its target has no spec.selector by which to find %s", r.Plural)}
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(r.GroupVersion().WithKind(r.Kind + "List"))
	err = c.List(ctx, list, kube.FromCache(), client.InNamespace(c.namespace), client.MatchingLabelsSelector{Selector: selector})
	for _, item := range list.Items {
		item.SetManagedFields(nil)
		documents = append(documents, item.Object)
	}
	return documents, err
}

// selectorOf reads a workload's, which has matchLabels or matchExpressions, or a Service's, which is the labels alone.
func selectorOf(object model.Document) (labels.Selector, error) {
	text := []byte(field.Get(object, "/spec/selector"))
	var selector metav1.LabelSelector
	if json.Unmarshal(text, &selector.MatchLabels) != nil {
		selector.MatchLabels = nil
		if err := json.Unmarshal(text, &selector); err != nil {
			return nil, err
		}
	}
	return metav1.LabelSelectorAsSelector(&selector)
}
