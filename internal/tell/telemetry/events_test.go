package telemetry

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/model"
)

// server counts the calls for each Event's name, and answers the nth of them as it is told.
type server struct {
	client.Writer
	answer func(ctx context.Context, n int) error
	mu     sync.Mutex
	calls  map[string]int
}

func (s *server) Create(ctx context.Context, o client.Object, _ ...client.CreateOption) error {
	s.mu.Lock()
	s.calls[o.GetName()]++
	n := s.calls[o.GetName()]
	s.mu.Unlock()
	return s.answer(ctx, n)
}

func hang(ctx context.Context, _ int) error {
	<-ctx.Done()
	return ctx.Err()
}

// post adds so many Events, and closes after a time. It gives the calls for each name, and the log.
func post(t *testing.T, count int, open time.Duration, answer func(context.Context, int) error) (calls map[string]int, log string) {
	t.Helper()
	s, lines := &server{answer: answer, calls: map[string]int{}}, &bytes.Buffer{}
	synctest.Test(t, func(t *testing.T) {
		events := SendEvents(t.Context(), s, func() bool { return false }, slog.New(slog.NewTextHandler(lines, nil)))
		for range count {
			events.Add(model.Notice{}, "replica")
		}
		time.Sleep(open)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		events.Close(ctx)
	})
	return s.calls, lines.String()
}

func TestAnEventIsTriedAgainOnlyWhileThatCanHelp(t *testing.T) {
	for name, c := range map[string]struct {
		answer      func(context.Context, int) error
		least, most int
		lost        bool
	}{
		"it lands, and the answer does not": {least: 2, most: 2, answer: func(ctx context.Context, n int) error {
			if n == 1 {
				return hang(ctx, n)
			}
			return apierrors.NewAlreadyExists(schema.GroupResource{}, "")
		}},
		"its namespace is being deleted": {least: 1, most: 1, lost: true, answer: func(context.Context, int) error {
			return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("terminating"))
		}},
		"the server never returns": {least: 10, most: 30, lost: true, answer: hang},
	} {
		calls, log := post(t, 1, time.Hour, c.answer)
		if len(calls) != 1 || strings.Contains(log, "the Event is lost") != c.lost {
			t.Errorf("%s: the calls are %v, and the log is %q", name, calls, log)
		}
		for _, n := range calls {
			if n < c.least || n > c.most {
				t.Errorf("%s: it was tried %d times", name, n)
			}
		}
	}
}

func TestQueuedEventsAreSentAtTheEnd(t *testing.T) {
	calls, log := post(t, 100, 0, func(ctx context.Context, _ int) error {
		time.Sleep(time.Millisecond)
		return ctx.Err()
	})
	if len(calls) != 100 || log != "" {
		t.Errorf("%d were sent, and the log is %q", len(calls), log)
	}
}

func TestAnAbsentServerCostsABoundedQueueAndEachLossIsLogged(t *testing.T) {
	_, log := post(t, maxUnsent+3, 0, hang)
	if strings.Count(log, "too many are waiting") != 3 || !strings.Contains(log, "count=2000") {
		t.Errorf("the log is %q", log)
	}
}

func TestEventsWaitWhileTheControlPlaneIsSick(t *testing.T) {
	for sickFor, want := range map[time.Duration]int32{time.Minute: 1, giveUpAfter + time.Minute: 0} {
		synctest.Test(t, func(t *testing.T) {
			var sent atomic.Int32
			s, well := &server{answer: func(context.Context, int) error { sent.Add(1); return nil }, calls: map[string]int{}}, time.Now().Add(sickFor)
			events := SendEvents(t.Context(), s, func() bool { return time.Now().Before(well) }, slog.New(slog.DiscardHandler))
			defer events.Close(t.Context())
			events.Add(model.Notice{}, "replica")
			time.Sleep(sickFor - time.Second)
			early := sent.Load()
			if time.Sleep(3 * time.Second); early != 0 || sent.Load() != want {
				t.Errorf("sick for %v: %d were sent early, and %d in all", sickFor, early, sent.Load())
			}
		})
	}
}
