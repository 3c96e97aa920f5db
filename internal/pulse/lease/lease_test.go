package lease

import (
	"context"
	"errors"
	"testing"

	leasev1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
)

// contested is a Lease whose first update comes just after another write, which leaves it with a holder.
type contested struct {
	coordinationv1.LeaseInterface
	holder, meanwhile string
}

func (c *contested) Leases(string) coordinationv1.LeaseInterface { return c }

func (c *contested) Get(context.Context, string, metav1.GetOptions) (*leasev1.Lease, error) {
	return &leasev1.Lease{Spec: leasev1.LeaseSpec{HolderIdentity: new(c.holder)}}, nil
}

func (c *contested) Update(_ context.Context, l *leasev1.Lease, _ metav1.UpdateOptions) (*leasev1.Lease, error) {
	if c.meanwhile != "" {
		c.holder, c.meanwhile = c.meanwhile, ""
		return nil, apierrors.NewConflict(leasev1.Resource("leases"), name, errors.New("it has changed"))
	}
	c.holder = *l.Spec.HolderIdentity
	return l, nil
}

func TestResigningOutlastsALateRenewalAndSparesASuccessor(t *testing.T) {
	for meanwhile, want := range map[string]string{"me": "", "successor": "successor"} {
		lease := &contested{holder: "me", meanwhile: meanwhile}
		if err := (&Authority{leases: lease, identity: "me"}).Resign(t.Context()); err != nil || lease.holder != want {
			t.Errorf("after a write by %s the holder is %q: %v", meanwhile, lease.holder, err)
		}
	}
}
