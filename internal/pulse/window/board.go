package window

import (
	"slices"
	"sync"
	"time"

	"suture.dev/suture/internal/core/policy"
)

// Posted is a verified window that has reached this replica.
type Posted struct {
	Window
	Token string
	// Since is when it opened, by this replica's monotonic clock.
	Since time.Time
}

// open goes by the time since receipt. The wall clock only ends a window that was very long on its way, as to a frozen replica.
func (p Posted) open(now time.Time) bool {
	return now.Sub(p.Since) < p.Expires.Sub(p.Issued) && now.Before(p.Expires.Add(policy.WindowSlack))
}

// Board has the windows that have reached this replica, until a while after they close. Its zero value is empty.
type Board struct {
	mu      sync.Mutex
	posted  []Posted
	changed chan struct{}
}

// Post adds a window that was of some age as it was sent. One that is there already keeps its first time.
func (b *Board) Post(w Window, token string, age time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, known := b.find(w); known {
		return
	}
	// By then the wall clock refuses it too, if the clocks agree as they must.
	b.posted = slices.DeleteFunc(b.posted, func(p Posted) bool { return time.Since(p.Since) > policy.WindowLength+policy.WindowSlack })
	b.posted = append(b.posted, Posted{Window: w, Token: token, Since: time.Now().Add(-max(age, 0))})
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}

// Open gives the windows that have not closed, in the order of their arrival and under whatever fence, and a channel
// that is closed when the next arrives.
func (b *Board) Open() (open []Posted, next <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changed == nil {
		b.changed = make(chan struct{})
	}
	now := time.Now()
	return slices.DeleteFunc(slices.Clone(b.posted), func(p Posted) bool { return !p.open(now) }), b.changed
}

// IsOpen judges a window that came with a call. Only one that has not reached the board is left to the wall clock.
func (b *Board) IsOpen(w Window) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p, known := b.find(w); known {
		return p.open(time.Now())
	}
	return time.Now().Before(w.Expires)
}

func (b *Board) find(w Window) (Posted, bool) {
	i := slices.IndexFunc(b.posted, func(p Posted) bool { return p.Fence == w.Fence && p.Serial == w.Serial })
	if i < 0 {
		return Posted{}, false
	}
	return b.posted[i], true
}
