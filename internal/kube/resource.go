package kube

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
)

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
	Destinations    = resource(v1alpha1.GroupVersion.String(), "Destination", "destinations", true)
	GroupRecords    = resource(v1alpha1.GroupVersion.String(), "GroupHealth", "grouphealths", false)
	NodeRecords     = resource(v1alpha1.GroupVersion.String(), "NodeHealth", "nodehealths", false)
	Runbooks        = resource(v1alpha1.GroupVersion.String(), "Runbook", "runbooks", true)
	Runs            = resource(v1alpha1.GroupVersion.String(), "RunbookRun", "runbookruns", true)
	CronJobs        = resource("batch/v1", "CronJob", "cronjobs", true)
	SleepInfos      = resource(kubegreen.GroupVersion.String(), "SleepInfo", "sleepinfos", true)
	SleepRecords    = resource(v1alpha1.GroupVersion.String(), "SleepRecord", "sleeprecords", true)
	Records         = resource(v1alpha1.GroupVersion.String(), "WorkloadHealth", "workloadhealths", true)
)

// Those that only an install has, and those by which callers are checked.
var (
	Accounts            = resource("v1", "ServiceAccount", "serviceaccounts", true)
	Roles               = resource("rbac.authorization.k8s.io/v1", "Role", "roles", true)
	RoleBindings        = resource("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings", true)
	ClusterRoles        = resource("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", false)
	ClusterRoleBindings = resource("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings", false)
	Confinements        = resource("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", false)
	ConfinementBindings = resource("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", false)
	NetworkPolicies     = resource("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", true)
	Jobs                = resource("batch/v1", "Job", "jobs", true)
	ServiceMonitors     = resource("monitoring.coreos.com/v1", "ServiceMonitor", "servicemonitors", true)
	PrometheusRules     = resource("monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules", true)
	TokenReviews        = resource("authentication.k8s.io/v1", "TokenReview", "tokenreviews", false)
	SubjectReviews      = resource("authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews", false)
)

// ResourceOf gives the first of the resources above that is of a kind.
func ResourceOf(kind string) Resource {
	return resources[slices.IndexFunc(resources, func(r Resource) bool { return r.Kind == kind })]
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
