package simulation

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

// A replica is repair's Cluster: these are the API server's answers about pods and nodes.

var errChanged = &repair.Refusal{Reason: model.ReasonNotDone, Message: "it changed at the last moment"}

func (r *replica) Paused(context.Context, string) (bool, error) { return r.paused(), r.read() }

func (r *replica) Look(_ context.Context, ref model.Ref) (*model.Pod, string, error) {
	if p := r.pods[ref.UID]; p != nil {
		return translate.Pod(&p.Pod), p.ResourceVersion, r.read()
	}
	return nil, "", repair.ErrGone
}

func (r *replica) Rehearse(_ context.Context, ref model.Ref) error {
	if r.admissionHangs {
		r.linger(r.hangsFor)
		return errNoReply
	}
	if p := r.pods[ref.UID]; p == nil {
		return repair.ErrGone
	}
	return r.read()
}

func (r *replica) Remove(ctx context.Context, a model.Action, leave repair.Leave) error {
	if r.alive() {
		r.checkCallToRemove(a)
	}
	return r.act(ctx, func() error {
		p := r.pods[a.Target.UID]
		switch {
		case p == nil:
			return repair.ErrGone
		case a.Op == model.Delete && p.ResourceVersion != leave.Version:
			return errChanged
		case a.Op == model.Evict && !p.evictable():
			return &repair.Refusal{Reason: model.ReasonBlockedByPDB, Message: "Cannot evict pod as it would violate the pod's disruption budget."}
		}
		if r.checkRemoval(a, p); !a.DryRun {
			r.remove(p)
			r.countRemoval(a, p)
		}
		return nil
	})
}

func (r *replica) Heartbeat(_ context.Context, name string) (time.Time, error) {
	if n := r.node(name); n != nil {
		return n.renewal, r.read()
	}
	return time.Time{}, errNoReply
}

func (r *replica) Taint(ctx context.Context, a model.Action) error {
	if r.alive() {
		r.checkCallToTaint(a)
	}
	var written *node
	err := r.act(ctx, func() error {
		n := r.node(a.Target.Name)
		switch {
		case n == nil || string(n.UID) != a.Target.UID:
			return repair.ErrGone
		case n.tainted() != a.Undo:
			if a.For.Kind == model.KindRack && !a.DryRun {
				r.taintedFor[n] = a.For
			}
		case n.Spec.Unschedulable && !a.Undo:
			return errChanged
		default:
			if r.checkTaint(a, n); a.DryRun {
				return nil
			}
			if n.untaint(); !a.Undo {
				n.Spec.Taints = append(n.Spec.Taints, corev1.Taint{Key: v1alpha1.TaintKey, Effect: corev1.TaintEffectNoSchedule})
			}
			n.ManagedFields = nil
			r.publish(n)
		}
		written = n
		return nil
	})
	if err == nil && written != nil {
		r.hear(topology.NodeWritten{Node: written.seen().Node})
	}
	return err
}
