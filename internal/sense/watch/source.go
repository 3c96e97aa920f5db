// Package watch feeds the topology graph from the API server: once, for the CLI, or for as long as the operator runs.
package watch

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// need says what is lost with a source that cannot be read.
type need int

const (
	essential need = iota // no diagnosis can be made
	helpful               // a diagnosis can be made, and no repair
	addOn                 // Suture does without it quietly, as most clusters lack it or little rests on it
)

// source is one resource, and the events that its objects make.
type source struct {
	kube.Resource
	need   need
	object client.Object
	list   client.ObjectList
	// home is the one namespace that it is read in, if it has one.
	home string
	// alsoIn is a namespace that it is read in, listed or not.
	alsoIn string
	// fields is a field selector, for a source that needs only some of the objects.
	fields string
	// events gives what to tell while the object exists, and what to tell once it does not.
	events func(runtime.Object) (seen, gone topology.Event)
}

func newSource[T client.Object](r kube.Resource, n need, object T, list client.ObjectList, events func(T) (seen, gone topology.Event)) source {
	object.GetObjectKind().SetGroupVersionKind(r.GroupVersionKind)
	list.GetObjectKind().SetGroupVersionKind(r.GroupVersion().WithKind(r.Kind + "List"))
	return source{Resource: r, need: n, object: object, list: list, events: func(o runtime.Object) (seen, gone topology.Event) { return events(o.(T)) }}
}

var (
	records      = newSource(kube.Records, helpful, &v1alpha1.WorkloadHealth{}, &v1alpha1.WorkloadHealthList{}, recordEvents)
	nodeRecords  = newSource(kube.NodeRecords, helpful, &v1alpha1.NodeHealth{}, &v1alpha1.NodeHealthList{}, recordEvents)
	groupRecords = newSource(kube.GroupRecords, helpful, &v1alpha1.GroupHealth{}, &v1alpha1.GroupHealthList{}, recordEvents)
)

// services are the sources that say whether a Service is up. One is of no use without the other.
var services = []source{
	newSource(kube.Services, helpful, &corev1.Service{}, &corev1.ServiceList{}, serviceEvents),
	newSource(kube.EndpointSlices, helpful, &discoveryv1.EndpointSlice{}, &discoveryv1.EndpointSliceList{}, sliceEvents),
}

// own are the sources of Suture's own resources.
var own = []source{
	records,
	nodeRecords,
	groupRecords,
	newSource(kube.Policies, helpful, &v1alpha1.HealingPolicy{}, &v1alpha1.HealingPolicyList{}, directiveEvents(translate.Policy)),
	newSource(kube.ClusterPolicies, helpful, &v1alpha1.ClusterHealingPolicy{}, &v1alpha1.ClusterHealingPolicyList{}, directiveEvents(translate.ClusterPolicy)),
	newSource(kube.Pauses, helpful, &v1alpha1.Pause{}, &v1alpha1.PauseList{}, directiveEvents(translate.Pause)),
	runbooks,
	runs,
	destinations,
}

// sources are all but services.
var sources = slices.Concat([]source{
	newSource(kube.Pods, essential, &corev1.Pod{}, &corev1.PodList{}, podEvents),
	newSource(kube.ReplicaSets, essential, &appsv1.ReplicaSet{}, &appsv1.ReplicaSetList{}, replicaSetEvents),
	newSource(kube.Deployments, essential, &appsv1.Deployment{}, &appsv1.DeploymentList{}, workloadEvents(translate.Deployment)),
	newSource(kube.StatefulSets, essential, &appsv1.StatefulSet{}, &appsv1.StatefulSetList{}, workloadEvents(translate.StatefulSet)),
	newSource(kube.DaemonSets, essential, &appsv1.DaemonSet{}, &appsv1.DaemonSetList{}, workloadEvents(translate.DaemonSet)),
	newSource(kube.Rollouts, addOn, &unstructured.Unstructured{}, &unstructured.UnstructuredList{}, workloadEvents(translate.Rollout)),
	newSource(kube.Budgets, helpful, &policyv1.PodDisruptionBudget{}, &policyv1.PodDisruptionBudgetList{}, budgetEvents),
	newSource(kube.Namespaces, helpful, &corev1.Namespace{}, &corev1.NamespaceList{}, namespaceEvents),
	autoscalers,
}, obstacleSources, nodeSources, own)

func podEvents(p *corev1.Pod) (seen, gone topology.Event) {
	gone = topology.PodGone{UID: string(p.UID)}
	if !translate.Live(p) {
		return endedPodEvents(p, gone)
	}
	pod := translate.Pod(p)
	return topology.PodSeen{Pod: pod, Template: translate.PodAsTemplate(p, pod.Owner.Kind)}, gone
}

func replicaSetEvents(rs *appsv1.ReplicaSet) (seen, gone topology.Event) {
	link := translate.ReplicaSet(rs)
	return link, topology.ReplicaSetGone{ReplicaSet: link.ReplicaSet}
}

func workloadEvents[T client.Object](describe func(T) model.Workload) func(T) (seen, gone topology.Event) {
	return func(o T) (seen, gone topology.Event) {
		w := describe(o)
		gone = topology.WorkloadGone{Subject: w.Subject}
		if o.GetDeletionTimestamp() != nil {
			return gone, gone
		}
		return topology.WorkloadSeen{Workload: w, Template: translate.Template(o)}, gone
	}
}

func serviceEvents(s *corev1.Service) (seen, gone topology.Event) {
	service := translate.Service(s)
	return service, topology.ServiceGone{Service: service.Subject}
}

func sliceEvents(s *discoveryv1.EndpointSlice) (seen, gone topology.Event) {
	slice := translate.Slice(s)
	return slice, topology.SliceGone{Service: slice.Service, Name: slice.Name}
}

func budgetEvents(b *policyv1.PodDisruptionBudget) (seen, gone topology.Event) {
	return translate.Budget(b), topology.BudgetGone{Namespace: b.Namespace, Name: b.Name}
}

func namespaceEvents(n *corev1.Namespace) (seen, gone topology.Event) {
	return topology.NamespaceSeen{Name: n.Name, Labels: n.Labels, Terminating: n.DeletionTimestamp != nil}, topology.NamespaceGone{Name: n.Name}
}

func directiveEvents[T client.Object](read func(T) model.Directive) func(T) (seen, gone topology.Event) {
	return func(o T) (seen, gone topology.Event) {
		d := read(o)
		return topology.DirectiveSeen{Directive: d}, topology.DirectiveGone{Subject: d.Subject}
	}
}

func recordEvents[T client.Object](h T) (seen, gone topology.Event) {
	r, genuine := translate.Record(h)
	gone = topology.RecordGone{Subject: r.Subject, UID: r.UID}
	if !genuine {
		return gone, gone
	}
	return topology.RecordSeen{Record: r}, gone
}
