package lease

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// DryRun takes a write through admission as far as etcd, and changes nothing. Any replica may make it, and
// no renewal can conflict with it: etcd has answered by the time that the Lease is found to exist.
// A write that is refused on the way says nothing of etcd, so a read decides.
func (l Lease) DryRun(ctx context.Context) error {
	read := make(chan error, 1)
	// One after the other, two calls that are each in time could miss the deadline.
	go func() {
		_, err := Read(ctx, l.Client)
		read <- err
	}()
	switch err := l.Client.Create(ctx, blank(), client.DryRunAll); {
	case err == nil, apierrors.IsAlreadyExists(err):
		return nil
	case !refused(err):
		return fmt.Errorf("create the Lease as a dry run: %w", err)
	}
	if err := <-read; err != nil {
		return fmt.Errorf("%w; its dry run is refused too", err)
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
