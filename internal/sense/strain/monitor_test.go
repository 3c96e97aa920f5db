package strain

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

func newMonitor() *Monitor {
	var mu sync.Mutex
	graph := topology.New()
	return &Monitor{
		State: func() model.ControlPlane { mu.Lock(); defer mu.Unlock(); return graph.ControlPlane(time.Now()) },
		Sink:  func(e topology.Event) { mu.Lock(); defer mu.Unlock(); graph.Apply(e, time.Now()) },
	}
}

// hanging never answers.
type hanging struct{}

func (hanging) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestACallThatHangsCountsBeforeItEnds(t *testing.T) {
	for name, c := range map[string]struct {
		path      string
		calls     int
		givenUp   time.Duration
		sickAfter time.Duration
	}{
		"a lone renewal":        {lease, 1, time.Minute, 3 * time.Second},
		"several":               {lease, 3, time.Minute, 2 * time.Second},
		"one short stall":       {lease, 1, 2900 * time.Millisecond, 0},
		"cancelled in time":     {lease, 9, time.Second, 0},
		"waiting for a webhook": {eviction, 9, 30 * time.Second, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			m, began := newMonitor(), time.Now()
			ctx, cancel := context.WithCancel(t.Context())
			for range c.calls {
				go call(ctx, m.Observe(hanging{}), c.path)
			}
			time.AfterFunc(c.givenUp, cancel)
			time.Sleep(time.Hour)
			if state := m.State(); m.Sick() != (c.sickAfter > 0) || (m.Sick() && state.Since.Sub(began) != c.sickAfter) {
				t.Errorf("%s: it is %+v", name, state)
			}
		})
	}
}

func TestSignsThatAreFarApartAreNoStrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMonitor()
		for range 20 {
			m.note(failing)
			time.Sleep(signsWithin/2 + time.Second)
		}
		if m.Sick() {
			t.Error(m.State())
		}
	})
}

func TestDryRunsAreMadeOnlyWhileSickAndEndItQuickly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMonitor()
		var dryRuns atomic.Int32
		returned, turns := make(chan struct{}), make(chan string, 9)
		go m.Run(t.Context(), func(ctx context.Context) error {
			dryRuns.Add(1)
			select {
			case <-returned:
			case <-ctx.Done():
			}
			return ctx.Err()
		}, func(state model.ControlPlane) { turns <- state.Sick })

		if time.Sleep(time.Minute); dryRuns.Load() != 0 {
			t.Errorf("%d dry runs while it was well", dryRuns.Load())
		}
		for range signsOfStrain {
			m.note(late)
		}
		time.Sleep(30*time.Second + dryRunInterval/2)
		if m.note(away); dryRuns.Load() != 16 || m.State().Sick != string(late) {
			t.Errorf("after %d dry runs it is %+v", dryRuns.Load(), m.State())
		}
		close(returned)
		time.Sleep(2 * time.Second)
		m.note(failing)
		time.Sleep(time.Minute)
		if got := []string{<-turns, <-turns}; dryRuns.Load() != 18 || len(turns) > 0 || !slices.Equal(got, []string{string(late), ""}) {
			t.Errorf("after %d dry runs, the turns are %q and %d more", dryRuns.Load(), got, len(turns))
		}
	})
}

func TestAPaceThatIsNoStrainEndsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMonitor()
		m.strained(away)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		m.Run(ctx, func(ctx context.Context) error {
			time.Sleep(overdueAfter - time.Millisecond)
			return ctx.Err()
		}, func(model.ControlPlane) {})
		if m.Sick() {
			t.Error(m.State())
		}
	})
}

func TestEachCauseOfAFailedDryRunIsLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		m, tries := newMonitor(), 0
		m.strained(away)
		ctx, cancel := context.WithTimeout(logr.NewContextWithSlogLogger(t.Context(), slog.New(slog.NewTextHandler(&log, nil))), time.Minute)
		defer cancel()
		m.Run(ctx, func(context.Context) error {
			tries++
			return []error{context.DeadlineExceeded, apierrors.NewUnauthorized("expired"), fmt.Errorf("reset on port %d", tries)}[tries%3]
		}, func(model.ControlPlane) {})
		if got := log.String(); strings.Count(got, "WARN") != 3 || !strings.Contains(got, "expired") {
			t.Errorf("the log is:\n%s", got)
		}
	})
}
