// Package lease is where replicas meet. The ring's leader renews one Lease, which says which ring is the cluster's and
// where to join it. It keeps to the rules of client-go's election, so that a replica that knows no ring stands aside.
package lease

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/model"
)

const (
	name = "suture"
	// Duration is how long the Lease must stand still before anyone but its ring may take it.
	Duration = 15 * time.Second
)

// Lease is one replica's way to it. Its client must keep no cache.
type Lease struct {
	Client  client.Client
	Replica string
	// SignalsAddress is where the replica serves what it has measured.
	SignalsAddress string
}

// Take takes or renews the Lease, unless it has changed since it was read.
func (l Lease) Take(ctx context.Context, from Holder, roll model.Roll) error {
	text, err := json.Marshal(storedRoll{Version: rollVersion, Replica: l.Replica, Roll: roll})
	if err != nil {
		return err
	}
	object, now := from.object.DeepCopy(), metav1.NowMicro()
	metav1.SetMetaDataAnnotation(&object.ObjectMeta, rollAnnotation, string(text))
	metav1.SetMetaDataAnnotation(&object.ObjectMeta, addressAnnotation, l.SignalsAddress)
	spec := &object.Spec
	if from.Identity != l.Replica {
		spec.AcquireTime, spec.LeaseTransitions = &now, new(ptr.Deref(spec.LeaseTransitions, -1)+1)
	}
	spec.HolderIdentity, spec.RenewTime, spec.LeaseDurationSeconds = &l.Replica, &now, new(int32(Duration.Seconds()))
	if object.ResourceVersion == "" {
		err = l.Client.Create(ctx, object)
	} else {
		err = l.Client.Update(ctx, object)
	}
	if err != nil {
		return fmt.Errorf("write the Lease: %w", err)
	}
	return nil
}

// Resign frees the Lease, so that a new ring need not wait for it to run out. It is false if this replica did not hold it.
func (l Lease) Resign(ctx context.Context) (held bool, err error) {
	return l.free(ctx, func(h Holder) bool { return h.Identity == l.Replica })
}

// Vacate frees the Lease of a ring that is ending, whichever of its leaders the Lease names.
func (l Lease) Vacate(ctx context.Context, ring model.Ring) error {
	_, err := l.free(ctx, func(h Holder) bool { return h.Identity == l.Replica || h.Roll.Ring == ring })
	return err
}

func (l Lease) free(ctx context.Context, ours func(Holder) bool) (held bool, err error) {
	// The last renewal may land between the read and the write.
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		holder, err := Read(ctx, l.Client)
		if held = ours(holder); err != nil || !held {
			return err
		}
		holder.object.Spec.HolderIdentity = new("")
		return l.Client.Update(ctx, holder.object)
	})
	if err != nil {
		return false, fmt.Errorf("free the Lease: %w", err)
	}
	return held, nil
}
