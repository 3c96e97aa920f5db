package watch

import (
	"context"
	"errors"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// Gaps are what a Watcher goes without.
type Gaps []gap

type gap struct {
	words string
	// filled is set where the source may yet be served.
	filled cache.InformerSynced
}

// Unseen says what is still missing, in the words of Read.
func (gaps Gaps) Unseen() (unseen []string) {
	for _, g := range gaps {
		if (g.filled == nil || !g.filled()) && !slices.Contains(unseen, g.words) {
			unseen = append(unseen, g.words)
		}
	}
	return unseen
}

// FollowPermitted is Follow for a person: it goes on without what they may not see, or the cluster lacks, as Read
// does. If it is refused something essential, it has started nothing and told of nothing.
func (w *Watcher) FollowPermitted(ctx context.Context) (Gaps, error) {
	sight := topology.Sight{Namespaces: w.Namespaces}
	serviceFeeds, gaps := w.permittedServices(ctx, &sight)
	feeds := append(w.feeds(sources...), serviceFeeds...)
	errs := tryAll(ctx, feeds)
	for i, f := range feeds {
		if errs[i] != nil && (f.need == essential || !refused(errs[i])) {
			return nil, w.Cluster.Explain("list and watch", f.Resource, errs[i])
		}
	}
	synced := []cache.InformerSynced{func() bool { return w.Lagging() == nil }}
	for i, f := range feeds {
		informer := f.informer(w.Sink)
		// Suture may be installed or removed meanwhile, as an add-on may.
		fleeting := f.need == addOn || f.Group == v1alpha1.GroupVersion.Group
		switch {
		case errs[i] == nil:
			go informer.run(ctx)
			if synced = append(synced, informer.synced); !fleeting {
				w.lines = append(w.lines, informer.line)
			}
			continue
		case fleeting:
			go informer.runOnceServed(ctx)
		case f.Resource == kube.Nodes:
			sight.NoNodes = true
		}
		if f.need != addOn {
			gaps = append(gaps, gap{f.missed(errs[i]), informer.synced})
		}
	}
	if !cache.WaitForCacheSync(ctx.Done(), synced...) {
		return nil, ctx.Err()
	}
	w.Sink(topology.Synced{Sight: sight})
	return gaps, nil
}

// permittedServices gives those of every namespace if it may, since a workload's dependencies need not be in its own.
func (w *Watcher) permittedServices(ctx context.Context, sight *topology.Sight) ([]feed, Gaps) {
	everywhere := (&Watcher{Cluster: w.Cluster}).feeds(services...)
	if sight.AllServices = !slices.ContainsFunc(tryAll(ctx, everywhere), refused); sight.AllServices {
		return everywhere, nil
	}
	near := w.feeds(services...)
	if sight.NoServices = slices.ContainsFunc(tryAll(ctx, near), refused); sight.NoServices {
		return nil, Gaps{{words: "services or their endpointslices, which you may not list"}}
	}
	return near, Gaps{{words: "services in other namespaces, which you may not list"}}
}

func (f feed) missed(err error) string {
	if errors.Is(f.cluster.Explain("list", f.Resource, err), kube.ErrNotInstalled) {
		return "policies and records, as Suture's CRDs are not installed, or not all of them"
	}
	return forbidden(f.Resource)
}

func tryAll(ctx context.Context, feeds []feed) []error {
	errs := make([]error, len(feeds))
	var wg sync.WaitGroup
	for i, f := range feeds {
		wg.Go(func() { errs[i] = f.try(ctx) })
	}
	wg.Wait()
	return errs
}

// try lists and then watches, since a person may have the one permission without the other.
func (f feed) try(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	list, err := f.page(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	from := metav1.ListOptions{ResourceVersion: list.(client.ObjectList).GetResourceVersion(), FieldSelector: f.fields}
	stream, err := f.cluster.Watch(ctx, f.newList(), &client.ListOptions{Namespace: f.namespace, Raw: &from})
	if err == nil {
		stream.Stop()
	}
	return err
}
