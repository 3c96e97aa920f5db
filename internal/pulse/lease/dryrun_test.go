package lease

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	leasev1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// sluggish takes a second over each call.
type sluggish struct {
	client.Client
	create, get error
}

func (s sluggish) Create(context.Context, client.Object, ...client.CreateOption) error {
	time.Sleep(time.Second)
	return s.create
}

func (s sluggish) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	time.Sleep(time.Second)
	return s.get
}

func TestAReadDecidesADryRunThatIsRefused(t *testing.T) {
	status := func(code int32, message string) error {
		return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message}}
	}
	quota, broken := status(403, "exceeded quota"), status(500, "etcdserver: request timed out")
	for what, c := range map[string]struct {
		create, get error
		passes      bool
	}{
		"it exists":              {apierrors.NewAlreadyExists(leasev1.Resource("leases"), name), broken, true},
		"a quota":                {quota, nil, true},
		"a quota and no Lease":   {quota, status(404, ""), true},
		"a quota and no etcd":    {quota, broken, false},
		"a webhook that denies":  {status(400, "admission webhook denied the request"), nil, true},
		"a webhook that is down": {status(500, "failed calling webhook"), nil, true},
		"unauthorized":           {status(401, ""), nil, false},
		"throttled":              {status(429, ""), nil, false},
		"failing":                {broken, nil, false},
		"away":                   {io.EOF, nil, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			err := Lease{Client: sluggish{create: c.create, get: c.get}}.DryRun(t.Context())
			if took := time.Since(began); (err == nil) != c.passes || took != time.Second {
				t.Errorf("%s: after %v it gave %v", what, took, err)
			}
		})
	}
}
