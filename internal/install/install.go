package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/kube"
)

const (
	home = v1alpha1.SystemNamespace
	// name is that of the Deployment, the Lease and the webhooks' configuration.
	name = "suture"
)

// Outcome is what an install has done.
type Outcome struct {
	Applied, Removed []Object
	// Shared is true if SleepInfo's CRD was another's, and has been upgraded in place.
	Shared bool
}

// Install installs or upgrades Suture, and removes what the values no longer ask for. If the chart or the API server
// refuses them, it has written no more than the namespace.
func Install(ctx context.Context, cluster *kube.Cluster, r Request) (Outcome, error) {
	objects, err := r.objects(ctx, cluster)
	if err != nil {
		return Outcome{}, err
	}
	if err := errors.Join(checkNamespaces(ctx, cluster, objects), checkKinds(ctx, cluster, objects), checkNoneStranded(ctx, cluster, objects)); err != nil {
		return Outcome{}, err
	}
	found, err := ours(ctx, cluster)
	if err != nil {
		return Outcome{}, err
	}
	shared, err := share(ctx, cluster, objects)
	if err != nil {
		return Outcome{}, err
	}
	if err := rehearse(ctx, cluster, objects); err != nil {
		return Outcome{}, err
	}
	if err := dropOutsideWebhooks(ctx, cluster); err != nil {
		return Outcome{}, err
	}
	for _, o := range objects {
		if err := apply(ctx, cluster, o); err != nil {
			return Outcome{}, err
		}
	}
	removed, err := removeAll(ctx, cluster, slices.DeleteFunc(found, func(o Object) bool { return among(objects, o) }))
	return Outcome{Applied: objects, Removed: removed, Shared: shared}, err
}

// rehearse tries the kinds that take values whose every detail the schema cannot know. Even a dry run needs the namespace.
func rehearse(ctx context.Context, cluster *kube.Cluster, objects []Object) error {
	for _, o := range objects {
		var err error
		switch kube.ResourceOf(o.GetKind()) {
		case kube.Namespaces:
			err = apply(ctx, cluster, o.DeepCopy())
		case kube.Deployments, kube.NetworkPolicies, kube.ConfigMaps, kube.ServiceMonitors, kube.PrometheusRules:
			err = apply(ctx, cluster, o.DeepCopy(), client.DryRunAll)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deployment is nil if there is none, or it is being deleted.
func deployment(ctx context.Context, cluster *kube.Cluster) (*appsv1.Deployment, error) {
	d := &appsv1.Deployment{}
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: home, Name: name}, d); err != nil || d.DeletionTimestamp != nil {
		return nil, cluster.Explain("get", kube.Deployments, client.IgnoreNotFound(err))
	}
	return d, nil
}

func checkNamespaces(ctx context.Context, cluster *kube.Cluster, objects []Object) error {
	for _, role := range ofKind(objects, kube.Roles) {
		if n := role.GetNamespace(); n != home && apierrors.IsNotFound(cluster.Get(ctx, client.ObjectKey{Name: n}, &corev1.Namespace{})) {
			return fmt.Errorf("there is no namespace %q; make it, or take it out of the value namespaces", n)
		}
	}
	return nil
}

// checkKinds is for those that not every cluster serves.
func checkKinds(ctx context.Context, cluster *kube.Cluster, objects []Object) error {
	for _, kind := range []struct {
		kube.Resource
		remedy string
	}{
		{kube.Confinements, "upgrade Kubernetes to 1.30 or later"},
		{kube.ServiceMonitors, "install the Prometheus Operator first"},
		{kube.PrometheusRules, "install the Prometheus Operator first"},
	} {
		if _, err := list(ctx, cluster, kind.Resource); apierrors.IsNotFound(err) && len(ofKind(objects, kind.Resource)) > 0 {
			return fmt.Errorf("the install has a %s, and the cluster has no such kind; %s", kind.Kind, kind.remedy)
		}
	}
	return nil
}

// dropOutsideWebhooks removes those of replicas outside the cluster. An apply would leave each url, which may not stand beside a Service.
func dropOutsideWebhooks(ctx context.Context, cluster *kube.Cluster) error {
	found := &registrationv1.ValidatingWebhookConfiguration{}
	if err := cluster.Get(ctx, client.ObjectKey{Name: name}, found); err != nil {
		return cluster.Explain("get", kube.Webhooks, client.IgnoreNotFound(err))
	}
	if !slices.ContainsFunc(found.Webhooks, func(w registrationv1.ValidatingWebhook) bool { return w.ClientConfig.URL != nil }) {
		return nil
	}
	_, err := remove(ctx, cluster, named(kube.Webhooks, "", name))
	return err
}
