package app

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/fault"
	"suture.dev/suture/internal/lab/image"
)

// Wedge makes one pod turn unready while it keeps running. Its replacement is fine.
func (w *Workload) Wedge(pod *corev1.Pod) error { return w.faults.Afflict(pod.UID, fault.Wedge) }

// CrashLoop makes one pod exit now and at every restart. Its replacement is fine.
func (w *Workload) CrashLoop(pod *corev1.Pod) error { return w.faults.Afflict(pod.UID, fault.Crash) }

// Cure undoes Wedge or CrashLoop. A pod in back-off still waits for its restart.
func (w *Workload) Cure(pod *corev1.Pod) error { return w.faults.Cure(pod.UID) }

// DieAfter makes every present and future pod turn Ready and exit after serving for lifetime.
// Those that have served for longer exit now.
func (w *Workload) DieAfter(lifetime time.Duration) error { return w.faults.SetLifetime(lifetime) }

// CrashAll makes every present and future pod exit at once.
func (w *Workload) CrashAll() error { return w.faults.SetLifetime(0) }

// SlowStart makes every container that starts from now on turn Ready only after delay.
func (w *Workload) SlowStart(delay time.Duration) error { return w.faults.SetDelay(delay) }

// Throttle gives the application in a pod that is yet to be created a twentieth of a core, and makes it want a whole one.
// It stays Ready.
func (w *Workload) Throttle(spec *corev1.PodSpec) error {
	spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m")}
	return w.faults.SetBusy()
}

// Mend undoes DieAfter, CrashAll, SlowStart and Throttle's load. Pods in back-off still wait for their restart.
func (w *Workload) Mend() error { return w.faults.Mend() }

// Revision is a version of the application.
type Revision int

const (
	// Good is the revision that every workload is built with.
	Good Revision = iota
	// ExitsAtOnce exits 1 as soon as it starts, and is never Ready.
	ExitsAtOnce
	// MissingCommand names a command that the image does not have.
	MissingCommand
)

// Command returns the container command of the revision.
func (r Revision) Command() []string {
	switch r {
	case ExitsAtOnce:
		return []string{"sh", "-c", "exit 1"}
	case MissingCommand:
		return []string{"no-such-command"}
	default:
		return []string{image.Serve}
	}
}

// Release changes the pod template to a revision; Good rolls back. It is the only fault that
// writes to the API, and a bare pod has no template for it to change.
func (w Of[T]) Release(ctx context.Context, revision Revision) error {
	if _, bare := client.Object(w.Object).(*corev1.Pod); bare {
		return fmt.Errorf("releasing %s: a bare pod cannot change; set its command before Create", w)
	}
	command, err := json.Marshal(revision.Command())
	if err != nil {
		return fmt.Errorf("releasing %s: %w", w, err)
	}
	patch := fmt.Appendf(nil, `{"spec":{"template":{"spec":{"containers":[{"name":%q,"command":%s}]}}}}`, ContainerName, command)
	if err := w.cluster.Client().Patch(ctx, w.Object, client.RawPatch(types.StrategicMergePatchType, patch)); err != nil {
		return fmt.Errorf("releasing %s: %w", w, err)
	}
	return nil
}
