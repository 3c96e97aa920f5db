package watch

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/core/topology"
)

const probeTimeout = 30 * time.Second

// Follow starts the informers, which run until the context ends. It returns once they have told of all that exists.
func (w *Watcher) Follow(ctx context.Context) error {
	var common, listed []feed
	for _, f := range w.feeds(w.withSleep(everySource)...) {
		if f.listed() {
			listed = append(listed, f)
		} else {
			common = append(common, f)
		}
	}
	c, err := w.start(ctx, common, w.Sink)
	if err != nil {
		return err
	}
	if w.lines = c.lines; len(listed) > 0 {
		w.inside = map[string]*crew{}
	}
	if err := w.followListed(ctx, listed); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.Sink(topology.Synced{Sight: w.sight()})
	w.common = c
	return nil
}

// probe finds out at once what an informer would retry in silence.
func (f feed) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := f.page(ctx, metav1.ListOptions{Limit: 1})
	return err
}
