package watch

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/topology"
)

const (
	// addOnInterval is how often Suture looks whether an add-on has been installed since it started.
	addOnInterval = time.Minute
	probeTimeout  = 30 * time.Second
)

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

func (f feed) runOnceServed(ctx context.Context, informer cache.Controller) {
	served := func(ctx context.Context) (bool, error) { return f.probe(ctx) == nil, nil }
	if wait.PollUntilContextCancel(ctx, addOnInterval, false, served) == nil {
		informer.RunWithContext(ctx)
	}
}

func (f feed) informer(line *line, sink func(topology.Event)) (cache.Store, cache.Controller) {
	return cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: f.object,
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: f.page,
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
				options.FieldSelector = f.fields
				return line.open(func() (apiwatch.Interface, error) {
					stream, err := f.cluster.Watch(ctx, f.newList(), &client.ListOptions{Namespace: f.namespace, Raw: &options})
					return stream, f.heed(err)
				})
			},
		},
		Transform: f.shrink,
		Handler:   relay(sink),
	})
}

// cached is all that an informer keeps of an object.
type cached struct {
	namespace, name, version string
	uid                      types.UID
	seen, gone               topology.Event
}

// GetObjectMeta gives the informer its key.
func (c *cached) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: c.namespace, Name: c.name, ResourceVersion: c.version, UID: c.uid}
}

func (f feed) shrink(item any) (any, error) {
	o, whole := item.(client.Object)
	if !whole {
		return item, nil // shrunk already
	}
	c := &cached{namespace: o.GetNamespace(), name: o.GetName(), version: o.GetResourceVersion(), uid: o.GetUID()}
	c.seen, c.gone = f.events(o)
	return c, nil
}

// relay passes an informer's notifications on as events.
type relay func(topology.Event)

func (sink relay) OnAdd(item any, _ bool) { sink(item.(*cached).seen) }

func (sink relay) OnUpdate(oldItem, item any) {
	old, c := oldItem.(*cached), item.(*cached)
	if old.uid != c.uid { // deleted and made again while the watch was down
		sink(old.gone)
	}
	if old.version != c.version {
		sink(c.seen)
	}
}

func (sink relay) OnDelete(item any) {
	if missed, is := item.(cache.DeletedFinalStateUnknown); is {
		item = missed.Obj
	}
	if c, known := item.(*cached); known {
		sink(c.gone)
	}
}
