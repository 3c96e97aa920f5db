// Package probe finds out whether addresses outside the cluster accept TCP connections.
package probe

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"

	"suture.dev/suture/internal/kube/beat"
	"suture.dev/suture/internal/kube/ctxwait"
)

const (
	askEvery   = 500 * time.Millisecond
	probeEvery = 2 * time.Second
	timeout    = 3 * time.Second
	// laneWidth is how many probes of one standing may be in flight.
	laneWidth = 64
)

// Answer is the outcome of probing one address.
type Answer struct {
	// Address is the host:port, as Wanted gave it.
	Address string
	Up      bool
	// Words says why it is down, and is the same each time for the same fault.
	Words string
	// Resolved is the sorted DNS answer. It is empty if there was none, as for an IP.
	Resolved string
}

// Prober probes each wanted address about every two seconds.
type Prober struct {
	// Wanted gives the host:port addresses of interest, and Sink takes every answer. Both are called
	// from Run's own goroutine, and should return promptly.
	Wanted func() []string
	Sink   func(Answer)

	// Resolve and Dial are the system's, if nil. They must return once their context ends.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// A standing is how an address last behaved. Each has a lane of its own, so that addresses that
// hang, or a flood of new ones, cannot delay those that answer.
type standing int

const (
	untried standing = iota
	prompt
	hanging
	standings
)

// A run is the state of one call to Run.
type run struct {
	*Prober
	lanes    [standings]chan struct{}
	answers  chan Answer
	watches  map[string]watch
	watching sync.WaitGroup
}

// A watch is the one goroutine that probes an address.
type watch struct {
	stop    context.CancelFunc
	stopped chan struct{}
}

// Run probes until ctx ends, and returns once no probe is in flight.
func (p *Prober) Run(ctx context.Context) {
	r := &run{Prober: p, answers: make(chan Answer), watches: map[string]watch{}}
	for i := range r.lanes {
		r.lanes[i] = make(chan struct{}, laneWidth)
	}
	defer r.watching.Wait()
	for ctx.Err() == nil {
		r.follow(ctx, p.Wanted())
		r.deliverFor(ctx, beat.Until(askEvery))
	}
}

// deliverFor passes answers to the sink for a while. It uses a deadline and no timer, for the reason that ctxwait.For does.
func (r *run) deliverFor(ctx context.Context, span time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, span)
	defer cancel()
	for {
		select {
		case <-ctx.Done():
			return
		case answer := <-r.answers:
			r.Sink(answer)
		}
	}
}

// follow starts and stops watches to match what is wanted.
func (r *run) follow(ctx context.Context, addresses []string) {
	wanted := make(map[string]bool, len(addresses))
	for _, address := range addresses {
		wanted[address] = true
		if _, ok := r.watches[address]; !ok {
			r.watches[address] = r.start(ctx, address)
		}
	}
	for address, watch := range r.watches {
		if !wanted[address] {
			watch.stop()
			<-watch.stopped // or an address that is wanted again could have two probes in flight
			delete(r.watches, address)
		}
	}
}

func (r *run) start(ctx context.Context, address string) watch {
	ctx, stop := context.WithCancel(ctx)
	stopped := make(chan struct{})
	r.watching.Go(func() {
		defer close(stopped)
		r.watch(ctx, address)
	})
	return watch{stop, stopped}
}

func (r *run) watch(ctx context.Context, address string) {
	var answer Answer
	standing := untried
	for {
		wasUp, next := answer.Up, time.Now().Add(probeEvery)
		answer, standing = r.probeIn(ctx, standing, address)
		if wasUp && !answer.Up {
			// One lost packet is no outage. The second try must not queue behind those that hang.
			answer, standing = r.probeIn(ctx, prompt, address)
		}
		if !ctxwait.ToSend(ctx, r.answers, answer) {
			return
		}
		_ = ctxwait.For(ctx, time.Until(next))
	}
}

// probeIn waits for room in a lane and probes. It gives the address's new standing.
func (r *run) probeIn(ctx context.Context, lane standing, address string) (Answer, standing) {
	if !ctxwait.ToSend(ctx, r.lanes[lane], struct{}{}) {
		return Answer{}, lane
	}
	defer func() { <-r.lanes[lane] }()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	began := time.Now()
	answer := r.probe(ctx, address)
	if !answer.Up && time.Since(began) >= probeEvery {
		return answer, hanging
	}
	return answer, prompt
}
