package scrape

import (
	"context"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
)

// A node is what is remembered of one between its scrapes.
type node struct {
	*Collector
	name       string
	kubeletURL string
	scraped    time.Time
	stall      meter
	throttles  throttles
	drops      links
	// While there is a trial, only that may touch own.
	own   exporter
	trial chan figures
}

// watchNode gives the function that scrapes a node. Its calls must not overlap.
func (c *Collector) watchNode(k model.Kubelet) func(context.Context) model.Signals {
	if k.Address == "" {
		return func(context.Context) model.Signals {
			none := failed(fault("has no IP address in its Node"), model.NodeDimensions...)
			for _, kind := range []model.SourceKind{model.SourceSummary, model.SourceCadvisor, model.SourceExporter} {
				c.noteScrape(kind, k.Node, c.kubelet, none)
			}
			return signals(c.kubelet, none, nil)
		}
	}
	at := func(port int) string { return net.JoinHostPort(k.Address, strconv.Itoa(port)) }
	n := &node{
		Collector: c, name: k.Node, kubeletURL: "https://" + at(k.Port),
		own: exporter{url: "http://" + at(c.exporterPort) + "/metrics", filter: collectors},
	}
	return n.measure
}

func (n *node) measure(ctx context.Context) model.Signals {
	var (
		scrapes                                 sync.WaitGroup
		fromSummary, fromCadvisor, fromExporter figures
		pods                                    map[string]figure
	)
	// Only a node that is being scraped often has use for a connection after this.
	kubelet, exporter, seldom := n.kubelet, n.exporter, time.Since(n.scraped) > 2*often
	kubelet.hangUp, exporter.hangUp, n.scraped = seldom, seldom, time.Now()
	if n.scrapesAny(model.MemoryStall, model.InodeExhaustion) {
		scrapes.Go(func() { fromSummary = n.measureSummary(ctx, kubelet) })
	}
	if n.scrapesAny(model.CPUThrottling, model.TransmitDrops) {
		scrapes.Go(func() { fromCadvisor, pods = n.measureCadvisor(ctx, kubelet) })
	}
	if n.exporterPort == 0 {
		fromExporter = failed(fault("is turned off by --node-exporter-port"), model.TCPRetransmits)
	} else if n.scrapesAny(exported...) {
		scrapes.Go(func() { fromExporter = n.measureExporter(ctx, exporter) })
	}
	scrapes.Wait()
	n.noteScrape(model.SourceSummary, n.name, n.kubelet, fromSummary)
	n.noteScrape(model.SourceCadvisor, n.name, n.kubelet, fromCadvisor)
	n.noteScrape(model.SourceExporter, n.name, n.exporter, fromExporter)

	s := signals(n.kubelet, fromCadvisor, pods)
	for d, f := range fromSummary {
		s.Readings[d] = n.kubelet.reading(f)
	}
	for d, f := range fromExporter {
		if kubelets, asked := s.Readings[d]; !asked || !kubelets.Known && f.err == nil {
			s.Readings[d] = n.exporter.reading(f)
		}
	}
	return s
}

// scrapesAny is false if all of the dimensions come from PromQL.
func (c *Collector) scrapesAny(dimensions ...model.Dimension) bool {
	return slices.ContainsFunc(dimensions, func(d model.Dimension) bool { return c.prometheus.queries[d] == "" })
}

func (n *node) measureSummary(ctx context.Context, from endpoint) figures {
	var reply summary
	if err := from.get(ctx, n.kubeletURL+"/stats/summary", reply.read); err != nil {
		return failed(err, model.MemoryStall, model.InodeExhaustion)
	}
	now := time.Now()
	return figures{model.MemoryStall: reply.stall(&n.stall, now), model.InodeExhaustion: reply.inodes(now)}
}

func (n *node) measureCadvisor(ctx context.Context, from endpoint) (figures, map[string]figure) {
	var reply cadvisor
	if err := from.get(ctx, n.kubeletURL+"/metrics/cadvisor", reply.read); err != nil {
		return failed(err, model.CPUThrottling, model.TransmitDrops), nil
	}
	now := time.Now()
	highest, pods := n.throttles.take(&reply, now)
	return figures{model.CPUThrottling: highest, model.TransmitDrops: n.drops.take(reply.interfaces, now)}, pods
}

func signals(source endpoint, node figures, pods map[string]figure) model.Signals {
	return model.Signals{Readings: readings(source, node), Throttling: readings(source, pods)}
}

func readings[K comparable](source endpoint, all map[K]figure) map[K]model.Reading {
	worded := make(map[K]model.Reading, len(all))
	for key, f := range all {
		worded[key] = source.reading(f)
	}
	return worded
}
