package reach

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

func fails(err error) dialer {
	return func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: err}
	}
}

func hangs(ctx context.Context, _, _ string) (net.Conn, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func fleet(size int) (kubelets []model.Kubelet) {
	for i := range size {
		kubelets = append(kubelets, model.Kubelet{Node: fmt.Sprint("node-", i), Address: "127.0.0.1", Port: 1 + i})
	}
	return kubelets
}

type check struct {
	topology.KubeletChecked
	after time.Duration
}

// runFor runs a checker on synctest's clock.
func runFor(t *testing.T, span time.Duration, dial dialer, kubelets func(elapsed time.Duration) []model.Kubelet) (checks []check) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), span)
		defer cancel()
		began := time.Now()
		(&Checker{
			Kubelets: func() []model.Kubelet { return kubelets(time.Since(began)) },
			Sink:     func(e topology.Event) { checks = append(checks, check{e.(topology.KubeletChecked), time.Since(began)}) },
			Dial:     dial,
		}).Run(ctx)
	})
	return checks
}

func always(kubelets []model.Kubelet) func(time.Duration) []model.Kubelet {
	return func(time.Duration) []model.Kubelet { return kubelets }
}

func TestEachIsCheckedTwiceASecondUpToTwoHundredInAll(t *testing.T) {
	for size, want := range map[int]int{0: 0, 1: 4, 50: 200, 300: 400} {
		checks := runFor(t, 2*time.Second-time.Millisecond, fails(syscall.ECONNREFUSED), always(fleet(size)))
		if len(checks) != want {
			t.Errorf("%d nodes had %d checks in 2 s, want %d", size, len(checks), want)
		}
	}
}

func TestEveryNodeHasItsFirstMissBeforeAnyHasItsSecond(t *testing.T) {
	for _, size := range []int{3, 300} {
		checks := runFor(t, 3*time.Second, hangs, always(fleet(size)))
		missed := map[string]bool{}
		for _, c := range checks[:size] {
			if c.Answer == topology.Silent {
				missed[c.Node] = true
			}
		}
		if len(missed) != size || len(checks) == size || checks[0].after != timeout {
			t.Errorf("of %d nodes, %d missed in the first round; there were %d checks, the first after %v", size, len(missed), len(checks), checks[0].after)
		}
	}
}

func TestWhatADialErrorMeans(t *testing.T) {
	for err, want := range map[error][]topology.Answer{
		syscall.ECONNREFUSED:           {topology.Refused},
		syscall.ECONNRESET:             {topology.Answered},
		syscall.EHOSTUNREACH:           {topology.Silent},
		syscall.ENETUNREACH:            {topology.Silent},
		syscall.ETIMEDOUT:              {topology.Silent},
		syscall.EMFILE:                 nil,
		syscall.ENFILE:                 nil,
		syscall.EADDRNOTAVAIL:          nil,
		&net.DNSError{IsTimeout: true}: nil,
	} {
		var got []topology.Answer
		for _, c := range runFor(t, heartbeat, fails(err), always(fleet(1))) {
			got = append(got, c.Answer)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v gave %v, want %v", err, got, want)
		}
	}
}

func mute(context.Context, string, string) (net.Conn, error) {
	conn, _ := net.Pipe()
	return conn, nil
}

func TestASlowKubeletAnswersUntilItsMachineFallsSilent(t *testing.T) {
	const falls = 5 * time.Second
	var elapsed atomic.Int64
	checks := runFor(t, 2*falls, func(ctx context.Context, network, address string) (net.Conn, error) {
		if time.Duration(elapsed.Load()) >= falls {
			return hangs(ctx, network, address)
		}
		return mute(ctx, network, address)
	}, func(since time.Duration) []model.Kubelet {
		elapsed.Store(int64(since))
		return fleet(1)
	})
	first := slices.IndexFunc(checks, func(c check) bool { return c.Answer != topology.Answered })
	if first < 1 || checks[first].after <= falls || checks[first].after > falls+timeout+checkEvery {
		t.Fatalf("got %v", checks)
	}
	if second := checks[first+1]; second.Answer != topology.Silent || second.after > checks[first].after+timeout+checkEvery {
		t.Errorf("got %v", checks)
	}
}

func TestTwoMissesAreInSoonAfterAPartitionWheneverItFalls(t *testing.T) {
	for falls := time.Second; falls <= time.Second+checkEvery; falls += 25 * time.Millisecond {
		var began time.Time
		checks := runFor(t, 4*time.Second, func(ctx context.Context, network, address string) (net.Conn, error) {
			if time.Since(began) > falls {
				return hangs(ctx, network, address)
			}
			return fails(syscall.ECONNREFUSED)(ctx, network, address)
		}, func(elapsed time.Duration) []model.Kubelet {
			if began.IsZero() {
				began = time.Now().Add(-elapsed)
			}
			return fleet(1)
		})
		misses := slices.DeleteFunc(checks, func(c check) bool { return c.Answer != topology.Silent })
		if took := misses[1].after - falls; took > 1400*time.Millisecond {
			t.Errorf("two misses took %v after a partition at %v", took, falls)
		}
	}
}

func TestOneLostPacketIsOneMiss(t *testing.T) {
	var dials atomic.Int32
	checks := runFor(t, 3*time.Second, func(ctx context.Context, network, address string) (net.Conn, error) {
		if dials.Add(1) == 2 {
			return hangs(ctx, network, address)
		}
		return mute(ctx, network, address)
	}, always(fleet(1)))
	if misses := slices.DeleteFunc(slices.Clone(checks), func(c check) bool { return c.Answer != topology.Silent }); len(misses) != 1 || len(checks) != 6 {
		t.Errorf("got %v", checks)
	}
}

func TestAKeptConnectionThatFallsSilentIsOneMiss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &line{dial: mute}
		if err := l.connect(t.Context()); err != nil {
			t.Fatal(err)
		}
		for i, want := range []struct {
			answer topology.Answer
			after  time.Duration
		}{{topology.Silent, timeout}, {topology.Answered, timeout}, {topology.Answered, timeout}} {
			began := time.Now()
			if got := l.check(t.Context()); got.answer != want.answer || time.Since(began) != want.after {
				t.Errorf("check %d gave %+v after %v", i, got, time.Since(began))
			}
		}
	})
}

func TestAStallOfOurOwnIsNoMiss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
		defer cancel()
		began, stall := time.Now(), sync.OnceFunc(func() { time.Sleep(timeout) })
		var misses []time.Duration
		(&Checker{
			Kubelets: func() []model.Kubelet { return fleet(2) },
			Sink: func(e topology.Event) {
				if stall(); e.(topology.KubeletChecked).Answer == topology.Silent {
					misses = append(misses, time.Since(began))
				}
			},
			Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
				if address == "127.0.0.1:1" {
					return nil, syscall.ECONNREFUSED
				}
				return hangs(ctx, network, address)
			},
		}).Run(ctx)
		if len(misses) == 0 || misses[0] != checkEvery+timeout {
			t.Errorf("only a check that began after the stall may miss; got %v", misses)
		}
	})
}

func TestABriefFaultOfOurOwnNetworkSilencesAllAlike(t *testing.T) {
	for lasts := 100 * time.Millisecond; lasts < 1500*time.Millisecond; lasts += 150 * time.Millisecond {
		var began time.Time
		checks := runFor(t, 4*time.Second, func(ctx context.Context, network, address string) (net.Conn, error) {
			if since := time.Since(began) - 900*time.Millisecond; since > 0 && since < lasts {
				return hangs(ctx, network, address)
			}
			return nil, syscall.ECONNREFUSED
		}, func(elapsed time.Duration) []model.Kubelet {
			if began.IsZero() {
				began = time.Now().Add(-elapsed)
			}
			return fleet(20)
		})
		misses := map[string]int{}
		for _, c := range checks {
			if c.Answer == topology.Silent {
				misses[c.Node]++
			}
		}
		if slices.ContainsFunc(fleet(20), func(k model.Kubelet) bool { return misses[k.Node] != misses["node-0"] }) {
			t.Errorf("a fault of %v gave these misses: %v", lasts, misses)
		}
	}
}

func TestANodeThatIsGoneOrHasNoAddressIsNotCheckedAgain(t *testing.T) {
	checks := runFor(t, 5*time.Second, hangs, func(elapsed time.Duration) []model.Kubelet {
		if elapsed < timeout/2 {
			return fleet(1)
		}
		return []model.Kubelet{{Node: "new"}}
	})
	if len(checks) != 1 || checks[0].after != timeout {
		t.Errorf("got %v", checks)
	}
}
