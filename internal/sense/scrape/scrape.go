// Package scrape measures the fault vector: at the kubelets, node-exporter, the API server and etcd, or by PromQL.
// It works in the background, and turns whatever goes wrong into an unknown reading that says why.
package scrape

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/beat"
	"suture.dev/suture/internal/kube/ctxwait"
)

const (
	askEvery = 250 * time.Millisecond
	// often is the pace while there is trouble. Nothing is scraped more often than this.
	often = 5 * time.Second
	// centralEvery is the usual pace of the control plane and of Prometheus, whose replies are dear.
	centralEvery = 30 * time.Second
)

// View says what to measure, and takes the results. Its methods are called from several goroutines.
type View interface {
	Kubelets() []model.Kubelet
	ControlPlane() model.ControlPlane
	Apply(topology.Event)
}

// Collector is the sources that a replica measures from.
type Collector struct {
	kubelet      endpoint
	exporter     endpoint
	exporterPort int
	trialPlaces  chan struct{}
	trials       sync.WaitGroup
	// etcd has the API server first, and then etcd itself if it is configured.
	etcd       []*etcdSource
	prometheus prometheus
	replies    replies
	log        *slog.Logger
}

// Run measures until ctx ends, and returns once no scrape is in flight. It is called once.
func (c *Collector) Run(ctx context.Context, view View) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer c.trials.Wait()
	sick := func() bool { return view.ControlPlane().Sick != "" }
	tasks.Go(func() {
		repeat(ctx, sick, func() {
			if p99 := c.measureEtcd(ctx, view.ControlPlane()); ctx.Err() == nil {
				view.Apply(topology.EtcdMeasured{P99: p99})
			}
		})
	})

	tasks.Go(func() { repeat(ctx, func() bool { return false }, func() { c.replies.keep(view.Kubelets()) }) })

	nodes := newSchedule(view, c.watchNode)
	suspects := func() bool {
		return slices.ContainsFunc(view.Kubelets(), func(k model.Kubelet) bool { return k.Suspect })
	}
	for dimension := range c.prometheus.queries {
		if dimension == model.EtcdP99 {
			continue
		}
		nodes.answers[dimension] = answer{err: errNotYet}
		tasks.Go(func() {
			repeat(ctx, suspects, func() {
				a := c.prometheus.ask(ctx, dimension)
				c.noteAnswer(a, view.Kubelets())
				ctxwait.ToSend(ctx, nodes.answered, a)
			})
		})
	}
	nodes.run(ctx)
}

// repeat works at once, and then seldom; but often while there is trouble, and once more after it.
func repeat(ctx context.Context, trouble func() bool, work func()) {
	for ctx.Err() == nil {
		began, hurry := time.Now(), trouble()
		work()
		_ = ctxwait.For(ctx, often-time.Since(began))
		for !hurry && ctx.Err() == nil && time.Since(began) < centralEvery && !trouble() {
			beat.Await(ctx, askEvery)
		}
	}
}
