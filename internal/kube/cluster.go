// Package kube connects to the API server: the clients, Suture's name there, and the pace of its calls.
package kube

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
)

// Version is set by the build.
var Version = "dev"

// FieldManager is Suture's name in managedFields.
const FieldManager = "suture"

// readsPerSecond and readBurst pace the calls that are in no Lane: the watcher's, and the CLI's.
const readsPerSecond, readBurst = 100, 200

// Cluster is a connection to one API server. It keeps no cache.
type Cluster struct {
	client.WithWatch
	// Core is for the calls that must not be retried behind Suture's back.
	Core rest.Interface
	// Config is in the Cluster's Lane, if it has one. Otherwise a client that is made from it has a pace of its own.
	Config *rest.Config
}

// Connect prepares the clients. It makes no call.
func Connect(config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "suture/" + Version
	config.WarningHandlerWithContext = rest.NoWarnings{}
	return connect(config, flowcontrol.NewTokenBucketRateLimiter(readsPerSecond, readBurst))
}

func connect(config *rest.Config, pace flowcontrol.RateLimiter) (*Cluster, error) {
	paced := rest.CopyConfig(config)
	paced.RateLimiter = pace
	objects, err := client.NewWithWatch(paced, client.Options{Scheme: newScheme(), Mapper: newMapper(), FieldOwner: FieldManager})
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", config.Host, err)
	}
	core, err := corev1client.NewForConfig(paced)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", config.Host, err)
	}
	return &Cluster{WithWatch: objects, Core: core.RESTClient(), Config: config}, nil
}

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(s))
	utilruntime.Must(v1alpha1.AddToScheme(s))
	return s
}

// Resource is one kind of object that Suture reads or writes.
type Resource struct {
	schema.GroupVersionKind
	Plural     string
	Namespaced bool
}

var resources []Resource

func resource(apiVersion, kind, plural string, namespaced bool) Resource {
	r := Resource{schema.FromAPIVersionAndKind(apiVersion, kind), plural, namespaced}
	resources = append(resources, r)
	return r
}

// Every resource that Suture uses. Knowing them spares a discovery, which can take long and cannot be cancelled.
var (
	Pods            = resource("v1", "Pod", "pods", true)
	Namespaces      = resource("v1", "Namespace", "namespaces", false)
	Nodes           = resource("v1", "Node", "nodes", false)
	Leases          = resource("coordination.k8s.io/v1", "Lease", "leases", true)
	Quotas          = resource("v1", "ResourceQuota", "resourcequotas", true)
	Services        = resource("v1", "Service", "services", true)
	ConfigMaps      = resource("v1", "ConfigMap", "configmaps", true)
	Secrets         = resource("v1", "Secret", "secrets", true)
	Webhooks        = resource("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", false)
	Claims          = resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims", true)
	CoreEvents      = resource("v1", "Event", "events", true)
	EndpointSlices  = resource("discovery.k8s.io/v1", "EndpointSlice", "endpointslices", true)
	Deployments     = resource("apps/v1", "Deployment", "deployments", true)
	ReplicaSets     = resource("apps/v1", "ReplicaSet", "replicasets", true)
	StatefulSets    = resource("apps/v1", "StatefulSet", "statefulsets", true)
	DaemonSets      = resource("apps/v1", "DaemonSet", "daemonsets", true)
	Autoscalers     = resource("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", true)
	Budgets         = resource("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", true)
	Events          = resource("events.k8s.io/v1", "Event", "events", true)
	AccessReviews   = resource("authorization.k8s.io/v1", "SelfSubjectAccessReview", "selfsubjectaccessreviews", false)
	SelfReviews     = resource("authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews", false)
	Definitions     = resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", false)
	Rollouts        = resource("argoproj.io/v1alpha1", "Rollout", "rollouts", true)
	Policies        = resource(v1alpha1.GroupVersion.String(), "HealingPolicy", "healingpolicies", true)
	ClusterPolicies = resource(v1alpha1.GroupVersion.String(), "ClusterHealingPolicy", "clusterhealingpolicies", false)
	Pauses          = resource(v1alpha1.GroupVersion.String(), "Pause", "pauses", false)
	GroupRecords    = resource(v1alpha1.GroupVersion.String(), "GroupHealth", "grouphealths", false)
	NodeRecords     = resource(v1alpha1.GroupVersion.String(), "NodeHealth", "nodehealths", false)
	Records         = resource(v1alpha1.GroupVersion.String(), "WorkloadHealth", "workloadhealths", true)
)

// ClusterScoped is true of those of the resources above that have no namespace.
func ClusterScoped(plural string) bool {
	return slices.ContainsFunc(resources, func(r Resource) bool { return r.Plural == plural && !r.Namespaced })
}

func newMapper() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, r := range resources {
		scope := meta.RESTScopeRoot
		if r.Namespaced {
			scope = meta.RESTScopeNamespace
		}
		plural := r.GroupVersion().WithResource(r.Plural)
		mapper.AddSpecific(r.GroupVersionKind, plural, plural, scope)
	}
	return mapper
}
