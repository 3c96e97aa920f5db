package alerts

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/runbook"
	"suture.dev/suture/internal/kube"
)

const recordWithin = 10 * time.Second

// trays gather what is posted for a Runbook while its last write is under way, so that many posts cost one write, and
// a replica never conflicts with itself.
type trays struct {
	ctx      context.Context
	recorder Recorder
	log      *slog.Logger
	// turns keep the wait for the lane out of a write's own time, so that a post for many Runbooks gets on.
	turns chan struct{}

	mu sync.Mutex
	// waiting has an entry for each Runbook that a goroutine is serving, which is nil until more is put there.
	waiting map[model.Ref]*batch
}

func newTrays(ctx context.Context, recorder Recorder, log *slog.Logger) *trays {
	return &trays{ctx: ctx, recorder: recorder, log: log, turns: make(chan struct{}, kube.AlertLane.InFlight), waiting: map[model.Ref]*batch{}}
}

// batch is the alerts of one write and, once it is done, what came of that.
type batch struct {
	alerts []runbook.Alert
	// has keeps Alertmanager's retries from piling up.
	has map[word]bool

	done   chan struct{}
	noRoom map[string]bool
	err    error
}

type word struct {
	id       string
	resolved bool
}

// put never joins a batch that has been taken, whose read may be older than the post.
func (t *trays) put(book model.Ref, alerts []runbook.Alert) *batch {
	t.mu.Lock()
	defer t.mu.Unlock()
	b, served := t.waiting[book]
	if b == nil {
		b = &batch{has: map[word]bool{}, done: make(chan struct{})}
		t.waiting[book] = b
	}
	for _, a := range alerts {
		if w := (word{a.ID, a.Resolved()}); !b.has[w] {
			b.alerts, b.has[w] = append(b.alerts, a), true
		}
	}
	if !served {
		go t.serve(book)
	}
	return b
}

func (t *trays) serve(book model.Ref) {
	for more := true; more; more = t.more(book) {
		t.turns <- struct{}{}
		t.record(book, t.take(book))
		<-t.turns
	}
}

func (t *trays) take(book model.Ref) (b *batch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	b, t.waiting[book] = t.waiting[book], nil
	return b
}

// more is false once the tray is empty, and then puts it away.
func (t *trays) more(book model.Ref) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting[book] != nil {
		return true
	}
	delete(t.waiting, book)
	return false
}

func (t *trays) record(book model.Ref, b *batch) {
	defer close(b.done)
	ctx, cancel := context.WithTimeout(t.ctx, recordWithin)
	defer cancel()
	if b.noRoom, b.err = t.recorder.Hear(ctx, book, b.alerts); b.err != nil && t.ctx.Err() == nil {
		t.log.Warn("alerts were not recorded, and are left for Alertmanager to send again", "alerts", len(b.alerts), "error", b.err)
	}
}

func (b *batch) await(ctx context.Context) (noRoom map[string]bool, err error) {
	select {
	case <-b.done:
		return b.noRoom, b.err
	case <-ctx.Done():
		return nil, errors.New("the alerts are still waiting to be recorded")
	}
}
