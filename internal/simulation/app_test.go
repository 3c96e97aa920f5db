package simulation

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// app is a workload and its controllers. A release replaces all its pods at once.
type app struct {
	model.Subject
	replicas int
	// template adjusts each new pod.
	template func(*corev1.Pod)
	// warmUp is how long a container takes to turn Ready, and lifetime, if set, how long it lives.
	warmUp, lifetime time.Duration
	broken           map[string]bool // by revision
	// prefers are the nodes that its pods go to first.
	prefers []*node
	// recreate is the strategy that Suture is told of.
	recreate bool
	// stuck stops the controller from creating pods.
	stuck      bool
	autoscaler *autoscaler
	// saved is the count that it wakes to while it is asleep, and woke the time that its managedFields give.
	saved int
	woke  time.Time
	// sleptOn is the generation that it last went to sleep with.
	sleptOn int64

	// manifest has what Suture may learn of its needs.
	manifest appsv1.Deployment
	needs    []server
	// goesStale makes it run on, unready for good, when a need fails. Otherwise it exits.
	goesStale bool
	// unprobed makes it Ready whenever it runs.
	unprobed bool
	// lateness is how long after its back-off the kubelet restarts a container.
	lateness time.Duration
	// exposed gives it a Service, whose slice this is.
	exposed bool
	slice   discoveryv1.EndpointSlice

	generation int64
	rolledOut  bool
	pods       []*pod
	// sent is its state when the watch last told of it.
	sent string
	made int
}

func (a *app) revision() string {
	if a.Kind != model.KindDeployment { // which alone has releases here
		return a.Name
	}
	return fmt.Sprintf("%s-r%d", a.Name, a.generation)
}

func (a *app) readyPods() int {
	return len(slices.DeleteFunc(slices.Clone(a.pods), func(p *pod) bool { return !p.ready() }))
}

func (a *app) newPod() *pod {
	a.made++
	name := fmt.Sprintf("%s-%d", a.Name, a.made)
	p := &pod{app: a, changed: true, retryAt: time.Now().Add(time.Second), Pod: corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: a.Namespace, Name: name, UID: types.UID(a.Namespace + "/" + name), CreationTimestamp: metav1.Now(),
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: a.revision(), Controller: new(true)}},
		},
		Spec: corev1.PodSpec{NodeName: fmt.Sprint("node-", a.made%3), RestartPolicy: corev1.RestartPolicyAlways, Containers: []corev1.Container{{Name: "app", Image: "app"}}},
		Status: corev1.PodStatus{
			Phase: corev1.PodPending, StartTime: new(metav1.Now()),
			Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}},
			ContainerStatuses: []corev1.ContainerStatus{{Name: "app"}},
		},
	}}
	if a.Kind != model.KindDeployment {
		p.OwnerReferences[0].Kind, p.OwnerReferences[0].Name = string(a.Kind), a.Name
	}
	if !a.unprobed {
		p.Spec.Containers[0].ReadinessProbe = &corev1.Probe{}
	}
	if a.template != nil {
		a.template(&p.Pod)
	}
	return p
}

// events describes the namespace, the Deployment and its latest ReplicaSet.
func (a *app) events() []topology.Event {
	w := model.Workload{Ref: model.Ref{Subject: a.Subject}, Desired: a.replicas, ReadyPods: a.readyPods(), Number: a.generation, Rollout: model.RolloutProgressing, Recreate: a.recreate}
	if w.Asleep, w.Woke = a.saved > 0, a.woke; a.rolledOut {
		w.Rollout = model.RolloutComplete
	}
	w.EditedAsleep = w.Asleep && a.generation != a.sleptOn
	rs := model.Subject{Kind: model.KindReplicaSet, Namespace: a.Namespace, Name: a.revision()}
	namespace := topology.NamespaceSeen{Name: a.Namespace, Labels: map[string]string{"name": a.Namespace}}
	if a.Kind != model.KindDeployment {
		if w.Number = 0; a.Kind == model.KindStatefulSet {
			w.Ordinals = &model.Ordinals{}
		}
		return []topology.Event{namespace, topology.WorkloadSeen{Workload: w}}
	}
	events := []topology.Event{namespace, topology.WorkloadSeen{Workload: w, Template: translate.Template(&a.manifest)}, topology.ReplicaSetSeen{ReplicaSet: rs, Owner: w.Ref, Number: a.generation}}
	if a.autoscaler != nil {
		events = append(events, translate.Autoscaler(&a.autoscaler.HorizontalPodAutoscaler))
	}
	return events
}
