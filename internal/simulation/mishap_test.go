package simulation

import (
	"context"
	"errors"
	"time"

	"suture.dev/suture/internal/core/model"
)

// mishap is what may go wrong with one write.
type mishap string

const (
	goesWell   mishap = ""
	diesBefore mishap = "Suture dies before a write"
	diesAfter  mishap = "Suture dies after a write"
	// diesMeanwhile has the write land once a successor may have started.
	diesMeanwhile mishap = "Suture dies with a write on its way"
	losesReply    mishap = "the reply to a write is lost"
	losesRequest  mishap = "a write is lost on its way"
	isSlow        mishap = "a write is slow"
	// outlastsWindow is also a process that is frozen just before its call.
	outlastsWindow mishap = "a write is held up for longer than a window"
)

var delays = map[mishap]time.Duration{diesMeanwhile: 6 * time.Second, isSlow: 4 * time.Second, outlastsWindow: 20 * time.Second}

var (
	errDead    = errors.New("this replica is dead")
	errNoReply = errors.New("there was no reply")
)

// write is every write that Suture makes, and so every place at which it can fail. Like the API server, it gives up on a
// request whose deadline has passed.
func (r *replica) write(ctx context.Context, land func() error) error {
	m := goesWell
	if r.alive() && !r.etcdStopped {
		m = r.mishap()
	}
	if m != goesWell {
		r.note("%s", m)
		r.lastHindered = r.now().Add(delays[m])
	}
	if m != goesWell && r.acting {
		r.actsAstray++
	}
	r.acting = false
	if !r.alive() {
		return errDead
	}
	if m == diesBefore || m == diesMeanwhile {
		r.killSuture(r.downtime())
	}
	if delay := delays[m]; delay > 0 {
		r.lastSlowWrite = time.Now().Add(delay)
		r.linger(delay)
	}
	err := errNoReply
	if deadline, set := ctx.Deadline(); r.etcdStopped {
		r.unanswered++
	} else if m != diesBefore && m != losesRequest && (!set || time.Now().Before(deadline)) {
		err, r.lastWrite = land(), r.now()
		if r.recordOf(r.lastWritten).Status.Reason != string(model.ReasonObserveMode) {
			r.lastRealWrite = r.now()
		}
	}
	if m == diesAfter && r.alive() {
		r.killSuture(r.downtime())
	}
	switch {
	case !r.alive():
		return errDead
	case m == losesReply:
		return errNoReply
	default:
		return err
	}
}

// act is a write that changes a user's object.
func (r *replica) act(ctx context.Context, land func() error) error {
	r.acting = true
	return r.write(ctx, land)
}

// read is what a read of the API server fails with, if anything.
func (r *replica) read() error {
	if r.etcdStopped {
		return errNoReply
	}
	return nil
}

// replied is true of a write that went through, or met a later version.
func replied(err error) bool { return err == nil || errors.Is(err, model.ErrStale) }
