package watch

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	apiwatch "k8s.io/apimachinery/pkg/watch"
)

const (
	// A watch ends every few minutes and is opened again at once. A longer break is a gap.
	longestBreak = time.Second
	// catchUp is how long a watch that was opened after a gap is given to bring what was missed.
	catchUp = time.Second
)

// line knows whether an informer's watch is open, which an informer does not tell.
type line struct {
	resource string

	mu       sync.Mutex
	isOpen   bool
	closed   time.Time
	caughtUp time.Time
	// listing is since when all that exists is being sent anew. An open watch brings no news until that is over.
	listing time.Time
}

// Lagging names a watch that is down, or has only just come back. It is nil if all are level.
func (w *Watcher) Lagging() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.inside != nil && len(w.inside) == 0 {
		return errors.New("none of the listed namespaces may be watched, so nothing is decided")
	}
	err := w.lines.lagging()
	for _, c := range w.inside {
		err = cmp.Or(err, c.lines.lagging())
	}
	return err
}

type lines []*line

func (all lines) lagging() error {
	for _, l := range all {
		if !l.level() {
			return fmt.Errorf("the watch on %s is down, so nothing is decided", l.resource)
		}
	}
	return nil
}

func (l *line) level() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	behind := !l.listing.IsZero() && time.Since(l.listing) >= longestBreak
	return (l.isOpen || time.Since(l.closed) < longestBreak) && !behind && !time.Now().Before(l.caughtUp)
}

func (l *line) beginList() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listing = cmp.Or(l.listing, time.Now())
}

func (l *line) endList() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listing = time.Time{}
}

func (l *line) open(dial func() (apiwatch.Interface, error)) (apiwatch.Interface, error) {
	stream, err := dial()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isOpen = true; !l.closed.IsZero() && time.Since(l.closed) >= longestBreak {
		l.caughtUp = time.Now().Add(catchUp)
	}
	return &openLine{Interface: stream, line: l}, nil
}

// openLine hears of a watch's end, since an informer stops each watch that it is done with.
type openLine struct {
	apiwatch.Interface
	line *line
	once sync.Once
}

func (o *openLine) Stop() {
	o.Interface.Stop()
	o.once.Do(func() {
		o.line.mu.Lock()
		defer o.line.mu.Unlock()
		o.line.isOpen, o.line.closed = false, time.Now()
	})
}
