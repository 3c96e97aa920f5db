package window

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/core/policy"
)

// issued gives a window from a leader whose clock is ahead of ours by some time.
func issued(serial uint64, ahead time.Duration) Window {
	w := For(nil, nil, time.Now().Add(ahead), policy.WindowLength)
	w.Fence, w.Serial = testFence, serial
	return w
}

func tokensOn(b *Board) []string {
	var tokens []string
	open, _ := b.Open()
	for _, p := range open {
		tokens = append(tokens, p.Token)
	}
	return tokens
}

func wantOpenFor(t *testing.T, b *Board, w Window, length time.Duration) {
	t.Helper()
	time.Sleep(length - time.Nanosecond)
	if !b.IsOpen(w) || len(tokensOn(b)) != 1 {
		t.Error("it closed early")
	}
	time.Sleep(time.Nanosecond)
	if b.IsOpen(w) || len(tokensOn(b)) != 0 {
		t.Error("it is still open")
	}
}

func TestAWindowIsTimedFromItsReceipt(t *testing.T) {
	for name, tc := range map[string]struct{ ahead, age, want time.Duration }{
		"the clocks agree":             {0, 0, policy.WindowLength},
		"the leader's clock is ahead":  {time.Hour, 0, policy.WindowLength},
		"the leader's clock is behind": {-policy.WindowSlack, 0, policy.WindowLength},
		"it was old when it was sent":  {-3 * time.Second, 3 * time.Second, policy.WindowLength - 3*time.Second},
		"it was very long on its way":  {-policy.WindowLength, 0, policy.WindowSlack},
		"its age is less than nothing": {0, -time.Hour, policy.WindowLength},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var b Board
				w := issued(1, tc.ahead)
				b.Post(w, "a", tc.age)
				wantOpenFor(t, &b, w, tc.want)
			})
		})
	}
}

func TestPostingAgainDoesNotLengthenAWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Board
		w := issued(1, 0)
		b.Post(w, "a", 0)
		time.Sleep(time.Second)
		b.Post(w, "a", 0)
		wantOpenFor(t, &b, w, policy.WindowLength-time.Second)
	})
}

func TestAClosedWindowNeverOpensAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Board
		w := issued(0, 0)
		b.Post(w, "old", 0)
		time.Sleep(policy.WindowLength)
		for serial := range uint64(30) {
			b.Post(issued(serial+1, 0), "new", 0)
			if b.Post(w, "old", 0); b.IsOpen(w) {
				t.Fatalf("it is open %d s after its end", serial)
			}
			time.Sleep(time.Second)
		}
	})
}

func TestAWindowThatHasNotArrivedGoesByTheWallClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Board
		if before, at := b.IsOpen(issued(1, 1-policy.WindowLength)), b.IsOpen(issued(1, -policy.WindowLength)); !before || at {
			t.Errorf("just before its end: %t; at its end: %t", before, at)
		}
	})
}

func TestWindowsAreOpenSideBySideInTheOrderOfArrival(t *testing.T) {
	var b Board
	later := issued(2, 0)
	later.Fence.Term++
	b.Post(issued(2, 0), "a", 0)
	b.Post(issued(1, 0), "b", 0)
	b.Post(later, "c", 0)
	if got := tokensOn(&b); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyANewWindowWakesThoseWhoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Board
		b.Post(issued(1, 0), "a", 0)
		woken := make(chan struct{}, 2)
		for range cap(woken) {
			_, next := b.Open()
			go func() { woken <- <-next }()
		}
		for _, step := range []struct {
			serial uint64
			want   int
		}{{1, 0}, {2, 2}, {3, 2}} {
			b.Post(issued(step.serial, 0), "a", 0)
			if synctest.Wait(); len(woken) != step.want {
				t.Errorf("after window %d, %d have woken", step.serial, len(woken))
			}
		}
	})
}

func TestTheBoardStaysBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Board
		for serial := range uint64(1000) {
			b.Post(issued(serial, 0), "a", 0)
			time.Sleep(time.Second)
		}
		if most := int((policy.WindowLength+policy.WindowSlack)/time.Second) + 1; len(b.posted) > most {
			t.Errorf("it has %d windows, want at most %d", len(b.posted), most)
		}
	})
}
