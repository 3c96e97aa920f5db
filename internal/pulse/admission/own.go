package admission

import (
	"context"
	"errors"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

// windowOnItsWay is how long a replica waits for a window that the leader has already acted on.
const windowOnItsWay = 500 * time.Millisecond

// judgeOwn is the rule for Suture's own accounts.
func (r *Reviewer) judgeOwn(ctx context.Context, q *request) ruling {
	permit, pass, err := permitFor(q)
	permit.DryRun = q.DryRun != nil && *q.DryRun
	switch {
	case err != nil:
		return because(Malformed, "the request is malformed: %v", err)
	case permit.Op == model.Evict:
		return r.judgePass(ctx, permit, pass)
	default:
		return r.judgeByBoard(ctx, permit)
	}
}

// judgePass needs nothing from the ring, so a replica that lags judges as well as the leader.
func (r *Reviewer) judgePass(ctx context.Context, permit window.Permit, pass string) ruling {
	switch {
	case pass == "":
		return because(NoWindow, "no window permits it: the eviction lacks the annotation %s", v1alpha1.WindowAnnotation)
	case len(pass) > window.MaxPassBytes:
		return unverified(window.ErrTooLarge)
	case permit.UID == "":
		return because(Malformed, "the request is malformed: the eviction has no precondition on the pod's UID")
	}
	if _, err := (window.Key{}).Verify(pass); errors.Is(err, window.ErrMalformed) { // no key could make it good, so the API server is spared a read
		return unverified(err)
	}
	key, err := r.Fence.Read(ctx)
	if err != nil {
		return fenceUnread(err)
	}
	w, err := key.Verify(pass)
	if err != nil {
		return unverified(err)
	}
	return r.judgeIn(w, permit)
}

// judgeIn comes after the fence is read, which can take long enough for a window to close.
func (r *Reviewer) judgeIn(w window.Window, permit window.Permit) ruling {
	switch {
	case !r.Board.IsOpen(w):
		return because(Expired, "window %s expired at %s", w.ID(), w.Expires.UTC().Format(time.RFC3339)).by(w)
	case !w.Lists(permit):
		return because(NotListed, "window %s does not list leave to %s", w.ID(), describe(permit)).by(w)
	default:
		return because(Permitted, "window %s gives leave to %s", w.ID(), describe(permit)).by(w)
	}
}

// judgeByBoard is for the calls that have no place for a pass.
func (r *Reviewer) judgeByBoard(ctx context.Context, permit window.Permit) ruling {
	patience := time.After(windowOnItsWay)
	for {
		open, next := r.Board.Open()
		ruling := r.judgeAmong(ctx, open, permit)
		if !ruling.unseen {
			return ruling
		}
		select {
		case <-next:
		case <-patience:
			return ruling
		case <-ctx.Done():
			return ruling
		}
	}
}

func (r *Reviewer) judgeAmong(ctx context.Context, open []window.Posted, permit window.Permit) ruling {
	listing := slices.DeleteFunc(open, func(p window.Posted) bool { return !p.Lists(permit) })
	if len(listing) == 0 {
		return because(NoWindow, "no window that is open at this replica gives leave to %s", describe(permit)).forNow()
	}
	key, err := r.Fence.Read(ctx)
	if err != nil {
		return fenceUnread(err)
	}
	w, found := latest(listing, key)
	if !found {
		return because(OtherLeader, "%v: it has fence %s, and the fence is %s", window.ErrOtherLeader, listing[0].Fence, key.Fence).forNow()
	}
	return r.judgeIn(w, permit)
}

// latest gives the last that the key's owner granted. Windows may have arrived in another order.
func latest(open []window.Posted, key window.Key) (w window.Window, found bool) {
	for _, p := range open {
		if key.Public != nil && p.Fence == key.Fence && (!found || p.Serial > w.Serial) {
			w, found = p.Window, true
		}
	}
	return w, found
}

func unverified(err error) ruling {
	switch {
	case errors.Is(err, window.ErrTooLarge):
		return because(TooLarge, "%v", err)
	case errors.Is(err, window.ErrOtherLeader):
		return because(OtherLeader, "%v", err)
	case errors.Is(err, window.ErrForged):
		return because(Forged, "a forged pass: %v", err)
	default:
		return because(Malformed, "%v", err)
	}
}

func fenceUnread(err error) ruling {
	return because(FailedClosed, "no window can be checked: %v", err).forNow()
}
