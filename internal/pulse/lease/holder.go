package lease

import (
	"context"
	"fmt"
	"time"

	leasev1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
)

// addressAnnotation, on the Lease, says where its holder serves what it has measured.
const addressAnnotation = "suture.dev/signals-address"

// Holder is the replica that the Lease names, if any.
type Holder struct {
	Identity string
	// Address may be an earlier holder's, or anyone's who can write the Lease.
	Address string
	Expired bool
}

// Leader names the replica that leads now. It gives "" if none does.
func (h Holder) Leader() string {
	if h.Expired {
		return ""
	}
	return h.Identity
}

// Read reads the Lease.
func Read(ctx context.Context, cluster client.Reader) (Holder, error) {
	var l leasev1.Lease
	switch err := cluster.Get(ctx, client.ObjectKey{Namespace: v1alpha1.SystemNamespace, Name: name}, &l); {
	case err != nil && !apierrors.IsNotFound(err):
		return Holder{}, fmt.Errorf("read the Lease: %w", err)
	case l.Spec.HolderIdentity == nil || l.Spec.RenewTime == nil:
		return Holder{}, nil
	}
	return Holder{Identity: *l.Spec.HolderIdentity, Address: l.Annotations[addressAnnotation], Expired: time.Since(l.Spec.RenewTime.Time) > duration}, nil
}

// addressed puts the replica's address into the writes that the election makes anyway.
type addressed struct {
	coordinationv1.LeaseInterface
	address string
}

func (a addressed) Leases(string) coordinationv1.LeaseInterface { return a }

func (a addressed) Create(ctx context.Context, l *leasev1.Lease, options metav1.CreateOptions) (*leasev1.Lease, error) {
	metav1.SetMetaDataAnnotation(&l.ObjectMeta, addressAnnotation, a.address)
	return a.LeaseInterface.Create(ctx, l, options)
}

func (a addressed) Update(ctx context.Context, l *leasev1.Lease, options metav1.UpdateOptions) (*leasev1.Lease, error) {
	metav1.SetMetaDataAnnotation(&l.ObjectMeta, addressAnnotation, a.address)
	return a.LeaseInterface.Update(ctx, l, options)
}
