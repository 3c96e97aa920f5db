package watch

import (
	"context"
	"sync"

	"k8s.io/client-go/tools/cache"

	"suture.dev/suture/internal/core/topology"
)

// crew is some informers that start and end together.
type crew struct {
	lines   lines
	ledgers []*ledger
	// hasRunbooks is nil unless the crew follows Runbooks. It is true while it has them all.
	hasRunbooks func() bool

	running sync.WaitGroup
	end     context.CancelCauseFunc
	why     func() error
}

// start returns once the informers have told of all that exists. They all end if one in a listed namespace is refused.
func (w *Watcher) start(ctx context.Context, feeds []feed, sink func(topology.Event)) (*crew, error) {
	ctx, end := context.WithCancelCause(ctx)
	c := &crew{end: end, why: func() error { return context.Cause(ctx) }}
	synced := []cache.InformerSynced{func() bool { return c.lines.lagging() == nil }}
	for _, f := range feeds {
		err := f.probe(ctx)
		if f.listed() && f.need != addOn {
			f.onRefusal = end
		}
		informer := f.informer(sink)
		c.ledgers = append(c.ledgers, informer.ledger)
		if f.Resource == runbooks.Resource {
			c.hasRunbooks = func() bool { return informer.synced() && informer.line.level() }
		}
		switch {
		case err == nil:
			c.running.Go(func() { informer.run(ctx) })
			synced = append(synced, informer.synced)
			if f.need != addOn { // an add-on may be removed, and its workloads go with it
				c.lines = append(c.lines, informer.line)
			}
		case f.need == addOn && refused(err):
			c.running.Go(func() { informer.runOnceServed(ctx) })
		default:
			end(w.Cluster.Explain("list", f.Resource, err))
			return nil, c.wait()
		}
	}
	if !cache.WaitForCacheSync(ctx.Done(), synced...) {
		return nil, c.wait()
	}
	return c, nil
}

// wait says why the crew ended, once it tells of nothing more.
func (c *crew) wait() error {
	c.running.Wait()
	return c.why()
}

// forget undoes all that the crew has told.
func (c *crew) forget() (gone topology.Several) {
	for _, l := range c.ledgers {
		gone = append(gone, l.close()...)
	}
	return gone
}
