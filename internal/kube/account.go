package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
)

// Unfit is an error that it takes a person to mend.
type Unfit struct{ Err error }

func (u Unfit) Error() string { return u.Err.Error() }

// IsUnfit is true of an Unfit.
func IsUnfit(err error) bool {
	_, is := errors.AsType[Unfit](err)
	return is
}

// As gives a connection that acts as a namespace's suture-runbook account, in the same Lane. The API server would let
// Suture act as one that has been deleted, so that is checked each time.
func (c *Cluster) As(ctx context.Context, namespace string) (*Cluster, error) {
	switch err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.RunbookAccount}, &corev1.ServiceAccount{}); {
	case apierrors.IsNotFound(err):
		return nil, Unfit{fmt.Errorf("there is no account to act as; run: kubectl create serviceaccount -n %s %s", namespace, v1alpha1.RunbookAccount)}
	case apierrors.IsForbidden(err):
		return nil, Unfit{errors.New("this install may not act as " + v1alpha1.RunbookAccount + "; set the chart's rbac.runbooks")}
	case err != nil:
		return nil, fmt.Errorf("read the account %s: %w", v1alpha1.RunbookAccount, err)
	}
	if made, known := c.accounts.Get(namespace); known {
		return made.(*Cluster), nil
	}
	config := rest.CopyConfig(c.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: "system:serviceaccount:" + namespace + ":" + v1alpha1.RunbookAccount}
	account, err := connect(config, c.Core.GetRateLimiter())
	if err == nil {
		c.accounts.Add(namespace, account)
	}
	return account, err
}

// Discover gives the resource of any kind, and asks the API server only about those that Suture does not know.
func (c *Cluster) Discover(ctx context.Context, apiVersion, kind string) (Resource, error) {
	wanted := schema.FromAPIVersionAndKind(apiVersion, kind)
	for _, r := range resources {
		if r.GroupVersionKind == wanted {
			return r, nil
		}
	}
	var served metav1.APIResourceList
	if err := c.Core.Get().AbsPath(groupPath(apiVersion)).Do(ctx).Into(&served); client.IgnoreNotFound(err) != nil {
		return Resource{}, fmt.Errorf("discover %s: %w", apiVersion, err)
	}
	for _, r := range served.APIResources {
		if r.Kind == kind && !strings.Contains(r.Name, "/") {
			return Resource{wanted, r.Name, r.Namespaced}, nil
		}
	}
	return Resource{}, Unfit{fmt.Errorf("the cluster has no kind %s in %s", kind, apiVersion)}
}

// DiscoverKind gives the resource of a kind in the version that the API server prefers, if it serves any.
func (c *Cluster) DiscoverKind(ctx context.Context, kind schema.GroupKind) (r Resource, served bool, err error) {
	group := metav1.APIGroup{Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: "v1"}}}
	if kind.Group != "" {
		if len(validation.IsDNS1123Subdomain(kind.Group)) > 0 {
			return r, false, fmt.Errorf("%q is no API group, such as apps or keda.sh", kind.Group)
		}
		if err := c.Core.Get().AbsPath("/apis", kind.Group).Do(ctx).Into(&group); err != nil {
			return r, false, client.IgnoreNotFound(err)
		}
	}
	for _, version := range group.Versions {
		if r, err = c.Discover(ctx, version.GroupVersion, kind.Kind); !IsUnfit(err) {
			return r, err == nil, err
		}
	}
	return r, false, nil
}

// About begins a call, in JSON, about the objects of any kind in a namespace.
func (c *Cluster) About(verb, apiVersion, namespace, plural string) *rest.Request {
	return c.Core.Verb(verb).AbsPath(groupPath(apiVersion)).Namespace(namespace).Resource(plural).
		SetHeader("Accept", "application/json").SetHeader("Content-Type", "application/json")
}

func groupPath(apiVersion string) string {
	if strings.Contains(apiVersion, "/") {
		return "/apis/" + apiVersion
	}
	return "/api/" + apiVersion
}
