package repair

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/kube/obstacle"
	"suture.dev/suture/internal/pulse/window"
)

// Unchecked is a Refusal for want of Suture's own webhook: it could not be called, or had not seen the window.
// That is to be expected for a moment after the leader has changed or a replica has died.
type Unchecked struct{ Refusal }

func (u *Unchecked) Unwrap() error { return &u.Refusal }

// unchecked gives nil for any other answer. The advice comes first, as a long message loses its end.
func unchecked(err error) *Unchecked {
	var advice string
	switch {
	case apierrors.HasStatusCause(err, window.CauseUnseen):
		advice = "the replica that checks Suture's calls could not confirm the window; see that the replicas reach each other and the API server (suture status)"
	case strings.Contains(err.Error(), fmt.Sprintf("failed calling webhook %q", window.Webhook)):
		advice = "the API server cannot call Suture's own webhook; let it reach the address in ValidatingWebhookConfiguration suture, or delete that to repair without the check"
	default:
		return nil
	}
	return &Unchecked{Refusal{model.ReasonRefused, obstacle.Quote(advice, err.Error())}}
}

const (
	firstPause = 50 * time.Millisecond
	// lastTry is how much of a window must be left for another try: more than the API server waits for the webhook,
	// so that the answer is a plain one.
	lastTry = policy.WindowLength / 2
)

// insist repeats a try, with the checks that come before its call, for as long as it goes Unchecked and the window has room.
func (s *surgery) insist(ctx context.Context, try func() (called bool, err error)) (called bool, err error) {
	for pause := firstPause; ; pause *= 2 {
		called, err = try()
		if _, again := errors.AsType[*Unchecked](err); !again || time.Until(s.window.Expires)-pause < lastTry {
			return called, err
		}
		if ctxwait.For(ctx, pause) != nil {
			return called, err
		}
	}
}
