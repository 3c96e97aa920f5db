package simulation

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/obstacle"
	"suture.dev/suture/internal/kube/translate"
)

// app is a workload, and the program that it runs.
type app struct {
	model.Subject
	*clock
	replicas int
	// manifest has what Suture may learn of its needs, and template adjusts each new pod.
	manifest appsv1.Deployment
	template func(*corev1.Pod)
	// prefers are the nodes that its pods go to first.
	prefers []*node
	// rolling makes a release go a few pods at a time, where otherwise it replaces all at once. Recreate is what Suture is told.
	rolling, recreate bool
	// excluded is a mark on the workload itself.
	excluded   bool
	autoscaler *autoscaler
	budget     *disruptionBudget

	// warmUp is how long a container takes to turn Ready, and lifetime, if set, how long it lives.
	warmUp, lifetime time.Duration
	// lateness is how long after its back-off the kubelet restarts a container.
	lateness time.Duration
	needs    []server
	// goesStale makes it run on, unready for good, when a need fails. Otherwise it exits.
	goesStale bool
	// unprobed makes it Ready whenever it runs.
	unprobed bool

	broken map[string]bool // by revision
	// stuck stops the controller from creating pods in silence, and a quota, from the time overQuota, with a condition or an Event.
	stuck     bool
	overQuota time.Time
	// No node has room for a new pod that is tooBig, and none can start a container that lacksSecret.
	tooBig, lacksSecret bool

	// exposed gives it a Service, whose slice this is. That of one that is misrouted selects nothing.
	exposed, misrouted, sentAstray bool
	slice                          discoveryv1.EndpointSlice

	slumber
	rollout
	pods []*pod
	made int
	// sent is its state when the watch last told of it.
	sent appState
}

// appState is all of a workload that changes.
type appState struct {
	replicas, ready, outdated, saved int
	generation                       int64
	rollout                          model.Rollout
	overQuota                        time.Time
	dependsOn, savedState            string
	recreate, excluded               bool
}

func (w *world) deploy(namespace, name string, replicas int) *app {
	a := &app{Subject: model.Subject{Kind: model.KindDeployment, Namespace: namespace, Name: name}, clock: w.clock, replicas: replicas, broken: map[string]bool{}}
	a.generation, a.manifest.Namespace, a.manifest.Spec.Template.Labels = 1, namespace, map[string]string{"app": name}
	a.manifest.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app"}}
	w.apps = append(w.apps, a)
	return a
}

func (w *world) app(subject model.Subject) *app {
	if i := slices.IndexFunc(w.apps, func(a *app) bool { return a.Subject == subject }); i >= 0 {
		return w.apps[i]
	}
	return nil
}

func (a *app) count(is func(*pod) bool) (n int) {
	for _, p := range a.pods {
		if is(p) {
			n++
		}
	}
	return n
}

func (a *app) readyPods() int { return a.count((*pod).available) }

func (a *app) state() appState {
	return appState{
		replicas: a.replicas, ready: a.readyPods(), outdated: a.outdated(), saved: a.saved, generation: a.generation, rollout: a.progress(),
		overQuota: a.overQuota, dependsOn: a.manifest.Annotations[v1alpha1.DependsOnAnnotation], savedState: a.savedState,
		recreate: a.recreate, excluded: a.excluded,
	}
}

// events describe the namespace, the workload and its ReplicaSets.
func (a *app) events() topology.Several {
	w := model.Workload{
		Ref: model.Ref{Subject: a.Subject}, Desired: a.replicas, ReadyPods: a.readyPods(), Outdated: a.outdated(), Rollout: a.progress(),
		Recreate: a.recreate, Asleep: a.saved > 0 && a.replicas == 0, Woke: a.woke,
	}
	if w.EditedAsleep = w.Asleep && a.generation != a.sleptOn; a.excluded {
		w.OptOut = v1alpha1.ExcludeMark + "=true"
	}
	events := topology.Several{topology.NamespaceSeen{Name: a.Namespace, Labels: map[string]string{"name": a.Namespace}}}
	if !a.overQuota.IsZero() && len(a.pods) < a.replicas {
		const refusal = `pods "app" is forbidden: exceeded quota: compute, requested: pods=1, used: pods=9, limited: pods=9`
		if a.Kind == model.KindDeployment {
			w.Obstacle = obstacle.OfCreation(a.Namespace, refusal, a.overQuota)
		} else { // which has no such condition
			events = append(events, obstacle.OfEvent(&corev1.Event{
				ObjectMeta: metav1.ObjectMeta{Namespace: a.Namespace}, InvolvedObject: corev1.ObjectReference{Kind: string(a.Kind), Namespace: a.Namespace, Name: a.Name},
				Type: corev1.EventTypeWarning, Reason: "FailedCreate", Message: refusal, FirstTimestamp: metav1.NewTime(a.overQuota), LastTimestamp: a.stamp(),
			}))
		}
	}
	if a.Kind != model.KindDeployment {
		if a.Kind == model.KindStatefulSet {
			w.Ordinals = &model.Ordinals{}
		}
		return append(events, topology.WorkloadSeen{Workload: w, Template: translate.Template(&a.manifest)})
	}
	w.Number = a.generation
	events = append(events, topology.WorkloadSeen{Workload: w, Template: translate.Template(&a.manifest)})
	for _, set := range a.sets {
		events = append(events, topology.ReplicaSetSeen{ReplicaSet: model.Subject{Kind: model.KindReplicaSet, Namespace: a.Namespace, Name: set.name}, Owner: w.Ref, Number: set.number})
	}
	if a.autoscaler != nil {
		events = append(events, translate.Autoscaler(&a.autoscaler.HorizontalPodAutoscaler))
	}
	if a.sleeps {
		events = append(events, a.sleeperEvent())
	}
	return events
}

func (a *app) revision() string {
	if a.Kind != model.KindDeployment { // which alone has releases here
		return a.Name
	}
	return fmt.Sprintf("%s-r%d", a.Name, a.generation)
}
