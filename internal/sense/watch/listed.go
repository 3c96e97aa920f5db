package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/core/topology"
)

// A listed namespace is followed whole or not at all. Suture's role there goes when the namespace is deleted, which must
// not stop it in the others; and a namespace's pods without its policies would be judged by the wrong rules.

// enterAtOnce keeps the calls of a long list from waiting on the pace until they time out.
const enterAtOnce = 8

// knockInterval is how often Suture tries a listed namespace that it has been refused.
var knockInterval = 15 * time.Second

// Granted gives the listed namespaces that Follow would not leave out. If that is none, it gives them all.
func (w *Watcher) Granted(ctx context.Context) []string {
	feeds := slices.DeleteFunc(w.feeds(everySource...), func(f feed) bool { return f.need == addOn })
	namespaces := slices.DeleteFunc(slices.Clone(w.Namespaces), func(namespace string) bool {
		return slices.ContainsFunc(tryAll(ctx, feedsIn(namespace, feeds)), apierrors.IsForbidden)
	})
	if len(namespaces) == 0 {
		return w.Namespaces
	}
	return namespaces
}

// LeftOut counts the listed namespaces that Follow is without, once it has told of all that exists.
func (w *Watcher) LeftOut() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.common == nil {
		return 0
	}
	return len(w.Namespaces) - len(w.inside)
}

func feedsIn(namespace string, feeds []feed) []feed {
	return slices.DeleteFunc(slices.Clone(feeds), func(f feed) bool { return !f.listed() || f.namespace != namespace })
}

// followListed returns once each listed namespace has been told of or refused. It fails if all are refused.
func (w *Watcher) followListed(ctx context.Context, feeds []feed) error {
	var entering errgroup.Group
	entering.SetLimit(enterAtOnce)
	refusals := make([]error, len(w.Namespaces))
	for i, namespace := range w.Namespaces {
		its := feedsIn(namespace, feeds)
		entering.Go(func() error {
			c, err := w.enter(ctx, namespace, its)
			if err != nil && !apierrors.IsForbidden(err) {
				return err
			}
			refusals[i] = err
			go w.attend(ctx, namespace, its, c, err)
			return nil
		})
	}
	if err := entering.Wait(); err != nil || len(refusals) == 0 || slices.Contains(refusals, nil) {
		return err
	}
	return refusals[0]
}

// attend leaves a namespace whenever it is refused there, and enters it again when it may. It begins outside if c is nil.
func (w *Watcher) attend(ctx context.Context, namespace string, feeds []feed, c *crew, refusal error) {
	for {
		if c != nil {
			if refusal = c.wait(); ctx.Err() != nil {
				return
			}
			w.leave(namespace, c)
		}
		w.Log.Warn("a listed namespace is left out until Suture may watch it", "namespace", namespace, "error", refusal)
		entered := func(context.Context) (bool, error) {
			var err error
			if c, err = w.enter(ctx, namespace, feeds); err != nil && !apierrors.IsForbidden(err) && ctx.Err() == nil {
				w.Log.Warn("a listed namespace could not be read", "namespace", namespace, "error", err)
			}
			return c != nil, nil
		}
		if wait.PollUntilContextCancel(ctx, knockInterval, false, entered) != nil {
			return
		}
		w.Log.Info("a listed namespace is watched again", "namespace", namespace)
	}
}

// enter tells of all that is in a namespace in one event, so that no decision sees a part of it.
func (w *Watcher) enter(ctx context.Context, namespace string, feeds []feed) (*crew, error) {
	held := &dam{sink: w.Sink}
	c, err := w.start(ctx, feeds, held.take)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inside[namespace] = c
	held.release(topology.Entered{Namespace: namespace, Sight: w.sight()})
	return c, nil
}

func (w *Watcher) leave(namespace string, c *crew) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.inside, namespace)
	w.Sink(topology.Left{Gone: c.forget(), Sight: w.sight()})
}

// sight is called with the lock held. With no namespace left it names them all, as none would mean the whole cluster;
// Lagging then keeps anything from being decided.
func (w *Watcher) sight() topology.Sight {
	if len(w.inside) == 0 {
		return topology.Sight{Namespaces: w.Namespaces}
	}
	return topology.Sight{Namespaces: slices.Sorted(maps.Keys(w.inside))}
}

// stillFollowed drops the feeds of the namespaces that are left out. A refusal of one of the rest ends its namespace's crew.
func (w *Watcher) stillFollowed(feeds []feed) (followed []feed) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, f := range feeds {
		if c := w.inside[f.namespace]; c != nil && f.listed() {
			f.onRefusal = c.end
		} else if f.listed() && w.inside != nil {
			continue
		}
		followed = append(followed, f)
	}
	return followed
}

// dam holds events back until it is released.
type dam struct {
	sink func(topology.Event)

	mu       sync.Mutex
	held     topology.Several
	released bool
}

func (d *dam) take(e topology.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.released {
		d.sink(e)
	} else {
		d.held = append(d.held, e)
	}
}

func (d *dam) release(e topology.Entered) {
	d.mu.Lock()
	defer d.mu.Unlock()
	e.Found = d.held
	d.sink(e)
	d.held, d.released = nil, true
}
