package lease

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	leasev1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const (
	// addressAnnotation says where the holder serves what it has measured.
	addressAnnotation = "suture.dev/signals-address"
	rollAnnotation    = "suture.dev/ring"
	rollVersion       = 1
)

// storedRoll names its writer, since a holder of a release that has no ring leaves the annotation as it finds it.
type storedRoll struct {
	Version int    `json:"v"`
	Replica string `json:"replica"`
	model.Roll
}

// Holder is the replica that the Lease names, if any.
type Holder struct {
	Identity string
	// Address may be an earlier holder's, or anyone's who can write the Lease.
	Address string
	// Expired goes by the reader's clock. It is for people: replicas watch for the Version to stand still.
	Expired bool
	// Roll is zero unless the holder leads a ring.
	Roll model.Roll
	// LastEpoch is that of the latest ring to have had the Lease, whoever has it now.
	LastEpoch uint64

	object *leasev1.Lease
}

// Leader names the replica that leads now. It gives "" if none does.
func (h Holder) Leader() string {
	if h.Expired {
		return ""
	}
	return h.Identity
}

// Version changes with each renewal.
func (h Holder) Version() string { return h.object.ResourceVersion }

// Read reads the Lease. One that is missing has no holder.
func Read(ctx context.Context, cluster client.Reader) (Holder, error) {
	l := blank()
	if err := cluster.Get(ctx, client.ObjectKeyFromObject(l), l); client.IgnoreNotFound(err) != nil {
		return Holder{}, fmt.Errorf("read the Lease: %w", err)
	}
	stored := decodeRoll(l.Annotations[rollAnnotation])
	h := Holder{LastEpoch: stored.Epoch, object: l}
	if l.Spec.RenewTime == nil {
		return h, nil
	}
	h.Identity, h.Address, h.Expired = ptr.Deref(l.Spec.HolderIdentity, ""), l.Annotations[addressAnnotation], time.Since(l.Spec.RenewTime.Time) > Duration
	if h.Identity != "" && h.Identity == stored.Replica {
		h.Roll = stored.Roll
	}
	return h, nil
}

// decodeRoll takes what it cannot read for no ring. The ring then forms anew.
func decodeRoll(text string) storedRoll {
	var stored storedRoll
	if json.Unmarshal([]byte(text), &stored) != nil || stored.Version < rollVersion {
		return storedRoll{}
	}
	return stored
}

func blank() *leasev1.Lease {
	return &leasev1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: name}}
}
