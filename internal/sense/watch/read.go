package watch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// Watcher reads a cluster into events.
type Watcher struct {
	Cluster *kube.Cluster
	// Namespaces are those to read. None means all.
	Namespaces []string
	// Sleep adds what scheduled sleep needs to Follow, Read and ReadRecords.
	Sleep bool
	// Sink is called from several goroutines at once.
	Sink func(topology.Event)
	// Log is for Follow, to say which of the Namespaces it leaves out.
	Log *slog.Logger

	lines lines
	mu    sync.Mutex
	// common is the crew of all that is in no listed namespace. It is nil until Follow has told of all that exists.
	common *crew
	// inside has a crew for each listed namespace that Follow has in sight. It is nil unless Follow was given a list.
	inside map[string]*crew
}

// feed is a source in one namespace, or in all.
type feed struct {
	source
	cluster   *kube.Cluster
	namespace string
	// onRefusal, if it is set, is told when a call is forbidden.
	onRefusal func(error)
}

// listed is true of a feed in one of the Watcher's Namespaces.
func (f feed) listed() bool { return f.namespace != "" && f.home == "" }

func (f feed) heed(err error) error {
	if f.onRefusal != nil && apierrors.IsForbidden(err) {
		f.onRefusal(err)
	}
	return err
}

func (w *Watcher) feeds(sources ...source) []feed {
	var feeds []feed
	for _, s := range sources {
		if !s.Namespaced || s.home != "" || len(w.Namespaces) == 0 {
			feeds = append(feeds, feed{source: s, cluster: w.Cluster, namespace: s.home})
			continue
		}
		for _, namespace := range w.Namespaces {
			feeds = append(feeds, feed{source: s, cluster: w.Cluster, namespace: namespace})
		}
		if s.alsoIn != "" && !slices.Contains(w.Namespaces, s.alsoIn) {
			s.home = s.alsoIn
			feeds = append(feeds, feed{source: s, cluster: w.Cluster, namespace: s.home})
		}
	}
	return feeds
}

func (f feed) newList() client.ObjectList { return f.list.DeepCopyObject().(client.ObjectList) }

func (f feed) page(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	list := f.newList()
	options.FieldSelector = f.fields
	return list, f.heed(f.cluster.List(ctx, list, &client.ListOptions{Namespace: f.namespace, Limit: options.Limit, Continue: options.Continue, Raw: &options}))
}

// Read lists the cluster once, and says what it could not see and went on without.
func (w *Watcher) Read(ctx context.Context) (unseen []string, err error) {
	sight := topology.Sight{Namespaces: w.Namespaces}
	var unseenServices []string
	var reading errgroup.Group
	reading.Go(func() (err error) {
		unseenServices, err = w.readServices(ctx, &sight)
		return err
	})
	unseen, err = w.read(ctx, w.feeds(w.withSleep(sources)...), essential)
	err = cmp.Or(err, reading.Wait())
	sight.NoNodes = slices.Contains(unseen, forbidden(kube.Nodes))
	w.Sink(topology.Synced{Sight: sight})
	return append(unseen, unseenServices...), err
}

// readServices reads those of every namespace if it may, since a workload's dependencies need not be in its own.
func (w *Watcher) readServices(ctx context.Context, sight *topology.Sight) (unseen []string, err error) {
	everywhere := &Watcher{Cluster: w.Cluster, Sink: w.Sink}
	unseen, err = everywhere.read(ctx, everywhere.feeds(services...), essential)
	if sight.AllServices = len(unseen) == 0; sight.AllServices || len(w.Namespaces) == 0 {
		sight.NoServices = !sight.AllServices
		return unseen, err
	}
	unseen, err = w.read(ctx, w.feeds(services...), essential)
	if sight.NoServices = len(unseen) > 0; !sight.NoServices {
		unseen = []string{"services in other namespaces, which you may not list"}
	}
	return unseen, err
}

// ReadOwn lists Suture's own resources alone. It goes on without those that it may not see, the workloads' records apart.
func (w *Watcher) ReadOwn(ctx context.Context) (unseen []string, err error) {
	if _, err := w.read(ctx, w.feeds(records), helpful); err != nil {
		return nil, err
	}
	return w.read(ctx, w.feeds(own[1:]...), essential)
}

// ReadRecords lists all that Suture writes and decides on.
func (w *Watcher) ReadRecords(ctx context.Context) error {
	written := []source{records, nodeRecords, groupRecords, runbooks, runs, destinations}
	if w.Sleep {
		written = append(written, sleepRecords)
	}
	_, err := w.read(ctx, w.stillFollowed(w.feeds(written...)), helpful)
	return err
}

// read fails if it is refused a feed that is needed as much as atLeast.
func (w *Watcher) read(ctx context.Context, feeds []feed, atLeast need) (unseen []string, err error) {
	errs := make([]error, len(feeds))
	var wg sync.WaitGroup
	for i, f := range feeds {
		wg.Go(func() {
			errs[i] = pager.New(f.page).EachListItem(ctx, metav1.ListOptions{}, func(o runtime.Object) error {
				seen, _ := f.events(o)
				w.Sink(seen)
				return nil
			})
		})
	}
	wg.Wait()
	for i, f := range feeds {
		switch err := w.Cluster.Explain("list", f.Resource, errs[i]); {
		case err == nil || (f.need == addOn && refused(errs[i])):
		case f.need <= atLeast || !refused(errs[i]):
			return nil, err
		case errors.Is(err, kube.ErrNotInstalled):
			unseen = append(unseen, "policies and records, as Suture's CRDs are not installed, or not all of them")
		default:
			unseen = append(unseen, forbidden(f.Resource))
		}
	}
	return slices.Compact(unseen), nil
}

func forbidden(r kube.Resource) string { return r.Plural + ", which you may not list" }

func refused(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) }
