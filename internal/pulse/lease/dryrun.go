package lease

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	leasev1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
)

// DryRun takes a write through admission as far as etcd, and changes nothing. Any replica may make it, and
// no renewal can conflict with it: etcd has answered by the time that the Lease is found to exist.
// A write that is refused on the way says nothing of etcd, so a read decides.
func (a *Authority) DryRun(ctx context.Context) error {
	leases, read := a.leases.Leases(v1alpha1.SystemNamespace), make(chan error, 1)
	// One after the other, two calls that are each in time could miss the deadline.
	go func() {
		_, err := leases.Get(ctx, name, metav1.GetOptions{})
		read <- err
	}()
	lease := &leasev1.Lease{ObjectMeta: metav1.ObjectMeta{Name: name}}
	switch _, err := leases.Create(ctx, lease, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); {
	case err == nil, apierrors.IsAlreadyExists(err):
		return nil
	case !refused(err):
		return fmt.Errorf("create the Lease as a dry run: %w", err)
	}
	if err := <-read; err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("read the Lease, since its dry run is refused: %w", err)
	}
	return nil
}

// refused is true of what admission or a quota says. A webhook that denies or is down may show as a 5xx.
func refused(err error) bool {
	failure, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return false
	}
	switch status := failure.Status(); {
	case status.Code == http.StatusUnauthorized, status.Code == http.StatusTooManyRequests:
		return false
	case status.Code >= http.StatusInternalServerError:
		return strings.Contains(status.Message, "admission webhook") || strings.Contains(status.Message, "failed calling webhook")
	default:
		return status.Code >= http.StatusBadRequest
	}
}
