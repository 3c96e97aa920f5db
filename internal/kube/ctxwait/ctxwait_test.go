package ctxwait_test

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/kube/ctxwait"
)

func TestASleepEndsWithItsTimeOrItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		began := time.Now()
		if err := ctxwait.For(ctx, time.Second); err != nil || time.Since(began) != time.Second {
			t.Errorf("a second's sleep gave %v after %s", err, time.Since(began))
		}
		if err := ctxwait.For(ctx, time.Hour); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Minute {
			t.Errorf("an hour's sleep gave %v after %s", err, time.Since(began))
		}
	})
}

// This needs the race detector to fail.
func TestManySleepsThatAreDueAtOnceCrashNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sleepers sync.WaitGroup
		for range 200 {
			sleepers.Go(func() {
				for i := range 1000 {
					if err := ctxwait.For(t.Context(), time.Duration(i%2)*time.Second); err != nil {
						t.Error(err)
					}
				}
			})
		}
		sleepers.Wait()
	})
}

func TestNothingIsSentOnceTheContextHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		to := make(chan int, 1)
		if !ctxwait.ToSend(ctx, to, 1) || ctxwait.ToSend(ctx, to, 2) || <-to != 1 {
			t.Fatal("a channel with room for one should take the first value alone")
		}
		for range 100 { // a select would pick at random
			if ctxwait.ToSend(ctx, to, 3) {
				t.Fatal("a value was sent after the end")
			}
		}
	})
}

func TestACallThatHangsIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if got, err := ctxwait.On(ctx, func() (int, error) { return 1, io.EOF }); got != 1 || !errors.Is(err, io.EOF) {
			t.Errorf("a prompt call gave %d and %v", got, err)
		}
		release := make(chan int)
		defer close(release)
		if got, err := ctxwait.On(ctx, func() (int, error) { return 1 + <-release, nil }); got != 0 || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a call that hangs gave %d and %v", got, err)
		}
	})
}
