package app

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/lab/fault"
)

const servicePort = 80

// Dependency is something that a workload can need: another workload, or an External.
type Dependency interface {
	directory() fault.Dir
}

// Reaction is what a workload's containers do while a dependency does not serve.
type Reaction = fault.Reaction

const (
	// Exits makes a container exit 1, at its start or later.
	Exits = fault.Exits
	// GoesStale makes a container unready. One that has seen the dependency serve stays so for
	// the rest of its life; one that started during the outage recovers when it ends.
	GoesStale = fault.GoesStale
)

// Needs makes every present and future pod depend on db. Nothing in the API shows it.
func (w *Workload) Needs(db Dependency, how Reaction) error {
	if how != Exits && how != GoesStale {
		return fmt.Errorf("giving %s a dependency: %q is no reaction; use Exits or GoesStale", w, how)
	}
	return w.faults.Require(db.directory(), how)
}

// Serves reports whether one of the workload's containers runs, is past its delay, is not wedged
// and has what it needs. That is not the same as Ready where there is no readiness probe.
func (w *Workload) Serves() bool { return w.faults.Serves() }

// AwaitServing waits until Serves reports want.
func (w *Workload) AwaitServing(ctx context.Context, want bool) error {
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) { return w.Serves() == want, nil })
	if err != nil {
		return fmt.Errorf("waiting for %s to have serving=%t: %w", w, want, err)
	}
	return nil
}

// Service builds a Service of the workload's name that selects its pods.
func (w *Workload) Service() *corev1.Service {
	return &corev1.Service{ObjectMeta: w.meta(), Spec: corev1.ServiceSpec{
		Selector: w.labels(),
		Ports:    []corev1.ServicePort{{Name: portName, Port: servicePort, TargetPort: intstr.FromString(portName)}},
	}}
}

// Expose creates the workload's Service, and its namespace if need be.
func (w *Workload) Expose(ctx context.Context) error {
	if err := w.cluster.EnsureNamespace(ctx, w.Namespace); err != nil {
		return err
	}
	if err := w.cluster.Client().Create(ctx, w.Service()); err != nil {
		return fmt.Errorf("exposing %s: %w", w, err)
	}
	return nil
}

func (w *Workload) directory() fault.Dir { return w.faults }
