package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/obstacle"
	"suture.dev/suture/internal/kube/translate"
)

// pod is a pod of one container, and the kubelet that runs it.
type pod struct {
	corev1.Pod
	app *app
	set *replicaSet
	// node is nil in a world that has none.
	node *node
	// mountFailures counts the times that its volume has failed.
	mountFailures int32

	wedged, crashing bool
	// serving is true while it does its work, which no status tells.
	serving bool
	// faltered is true once it has exited, or lost its readiness.
	faltered bool
	// started and turned are when its container last started and its readiness last changed, whatever its node's clock says.
	started, turned time.Time
	// retryAt is when the kubelet starts the container, while it does not run.
	retryAt time.Time
	backOff time.Duration
	changed bool
}

// nowhere stands for the node of a pod in a world that has none.
var nowhere = &node{}

func (a *app) newPod(set *replicaSet) *pod {
	a.made++
	name := fmt.Sprintf("%s-%d", a.Name, a.made)
	p := &pod{app: a, set: set, changed: true, retryAt: a.now().Add(time.Second), Pod: corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: a.Namespace, Name: name, UID: types.UID(a.Namespace + "/" + name), CreationTimestamp: a.stamp(), Labels: a.manifest.Spec.Template.Labels,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: set.name, Controller: new(true)}},
		},
		Spec: corev1.PodSpec{NodeName: fmt.Sprint("node-", a.made%3), RestartPolicy: corev1.RestartPolicyAlways, Containers: []corev1.Container{{Name: "app", Image: "app"}}},
		Status: corev1.PodStatus{
			Phase: corev1.PodPending, StartTime: new(a.stamp()),
			Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: a.stamp()}},
			ContainerStatuses: []corev1.ContainerStatus{{Name: "app"}},
		},
	}}
	if a.Kind != model.KindDeployment {
		p.OwnerReferences[0].Kind = string(a.Kind)
	}
	if a.Kind == model.KindStatefulSet {
		p.Name = a.vacantOrdinal()
	}
	if !a.unprobed {
		p.Spec.Containers[0].ReadinessProbe = &corev1.Probe{}
	}
	if a.template != nil {
		a.template(&p.Pod)
	}
	return p
}

func (a *app) vacantOrdinal() string {
	for i := 0; ; i++ {
		if name := fmt.Sprintf("%s-%d", a.Name, i); !slices.ContainsFunc(a.pods, func(p *pod) bool { return p.Name == name }) {
			return name
		}
	}
}

func (p *pod) seen() topology.Event               { return topology.PodSeen{Pod: translate.Pod(&p.Pod)} }
func (p *pod) container() *corev1.ContainerStatus { return &p.Status.ContainerStatuses[0] }
func (p *pod) revision() string                   { return p.set.name }
func (p *pod) host() *node                        { return cmp.Or(p.node, nowhere) }

// ready is its kubelet's last word, and available that of its Ready condition, which the node controller may overrule.
func (p *pod) ready() bool     { return p.container().Ready }
func (p *pod) available() bool { return p.Status.Conditions[0].Status == corev1.ConditionTrue }

func (p *pod) serves() bool { return p.serving && !p.host().unplugged }

// running is true while a kubelet looks after it.
func (p *pod) running() bool { return p.Spec.NodeName != "" && p.host().heard() }

// readyFor is by the model's own account, and owes nothing to Suture's timers.
func (p *pod) readyFor() time.Duration {
	if !p.available() {
		return 0
	}
	return p.app.since(p.turned)
}

// stamp gives the time by its kubelet's clock.
func (p *pod) stamp() metav1.Time { return metav1.NewTime(p.app.now().Add(p.host().skew)) }

// step does what a kubelet would do this second.
func (p *pod) step(now time.Time, lacking bool) {
	a, n := p.app, p.host()
	if p.container().State.Running == nil {
		if !now.Before(p.retryAt) && !p.heldUp() {
			p.start()
		}
		return
	}
	age := now.Sub(p.started)
	warm := age >= a.warmUp
	if p.crashing || n.crashing || a.broken[p.revision()] || (a.lifetime > 0 && age >= a.lifetime) || (warm && lacking && !a.goesStale) {
		p.exit(age)
		return
	}
	p.wedged = p.wedged || (p.serving && lacking)
	p.serving = warm && !p.wedged && !lacking && !n.offline
	p.setReady(p.serving || a.unprobed)
}

// heldUp is true of a new pod that its kubelet cannot start.
func (p *pod) heldUp() bool {
	n, why := p.host(), corev1.ContainerStateWaiting{}
	switch {
	case p.Status.Phase != corev1.PodPending:
		return false
	case n.noPulls:
		why = corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: "dial tcp: i/o timeout"}
	case p.app.lacksSecret:
		why = corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: `secret "settings" not found`}
	default:
		return n.noMounts && len(p.Spec.Volumes) > 0
	}
	if c := p.container(); c.State.Waiting == nil || *c.State.Waiting != why {
		c.State.Waiting, p.changed = &why, true
	}
	return true
}

// warn sends the Event that a kubelet would, now and then, of a volume that does not mount.
func (w *world) warn(p *pod, now time.Time) {
	if !p.host().noMounts || len(p.Spec.Volumes) == 0 || !p.heldUp() || now.Second()%20 != 0 {
		return
	}
	p.mountFailures++
	event := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: p.Namespace, UID: p.UID},
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: p.Namespace, Name: p.Name, UID: p.UID},
		Type:           corev1.EventTypeWarning, Reason: "FailedMount", Count: p.mountFailures, FirstTimestamp: p.CreationTimestamp, LastTimestamp: p.stamp(),
		Message: `MountVolume.MountDevice failed for volume "data" : rpc error: code = DeadlineExceeded desc = context deadline exceeded`,
	}
	w.stream(ofPods, "a warning on "+string(p.UID), func() topology.Event { return obstacle.OfEvent(event) })
}

func (p *pod) start() {
	c := p.container()
	if c.State.Terminated != nil {
		c.RestartCount++
		c.LastTerminationState = c.State
	}
	c.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: p.stamp()}}
	p.Status.Phase, p.started, p.changed = corev1.PodRunning, p.app.now(), true
	p.setReady(p.app.unprobed)
}

// exit leaves the container terminated through its whole back-off, as kubelets from 1.35 may: it never shows CrashLoopBackOff.
func (p *pod) exit(age time.Duration) {
	c := p.container()
	c.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: 1, Reason: "Error", StartedAt: c.State.Running.StartedAt, FinishedAt: p.stamp(),
	}}
	if age > 10*time.Minute {
		p.backOff = 0
	}
	if p.retryAt = p.app.now().Add(p.backOff); p.backOff > 0 {
		p.retryAt = p.retryAt.Add(p.app.lateness)
	}
	p.backOff = min(max(2*p.backOff, 10*time.Second), 5*time.Minute)
	p.setReady(false)
	p.changed, p.faltered, p.serving = true, true, false
}

func (p *pod) setReady(ready bool) {
	if ready == p.ready() && ready == p.available() {
		return
	}
	p.container().Ready, p.faltered = ready, p.faltered || !ready
	p.setAvailable(ready, p.stamp())
}

func (p *pod) setAvailable(available bool, at metav1.Time) {
	p.Status.Conditions[0] = corev1.PodCondition{Type: corev1.PodReady, Status: conditionOf(available), LastTransitionTime: at}
	p.turned, p.changed = p.app.now(), true
}

func conditionOf(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}

// stateful is true of a pod that must not run twice.
func (p *pod) stateful() bool {
	return len(p.Spec.Volumes) > 0 || p.app.recreate || p.app.Kind != model.KindDeployment
}
