package ring

import (
	"context"
	"errors"
	"fmt"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/lease"
)

// tenure is a part of a reign in which the leader may act. Each renewal gives a new value with the same context.
type tenure struct {
	ctx context.Context
	end context.CancelFunc
	// lapse ends it unless it is renewed.
	lapse *time.Timer
	// renewed is from before the call that renewed the Lease.
	renewed time.Time
}

var (
	errUsurped = errors.New("the Lease has passed to a later leader, or to another ring")
	errCutOff  = errors.New("the API server does not answer this replica")
)

// keepTenure renews the Lease and the fence until the reign ends.
func (r *reign) keepTenure() {
	failures := complaints{log: r.Log, message: "the leader cannot renew its Lease and fence, and will try again"}
	for good, wait := time.Now(), time.Duration(0); ctxwait.For(r.ctx, wait) == nil; {
		renewed, err := r.renew()
		switch wait = retryEvery; {
		case r.ctx.Err() != nil:
			return
		case err == nil:
			good, wait = renewed, renewEvery-time.Since(renewed)
			r.extend(renewed)
		case errors.Is(err, errUsurped):
			r.suspend()
		case errors.Is(err, fence.ErrSuperseded):
			r.suspend()
			r.dissolve(err)
		case time.Since(good) >= callTimeout:
			failures.note(err)
			if errors.Is(err, errCutOff) || time.Since(good) >= refusedFor {
				r.handOver(r.ctx, "it cannot renew the Lease")
			}
		}
	}
}

// renew writes the Lease before the fence, so that a ring that has been replaced raises nothing. It gives a time from
// before that write. Each step has a deadline of its own, so that a slow API server does not leave the ring without a tenure.
func (r *reign) renew() (renewed time.Time, err error) {
	var holder lease.Holder
	if err := r.call(func(ctx context.Context) (err error) { holder, err = lease.Read(ctx, r.Lease.Client); return err }); err != nil {
		return renewed, fmt.Errorf("%w: %w", errCutOff, err)
	}
	if holder.Identity != "" && (holder.Roll.Ring != r.ring || holder.Roll.Term > r.signer.Fence.Term) {
		return renewed, errUsurped
	}
	renewed = time.Now()
	if err := r.call(func(ctx context.Context) error { return r.Lease.Take(ctx, holder, r.roll()) }); err != nil {
		return renewed, err
	}
	return renewed, r.call(func(ctx context.Context) error { return r.Fence.Raise(ctx, r.signer.Key) })
}

func (r *reign) call(step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(r.ctx, callTimeout)
	defer cancel()
	return step(ctx)
}

func (r *reign) roll() model.Roll {
	return model.Roll{
		Ring: r.ring, Term: r.signer.Fence.Term, Leader: r.line.Address.String(),
		Members: r.roster.members(r.Lease.Replica), Window: r.ledger.latest(), Admission: r.Guarded(),
	}
}

// extend begins a tenure, or prolongs the one that there is.
func (r *reign) extend(renewed time.Time) {
	left := actFor - time.Since(renewed)
	if t := r.tenure.Load(); t != nil && t.ctx.Err() == nil && t.lapse.Reset(left) {
		r.tenure.Store(&tenure{ctx: t.ctx, end: t.end, lapse: t.lapse, renewed: renewed})
		return
	}
	ctx, end := context.WithCancel(r.ctx)
	r.tenure.Store(&tenure{ctx: ctx, end: end, lapse: time.AfterFunc(left, end), renewed: renewed})
	go func() {
		select {
		case r.tenures <- ctx:
		case <-ctx.Done():
		}
	}()
}

func (r *reign) suspend() {
	if t := r.tenure.Load(); t != nil {
		t.end()
	}
}

func (r *reign) acting() bool {
	t := r.tenure.Load()
	return t != nil && t.ctx.Err() == nil
}

// dissolve is for a ring that holds the Lease beneath a fence that it cannot pass. It makes way for one with a higher epoch.
func (r *reign) dissolve(why error) {
	ctx, cancel := context.WithTimeout(r.ctx, callTimeout)
	defer cancel()
	if held, _ := r.Lease.Resign(ctx); held { // if that fails, so does the next renewal
		r.silence(why)
	}
}
