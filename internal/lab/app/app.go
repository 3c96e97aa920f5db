// Package app builds workloads for a lab cluster, and gives them faults. The same calls have the
// same effects on simulated and on real nodes.
package app

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/fault"
	"suture.dev/suture/internal/lab/image"
)

const (
	// Label is the label whose value, on a workload and its pods, is the workload's name.
	Label = "app"
	// ContainerName names the container that runs the application.
	ContainerName = "app"

	portName = "http"
)

// Cluster is where workloads run. A lab cluster of either kind is one.
type Cluster interface {
	Client() client.Client
	// Dir is a directory that every node can read and write.
	Dir() string
	EnsureNamespace(ctx context.Context, name string) error
	// Within calls a function in the network from which the cluster is watched.
	Within(func() error) error
}

// Workload is a set of pods that share their faults.
type Workload struct {
	Namespace, Name string

	cluster Cluster
	faults  fault.Dir
}

// Of is a workload with the object that makes its pods. Adjust Object, then call Create.
type Of[T client.Object] struct {
	*Workload
	Object T
}

// New returns a workload with no object, for a caller that wraps Template in one of its own.
func New(cluster Cluster, namespace, name string) *Workload {
	return &Workload{Namespace: namespace, Name: name, cluster: cluster, faults: fault.Of(cluster.Dir(), namespace, name)}
}

// Deployment builds a Deployment of the application.
func Deployment(cluster Cluster, namespace, name string, replicas int32) Of[*appsv1.Deployment] {
	w := New(cluster, namespace, name)
	return Of[*appsv1.Deployment]{w, &appsv1.Deployment{
		ObjectMeta: w.meta(),
		Spec:       appsv1.DeploymentSpec{Replicas: &replicas, Selector: w.Selector(), Template: w.Template()},
	}}
}

// StatefulSet builds a StatefulSet of the application.
func StatefulSet(cluster Cluster, namespace, name string, replicas int32) Of[*appsv1.StatefulSet] {
	w := New(cluster, namespace, name)
	return Of[*appsv1.StatefulSet]{w, &appsv1.StatefulSet{
		ObjectMeta: w.meta(),
		Spec:       appsv1.StatefulSetSpec{Replicas: &replicas, ServiceName: name, Selector: w.Selector(), Template: w.Template()},
	}}
}

// Pod builds a bare pod of the application.
func Pod(cluster Cluster, namespace, name string) Of[*corev1.Pod] {
	w := New(cluster, namespace, name)
	return Of[*corev1.Pod]{w, &corev1.Pod{ObjectMeta: w.meta(), Spec: w.Template().Spec}}
}

// Create creates the object, and its namespace if need be.
func (w Of[T]) Create(ctx context.Context) error {
	if err := w.cluster.EnsureNamespace(ctx, w.Namespace); err != nil {
		return err
	}
	if err := w.cluster.Client().Create(ctx, w.Object); err != nil {
		return fmt.Errorf("creating %s: %w", w, err)
	}
	return nil
}

// Scale sets the number of replicas of a Deployment or a StatefulSet that has been created.
func (w Of[T]) Scale(ctx context.Context, replicas int32) error {
	if _, bare := client.Object(w.Object).(*corev1.Pod); bare {
		return fmt.Errorf("scaling %s: a bare pod has no replicas", w)
	}
	patch := fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas)
	if err := w.cluster.Client().Patch(ctx, w.Object, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return fmt.Errorf("scaling %s: %w", w, err)
	}
	return nil
}

// String returns the workload's namespace and name.
func (w *Workload) String() string { return w.Namespace + "/" + w.Name }

// Selector selects the workload's pods.
func (w *Workload) Selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: w.labels()}
}

// Template returns a pod that runs the application: probed for readiness every second, with no
// liveness probe, and quick to stop.
func (w *Workload) Template() corev1.PodTemplateSpec {
	application := Container(ContainerName, Good.Command()...)
	application.Ports = []corev1.ContainerPort{{Name: portName, ContainerPort: image.Port}}
	application.ReadinessProbe = Probe()
	spec := corev1.PodSpec{TerminationGracePeriodSeconds: new(int64(1)), AutomountServiceAccountToken: new(false)}
	w.attach(&spec, application, "faults")
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: w.labels()}, Spec: spec}
}

// Container returns a container of the lab's image, such as an init container or a sidecar.
// With no command it sleeps for ever.
func Container(name string, command ...string) corev1.Container {
	return corev1.Container{Name: name, Image: image.Name, Command: command}
}

// Probe returns a probe that asks the application every second whether it is well.
func Probe() *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:     corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: image.ReadyPath, Port: intstr.FromInt32(image.Port)}},
		PeriodSeconds:    1,
		FailureThreshold: 1,
		TimeoutSeconds:   30, // a busy machine is not a fault
	}
}

func (w *Workload) labels() map[string]string { return map[string]string{Label: w.Name} }

func (w *Workload) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name, Labels: w.labels()}
}
