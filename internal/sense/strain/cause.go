package strain

import (
	"context"
	"errors"
	"log/slog"
	"strconv"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"

	"suture.dev/suture/internal/core/model"
)

// causes are those of failed dry runs that have been logged in this sickness.
type causes map[string]bool

// tell writes where the client library does, which is the replica's log.
func (c causes) tell(ctx context.Context, err error) {
	if cause := causeOf(err); !c[cause] {
		c[cause] = true
		log := slog.New(logr.ToSlogHandler(klog.FromContext(ctx)))
		log.Warn("a dry run failed, so Suture stays read-only", "error", model.Line(err.Error()))
	}
}

// causeOf leaves out the message, whose ports and counts differ each time.
func causeOf(err error) string {
	if failure, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return strconv.Itoa(int(failure.Status().Code))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return string(late)
	}
	return string(away)
}
