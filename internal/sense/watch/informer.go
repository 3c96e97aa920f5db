package watch

import (
	"context"
	"sync/atomic"
	"time"

	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/topology"
)

// addOnInterval is how often Suture looks whether an add-on has been installed since it started.
const addOnInterval = time.Minute

// An informer follows a feed with client-go's reflector, whose store it is. It tells of each object as that arrives, even
// in a list, and keeps none: so the graph has the only copy, and a start needs little more memory than what follows it.
type informer struct {
	feed   feed
	line   *line
	ledger *ledger
	listed atomic.Bool
}

func (f feed) informer(sink func(topology.Event)) *informer {
	return &informer{feed: f, line: &line{resource: f.Plural}, ledger: newLedger(f.events, sink)}
}

// synced is true once it has told of all that existed.
func (i *informer) synced() bool { return i.listed.Load() }

func (i *informer) run(ctx context.Context) {
	calls := &cache.ListWatch{ListWithContextFunc: i.list, WatchFuncWithContext: i.watch}
	cache.NewReflectorWithOptions(calls, i.feed.object, i, cache.ReflectorOptions{Name: i.feed.Plural}).RunWithContext(ctx)
}

func (i *informer) runOnceServed(ctx context.Context) {
	served := func(ctx context.Context) (bool, error) { return i.feed.probe(ctx) == nil, nil }
	if wait.PollUntilContextCancel(ctx, addOnInterval, false, served) == nil {
		i.run(ctx)
	}
}

// list is for an API server that cannot begin a watch with all that exists.
func (i *informer) list(ctx context.Context, options metav1.ListOptions) (_ runtime.Object, err error) {
	i.line.beginList()
	var receipts metainternal.List
	options.FieldSelector = i.feed.fields
	receipts.ListMeta, err = i.feed.cluster.Each(ctx, i.feed.Resource, i.feed.namespace, options, i.feed.object, func(o client.Object) {
		receipts.Items = append(receipts.Items, receipt(i.ledger.see(o)))
	})
	return &receipts, i.feed.heed(err)
}

func (i *informer) watch(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	if options.FieldSelector = i.feed.fields; options.SendInitialEvents != nil {
		i.line.beginList()
	}
	return i.line.open(func() (apiwatch.Interface, error) {
		stream, err := i.feed.cluster.Watch(ctx, i.feed.newList(), &client.ListOptions{Namespace: i.feed.namespace, Raw: &options})
		return stream, i.feed.heed(err)
	})
}

// A receipt stands in a list for an object that has been told of.
type receipt key

func (receipt) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (r receipt) DeepCopyObject() runtime.Object { return r }

// Transformer is given each object with which a watch begins.
func (i *informer) Transformer() cache.TransformFunc {
	return func(o any) (any, error) { return receipt(i.ledger.see(o.(client.Object))), nil }
}

// Replace ends a list of either sort.
func (i *informer) Replace(receipts []any, _ string) error {
	existing := make(map[key]bool, len(receipts))
	for _, r := range receipts {
		existing[key(r.(receipt))] = true
	}
	i.ledger.keepOnly(existing)
	i.line.endList()
	i.listed.Store(true)
	return nil
}

func (i *informer) Add(o any) error { return i.Update(o) }

func (i *informer) Update(o any) error {
	i.ledger.see(o.(client.Object))
	return nil
}

func (i *informer) Delete(o any) error {
	i.ledger.lose(o.(client.Object))
	return nil
}

func (*informer) Resync() error { return nil }
