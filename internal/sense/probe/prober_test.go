package probe

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

const accepting = "127.0.0.3:1"

// runFor runs a prober on synctest's clock, and gives its answers about one address.
func runFor(t *testing.T, span time.Duration, address string, dial dialer, wanted func(elapsed time.Duration) []string) (answers []string) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), span)
		defer cancel()
		began := time.Now()
		prober := Prober{
			Wanted: func() []string { return wanted(time.Since(began)) },
			Sink: func(a Answer) {
				if a.Address == address {
					answers = append(answers, fmt.Sprint(time.Since(began), " ", a.Up))
				}
			},
			Resolve: resolvesTo(""),
			Dial:    dial,
		}
		prober.Run(ctx)
	})
	return answers
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func between(from, to time.Duration, address string) func(time.Duration) []string {
	return func(elapsed time.Duration) []string {
		if elapsed < from || elapsed >= to {
			return nil
		}
		return []string{address, address}
	}
}

func TestAnAddressIsProbedWhileItIsWanted(t *testing.T) {
	expect(t, runFor(t, time.Minute, accepting, pretend, between(time.Second, 6*time.Second, accepting)), "1s true", "3s true", "5s true")
}

func TestAProbeCutShortIsNoOutage(t *testing.T) {
	const hangs = "127.0.0.1:1"
	expect(t, runFor(t, time.Minute, hangs, pretend, between(0, 7*time.Second, hangs)), "3s false", "6s false")
}

func TestOneLostProbeIsNoOutage(t *testing.T) {
	script := []bool{true, false, true, false, false, false, true}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		accepts := script[0]
		if script = script[1:]; !accepts {
			return nil, syscall.ECONNRESET
		}
		return pretend(ctx, network, address)
	}
	expect(t, runFor(t, 9*time.Second, accepting, dial, between(0, time.Hour, accepting)), "0s true", "2s true", "4s false", "6s false", "8s true")
}

func TestHangingProbesStarveNoOther(t *testing.T) {
	var mu sync.Mutex
	inFlight := map[string]bool{}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		mu.Lock()
		if inFlight[address] || len(inFlight) >= int(standings)*laneWidth {
			t.Errorf("%s is dialled twice, or beside %d others", address, len(inFlight))
		}
		inFlight[address] = true
		mu.Unlock()
		defer func() {
			mu.Lock()
			defer mu.Unlock()
			delete(inFlight, address)
		}()
		return pretend(ctx, network, address)
	}
	all := []string{accepting}
	for port := range 500 {
		all = append(all, fmt.Sprint("127.0.0.1:", port+1))
	}
	got := runFor(t, 59*time.Second, accepting, dial, func(elapsed time.Duration) []string {
		if elapsed == 0 {
			return all[:1]
		}
		return all
	})
	if len(got) != 30 {
		t.Errorf("want an answer every 2 s, got %q", got)
	}
}
