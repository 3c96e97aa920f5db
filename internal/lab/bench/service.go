package bench

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/image"
	"suture.dev/suture/internal/lab/simnode"
)

// service is one of a fleet's, counted from 0: a Deployment of pods that have a proxy beside them, and a Service.
// Its env names the two before it in its namespace, so that Suture has a graph to keep.
type service struct {
	number int
	of     results.Size
}

func (s service) namespace() string { return fmt.Sprintf("team-%03d", s.number/servicesInATeam) }

func (s service) name() string { return fmt.Sprintf("service-%05d", s.number) }

func (s service) labels() labels.Set { return labels.Set{app.Label: s.name()} }

func (s service) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.namespace(), Name: s.name(), Labels: s.labels()}
}

func (s service) create(ctx context.Context, c client.Client) error {
	deployment := s.deployment()
	if err := c.Create(ctx, deployment); err != nil {
		return fmt.Errorf("creating %s: %w", s.name(), err)
	}
	set := s.replicaSet(deployment)
	if err := c.Create(ctx, set); err != nil {
		return fmt.Errorf("creating the ReplicaSet of %s: %w", s.name(), err)
	}
	for i := range int(*set.Spec.Replicas) {
		if err := c.Create(ctx, s.pod(set, i)); err != nil {
			return fmt.Errorf("creating a pod of %s: %w", s.name(), err)
		}
	}
	// It is headless, as the lab has addresses for only 254.
	return c.Create(ctx, &corev1.Service{ObjectMeta: s.meta(), Spec: corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone, Selector: s.labels(), Ports: []corev1.ServicePort{{Name: "http", Port: image.Port}},
	}})
}

func (s service) deployment() *appsv1.Deployment {
	application, proxy := app.Container(app.ContainerName, image.Serve), app.Container("proxy")
	application.Ports, application.ReadinessProbe = []corev1.ContainerPort{{Name: "http", ContainerPort: image.Port}}, app.Probe()
	application.Env = []corev1.EnvVar{{Name: "LOG_LEVEL", Value: "info"}}
	for back := 1; back <= min(2, s.number%servicesInATeam); back++ {
		url := fmt.Sprintf("http://%s:%d/v1", service{number: s.number - back}.name(), image.Port)
		application.Env = append(application.Env, corev1.EnvVar{Name: fmt.Sprintf("BACKEND_%d_URL", back), Value: url})
	}
	application.Resources = corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m"), corev1.ResourceMemory: resource.MustParse("128Mi")},
		Limits:   corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m"), corev1.ResourceMemory: resource.MustParse("256Mi")},
	}
	proxy.Resources = application.Resources
	d := &appsv1.Deployment{ObjectMeta: s.meta(), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(s.of.Pods / s.of.Services)), Selector: metav1.SetAsLabelSelector(s.labels()),
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: s.labels(), Annotations: map[string]string{simnode.Quiet: "true"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{application, proxy}},
		},
	}}
	d.Annotations = map[string]string{"deployment.kubernetes.io/revision": "1"}
	return d
}

// replicaSet is as the Deployment's controller would make it, so that it finds nothing to change.
func (s service) replicaSet(d *appsv1.Deployment) *appsv1.ReplicaSet {
	hash := fmt.Sprintf("7c9d8%05d", s.number)
	template, count := d.Spec.Template, *d.Spec.Replicas
	template.Labels = labels.Merge(template.Labels, labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: hash})
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: d.Namespace, Name: d.Name + "-" + hash, Labels: template.Labels,
			Annotations: labels.Merge(d.Annotations, labels.Set{
				"deployment.kubernetes.io/desired-replicas": fmt.Sprint(count),
				"deployment.kubernetes.io/max-replicas":     fmt.Sprint(count + (count+3)/4),
			}),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(d, appsv1.SchemeGroupVersion.WithKind("Deployment"))},
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: &count, Selector: metav1.SetAsLabelSelector(template.Labels), Template: template},
	}
}

// pod is bound to the next node in turn.
func (s service) pod(set *appsv1.ReplicaSet, index int) *corev1.Pod {
	template := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.GenerateName = set.Namespace, set.Name+"-"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
	pod.Spec.NodeName = cluster.NodeName((s.number*int(*set.Spec.Replicas)+index)%s.of.Nodes + 1)
	return pod
}
