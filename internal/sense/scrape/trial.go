package scrape

import (
	"context"
	"time"
)

// A trial is a scrape of an exporter that has not answered, or not last time. It has a place of its own,
// since where a firewall drops the port, each would hold its node's place in a lane until it timed out.
const (
	mostTrials = 32
	// trialGrace lets an exporter that is there give its figures with the kubelet's.
	trialGrace = 250 * time.Millisecond
)

func (n *node) measureExporter(ctx context.Context, from endpoint) figures {
	if n.trial != nil && len(n.trial) == 0 {
		return failed(errNotYet, exported...)
	}
	if n.trial != nil {
		<-n.trial // its figures are old by now, but its counts begin the rates
		n.trial = nil
	}
	switch x := &n.own; {
	case time.Now().Before(x.restUntil):
		return failed(x.err, exported...)
	case x.answered.IsZero() || x.err != nil:
		return n.tryExporter(ctx, from)
	default:
		return x.measure(ctx, from)
	}
}

func (n *node) tryExporter(ctx context.Context, from endpoint) figures {
	select {
	case n.trialPlaces <- struct{}{}:
	default:
		return failed(errNotYet, exported...)
	}
	trial := make(chan figures, 1)
	n.trials.Go(func() {
		trial <- n.own.measure(ctx, from)
		<-n.trialPlaces
	})
	select {
	case all := <-trial:
		return all
	case <-time.After(trialGrace):
		n.trial = trial
		return failed(errNotYet, exported...)
	}
}
