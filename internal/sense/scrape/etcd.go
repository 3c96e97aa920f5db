package scrape

import (
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/core/model"
)

const (
	processStarted = "process_start_time_seconds"

	errNoMetrics fault = "forbids Suture to get /metrics; " + applyRBAC
)

// An etcdSource is a server that times etcd.
type etcdSource struct {
	endpoint
	kind   model.SourceKind
	url    string
	timers []*timer
	// err is that of the latest scrape.
	err error
}

// A timer is one histogram, less the series that are slow by nature, such as lists.
type timer struct {
	name, label string
	only        []string
	latency     latency
}

func newTimer(name, label string, only ...string) *timer {
	return &timer{name: name + "_bucket", label: label, only: only, latency: latency{bases: map[float64]base{}}}
}

// apiServer is reached as it is for any other call, with the operator's own credentials.
func apiServer(config *rest.Config) (*etcdSource, error) {
	address, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	via, err := rest.TransportFor(config)
	return &etcdSource{
		endpoint: endpoint{
			name: "API server", via: via, timeout: centralTimeout, limit: maxAPIServerReply,
			refusals: map[status]fault{http.StatusForbidden: errNoMetrics}, absences: []error{errNoMetrics},
		},
		kind:   model.SourceAPIServer,
		url:    address.JoinPath("metrics").String(),
		timers: []*timer{newTimer("etcd_request_duration_seconds", "operation", "get", "create", "update", "delete")},
	}, err
}

func etcdItself(url string, via http.RoundTripper) *etcdSource {
	return &etcdSource{
		endpoint: endpoint{name: "etcd", via: via, timeout: nodeTimeout, limit: maxReply},
		kind:     model.SourceEtcd,
		url:      url,
		timers: []*timer{
			newTimer("etcd_disk_wal_fsync_duration_seconds", ""),
			newTimer("etcd_disk_backend_commit_duration_seconds", ""),
			newTimer("etcd_server_request_duration_seconds", "type", "Put", "Txn", "DeleteRange"),
		},
	}
}

func (c *Collector) measureEtcd(ctx context.Context, state model.ControlPlane) model.Reading {
	if !c.scrapesAny(model.EtcdP99) {
		only := c.prometheus.ask(ctx, model.EtcdP99).only()
		c.replies.note(origin{kind: model.SourceQuery, dimension: model.EtcdP99}, c.prometheus.outcome(only.err))
		return c.prometheus.reading(only)
	}
	all := make([]model.Reading, len(c.etcd))
	var scrapes sync.WaitGroup
	for i, source := range c.etcd {
		scrapes.Go(func() {
			failing := source.err != nil
			p99 := source.measure(ctx, state)
			all[i] = source.reading(p99)
			c.replies.note(origin{kind: source.kind}, source.outcome(p99.err))
			// The API server's reading would hide that what a person configured does not work.
			if i > 0 && source.err != nil && !failing && ctx.Err() == nil {
				c.log.Warn("--etcd-metrics-url gives no reading", "why", all[i].Why)
			}
		})
	}
	scrapes.Wait()
	highest := all[0]
	for _, r := range all[1:] {
		if r.Known && (!highest.Known || r.Value > highest.Value) {
			highest = r
		}
	}
	return highest
}

func (e *etcdSource) measure(ctx context.Context, state model.ControlPlane) figure {
	var reply timings
	if e.err = e.get(ctx, e.url, func(body io.Reader) error { return reply.read(body, e.timers) }); e.err != nil {
		return figure{err: e.err}
	}
	var all []figure
	for _, t := range e.timers {
		if h := reply.histograms[t]; h != nil {
			all = append(all, t.latency.take(h, reply.started, state, time.Now()))
		}
	}
	highest := all[0]
	for _, f := range all[1:] {
		highest = worse(highest, f)
	}
	return highest
}

// timings are what is kept of one reply. A reply that was read without error has a histogram.
type timings struct {
	histograms map[*timer]histogram
	started    float64
}

func (r *timings) read(reply io.Reader, timers []*timer) error {
	r.histograms = map[*timer]histogram{}
	names := []string{processStarted}
	for _, t := range timers {
		names = append(names, t.name)
	}
	err := samples(reply, names, func(s *sample) error {
		if s.name == processStarted {
			if r.started = s.value; !sound(r.started) {
				return errNumber
			}
			return nil
		}
		return r.add(timers[slices.Index(names, s.name)-1], s)
	})
	if err == nil && len(r.histograms) == 0 {
		return fault("reports no histogram of etcd's latency")
	}
	return err
}

func (r *timings) add(t *timer, s *sample) error {
	if t.label != "" && !slices.Contains(t.only, s.label(t.label)) {
		return nil
	}
	if r.histograms[t] == nil {
		r.histograms[t] = histogram{}
	}
	return r.histograms[t].add(s)
}
