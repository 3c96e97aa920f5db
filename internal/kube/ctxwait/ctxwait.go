// Package ctxwait has the waits that a context cuts short.
package ctxwait

import (
	"context"
	"time"
)

// For sleeps. Its error is the context's, even if the time ran out as well.
func For(ctx context.Context, d time.Duration) error {
	// Not a select on a timer: under synctest, one that is due along with many others crashes Go's race detector.
	nap, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	<-nap.Done()
	return ctx.Err()
}

// ToSend sends nothing once the context has ended, so work that was called off is never reported as a failure.
func ToSend[T any](ctx context.Context, to chan<- T, value T) (sent bool) {
	if ctx.Err() != nil {
		return false
	}
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

// On makes a call that takes no context. If the context ends first, the call is left to run on.
func On[T any](ctx context.Context, call func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
