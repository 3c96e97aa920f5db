package simnode

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"suture.dev/suture/internal/lab/fault"
)

const (
	// tick is how often a pod that is not at rest takes a step.
	tick = 250 * time.Millisecond
	// mountRetry is how often a failed mount is reported.
	mountRetry = 5 * time.Second
)

// Quiet is the annotation of a pod whose first status is reported only once it is at rest. That spares the control
// plane the steps of its start, where thousands are made. A pod that never comes to rest gets no status.
const Quiet = "lab.test/quiet"

// worker drives one pod's state machine until the pod is gone from the API.
type worker struct {
	node    *Node
	object  atomic.Pointer[corev1.Pod]
	machine *pod
	mounts  *mounts
	woken   chan struct{}
	stop    context.CancelFunc
	// busy says that the application spins.
	busy        atomic.Bool
	mountFailed time.Time
	// outdated is a version of the object over which a write has been refused.
	outdated *corev1.Pod
}

func newWorker(n *Node, object *corev1.Pod, stop context.CancelFunc) *worker {
	w := &worker{node: n, machine: newPod(object, n.address, n.config.Addresses.pod()), woken: make(chan struct{}, 1), stop: stop}
	if n.config.LateRestarts {
		w.machine.restartLate()
	}
	w.object.Store(object)
	w.mounts = mountsOf(object, w.wake)
	return w
}

// learn takes a version of the object, unless it has a later one. A busy API server's watch lags behind its replies.
func (w *worker) learn(object *corev1.Pod) {
	for {
		known := w.object.Load()
		order, err := resourceversion.CompareResourceVersion(object.ResourceVersion, known.ResourceVersion)
		if err == nil && order <= 0 || w.object.CompareAndSwap(known, object) {
			return
		}
	}
}

// wake ends a rest. Whatever changes the pod's object or its faults must call it.
func (w *worker) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

func (w *worker) run(ctx context.Context) {
	// The watch may end a worker while it reads the reply to its deletion, which the client would report on standard error.
	ctx = logr.NewContextWithSlogLogger(ctx, w.node.config.Log)
	// A pod that is deleted by force, or whose node stops, has no time to wind down.
	defer func() { w.note(ctx, "removing the marks of", w.mounts.release()) }()
	for ctx.Err() == nil {
		woken, next := w.woken, time.After(tick)
		if w.node.silent() || w.step(ctx) {
			next = nil
		} else {
			woken = nil
		}
		select {
		case <-ctx.Done():
		case <-woken:
		case <-next:
		}
	}
}

// step moves the pod on, and reports whether time alone will change nothing more.
func (w *worker) step(ctx context.Context) (resting bool) {
	object, now := w.object.Load(), time.Now()
	w.machine.advance(now, object.DeletionTimestamp != nil, w.faults)
	w.reportMount(now, object)
	marking := w.mounts.mark(w.machine.serving())
	w.note(ctx, "marking", marking)
	if object.Annotations[Quiet] != "" && object.Status.StartTime == nil && !w.machine.resting() {
		return false
	}
	wrote, err := w.report(ctx, object)
	w.note(ctx, "reporting on", err)
	return marking == nil && !wrote && w.machine.resting()
}

func (w *worker) faults(container string) fault.Faults {
	faults := w.mounts.faults(container)
	faults.Node = w.node.faultsOf(w.mounts.pod)
	if container == w.machine.main[0].spec.Name {
		w.busy.Store(faults.Busy)
	}
	return faults
}

func (w *worker) reportMount(now time.Time, object *corev1.Pod) {
	if w.machine.unmounted && now.Sub(w.mountFailed) >= mountRetry {
		w.mountFailed = now
		w.node.events.Eventf(object, corev1.EventTypeWarning, "FailedMount",
			"MountVolume.SetUp failed for volume %q : rpc error: code = DeadlineExceeded desc = context deadline exceeded", w.machine.volume)
	}
}

// report writes the pod's status if it has changed, and then completes a deletion. It tells whether it tried either.
func (w *worker) report(ctx context.Context, object *corev1.Pod) (wrote bool, err error) {
	// The watch will bring the next version. To try again before that would only hold it up.
	if object == w.outdated {
		return false, nil
	}
	pods := w.node.client.CoreV1().Pods(object.Namespace)
	if status := w.machine.status(time.Now(), object); !equality.Semantic.DeepEqual(status, object.Status) {
		updated := object.DeepCopy()
		updated.Status = status
		stored, err := pods.UpdateStatus(ctx, updated, metav1.UpdateOptions{})
		if err == nil {
			w.learn(slim(stored))
		} else if apierrors.IsConflict(err) {
			w.outdated = object
		}
		return true, err
	}
	// With no grace left, the pod is waiting for a finalizer and not for us.
	if grace := object.DeletionGracePeriodSeconds; grace == nil || *grace == 0 || !w.machine.stopped() {
		return false, nil
	}
	return true, pods.Delete(ctx, object.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(object.UID)),
	})
}

func (w *worker) name() string {
	object := w.object.Load()
	return object.Namespace + "/" + object.Name
}

func (w *worker) note(ctx context.Context, doing string, err error) {
	w.node.note(ctx, doing+" pod "+w.name(), err)
}
