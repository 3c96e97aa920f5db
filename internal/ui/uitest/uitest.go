// Package uitest fills a View from Kubernetes' objects, with no cluster, for tests of the page.
package uitest

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube/translate"
)

// Cluster is a View at its cold start, so that what is put in it has been so for some minutes.
type Cluster struct{ *evaluate.View }

// New gives an empty one.
func New() Cluster { return Cluster{evaluate.NewView()} }

// Sync ends the cold start.
func (c Cluster) Sync() *evaluate.View {
	c.Apply(topology.Synced{})
	return c.View
}

func ago(minutes time.Duration) metav1.Time {
	return metav1.NewTime(time.Now().Add(-minutes * time.Minute))
}

func meta(kind, namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(kind + "/" + namespace + "/" + name), CreationTimestamp: ago(600)}
}

// Node adds one that is Ready.
func (c Cluster) Node(name, rack string) {
	n := &corev1.Node{ObjectMeta: meta("node", "", name)}
	n.Labels = map[string]string{"topology.kubernetes.io/rack": rack}
	n.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	c.Apply(topology.NodeSeen{Node: translate.Node(n)})
}

// Pause pauses the whole cluster.
func (c Cluster) Pause(reason string) {
	c.Apply(topology.DirectiveSeen{Directive: translate.Pause(&v1alpha1.Pause{ObjectMeta: meta("pause", "", "cluster"), Spec: v1alpha1.PauseSpec{Reason: reason}})})
}

// App is a Deployment with a Service, and one pod on each of its nodes.
type App struct {
	Namespace, Name string
	Nodes           []string
	// Crashing counts the pods that are in a crash loop, from the first. With a Waiting message, they never start.
	Crashing int
	Waiting  string
	// DependsOn is its annotation, and Env the value of a variable.
	DependsOn, Env string
	// Asleep is for one with no nodes.
	Asleep bool
}

// App adds one, or changes it.
func (c Cluster) App(a App) {
	labels := map[string]string{"app": a.Name}
	d := &appsv1.Deployment{ObjectMeta: meta("deployment", a.Namespace, a.Name)}
	d.Annotations = map[string]string{v1alpha1.DependsOnAnnotation: a.DependsOn, "deployment.kubernetes.io/revision": "1"}
	if a.Asleep {
		d.Annotations[v1alpha1.SavedAnnotation] = `{"v":1}`
	}
	d.Spec.Replicas, d.Spec.Template.Labels = new(int32(len(a.Nodes))), labels
	d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app", Env: []corev1.EnvVar{{Name: "SETTING", Value: a.Env}}}}
	d.Status = appsv1.DeploymentStatus{
		ReadyReplicas: int32(len(a.Nodes) - a.Crashing),
		Conditions:    []appsv1.DeploymentCondition{{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"}},
	}
	c.Apply(topology.WorkloadSeen{Workload: translate.Deployment(d), Template: translate.Template(d)})

	rs := &appsv1.ReplicaSet{ObjectMeta: meta("replicaset", a.Namespace, a.Name+"-5d9c")}
	rs.Annotations, rs.OwnerReferences = d.Annotations, ownedBy(d, "Deployment")
	c.Apply(translate.ReplicaSet(rs))

	slice := &discoveryv1.EndpointSlice{ObjectMeta: meta("slice", a.Namespace, a.Name), Ports: make([]discoveryv1.EndpointPort, 1)}
	slice.Labels, slice.Generation, slice.CreationTimestamp = map[string]string{discoveryv1.LabelServiceName: a.Name}, 2, ago(5)
	for i, node := range a.Nodes {
		p := &corev1.Pod{ObjectMeta: meta("pod", a.Namespace, fmt.Sprintf("%s-%d", rs.Name, i)), Spec: d.Spec.Template.Spec, Status: serving()}
		if p.Labels, p.OwnerReferences, p.Spec.NodeName = labels, ownedBy(rs, "ReplicaSet"), node; i < a.Crashing {
			p.Status = crashing(a.Waiting)
		}
		c.Apply(topology.PodSeen{Pod: translate.Pod(p)})
		slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{
			Addresses: []string{p.Name}, TargetRef: &corev1.ObjectReference{UID: p.UID}, Conditions: discoveryv1.EndpointConditions{Ready: new(i >= a.Crashing)},
		})
	}
	c.Apply(translate.Service(&corev1.Service{ObjectMeta: meta("service", a.Namespace, a.Name), Spec: corev1.ServiceSpec{Selector: labels}}))
	c.Apply(translate.Slice(slice))
}

func ownedBy(owner metav1.Object, kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}
}

func status(ready corev1.ConditionStatus, since metav1.Time, container corev1.ContainerStatus) corev1.PodStatus {
	container.Name, container.Ready = "app", ready == corev1.ConditionTrue
	return corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{container}, Conditions: []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: ago(600)},
		{Type: corev1.PodReady, Status: ready, LastTransitionTime: since},
	}}
}

func serving() corev1.PodStatus {
	return status(corev1.ConditionTrue, ago(599), corev1.ContainerStatus{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: ago(599)}}})
}

func crashing(words string) corev1.PodStatus {
	if words != "" {
		waiting := &corev1.ContainerStateWaiting{Reason: "CreateContainerError", Message: words}
		return status(corev1.ConditionFalse, ago(600), corev1.ContainerStatus{State: corev1.ContainerState{Waiting: waiting}})
	}
	return status(corev1.ConditionFalse, ago(4), corev1.ContainerStatus{
		RestartCount:         4,
		State:                corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
		LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", StartedAt: ago(2), FinishedAt: ago(2)}},
	})
}

// Crowd adds 1,200 workloads of two pods in 24 namespaces, on 120 nodes in 12 racks. The first is platform/postgres,
// which all the rest need. Each is given to adjust, with its number, before it is added.
func (c Cluster) Crowd(adjust func(int, *App)) {
	const workloads, nodes, rackSize, namespaceSize = 1200, 120, 10, 50
	node := func(i int) string { return fmt.Sprintf("node-%d", i%nodes+1) }
	for i := range nodes {
		c.Node(node(i), fmt.Sprintf("rack-%d", i/rackSize+1))
	}
	for i := range workloads {
		a := App{Namespace: fmt.Sprintf("team-%d", i/namespaceSize), Name: fmt.Sprintf("service-%d", i), Nodes: []string{node(i), node(i + nodes/2)}}
		if i < namespaceSize {
			a.Namespace = "platform"
		}
		if a.DependsOn = "postgres.platform"; i == 0 {
			a.Name, a.DependsOn = "postgres", ""
		}
		adjust(i, &a)
		c.App(a)
	}
}
