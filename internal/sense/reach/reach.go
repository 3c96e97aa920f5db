// Package reach checks whether each kubelet can be reached, often and cheaply. It sends no credentials.
package reach

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

const (
	// A turn's checks begin together. It costs more to wake the process than to make one, and a brief fault in this
	// replica's own network then silences all kubelets or none.
	checkEvery  = 500 * time.Millisecond
	mostPerTurn = 100
	// timeout ends a check before its next turn, so that two misses take no more than two turns and one timeout.
	// It leaves time for TCP to send a lost segment again, after 200 ms.
	timeout = 400 * time.Millisecond
	// While a check is in flight the loop wakes at each heartbeat, so a longer absence than stallAfter means that this process was not running.
	heartbeat  = 50 * time.Millisecond
	stallAfter = timeout / 2
)

// Checker checks the kubelets in turn, so that each has its first miss before any has its second.
type Checker struct {
	// Kubelets gives those to check, and Sink takes a KubeletChecked for each check. Both are called from Run's own goroutine.
	Kubelets func() []model.Kubelet
	Sink     func(topology.Event)
	// Dial is the system's, if nil. It must return once its context ends.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// A run is the state of one call to Run.
type run struct {
	*Checker
	// queue has the next to be checked at its front.
	queue                []*line
	outcomes             chan outcome
	checking             sync.WaitGroup
	next, awake, stalled time.Time
	// known are the kubelets that the queue was made from.
	known    []model.Kubelet
	inFlight int
}

type outcome struct {
	line  *line
	began time.Time
	verdict
}

// Run checks until ctx ends, and returns once no check is in flight.
func (c *Checker) Run(ctx context.Context) {
	r := &run{Checker: c, outcomes: make(chan outcome)}
	for alarm := time.NewTimer(0); ctx.Err() == nil; alarm.Reset(r.rest()) {
		select {
		case <-ctx.Done():
		case o := <-r.outcomes:
			r.noteAwake()
			r.deliver(ctx, o)
		case <-alarm.C:
			if r.noteAwake(); !r.awake.Before(r.next) {
				r.follow(c.Kubelets())
				r.turn(ctx)
			}
		}
	}
	r.checking.Wait()
	for _, l := range r.queue {
		l.hangUp()
	}
}

func (r *run) rest() time.Duration {
	if r.inFlight == 0 {
		return time.Until(r.next)
	}
	return min(time.Until(r.next), heartbeat)
}

// follow keeps the order of those that stay.
func (r *run) follow(kubelets []model.Kubelet) {
	if slices.Equal(kubelets, r.known) {
		return
	}
	r.known = kubelets
	fresh := make(map[target]bool, len(kubelets))
	for _, k := range kubelets {
		fresh[targetOf(k)] = k.Address != ""
	}
	r.queue = slices.DeleteFunc(r.queue, func(l *line) bool {
		if l.gone = !fresh[l.target]; l.gone && !l.busy {
			l.hangUp()
		}
		delete(fresh, l.target)
		return l.gone
	})
	for _, k := range kubelets {
		if fresh[targetOf(k)] {
			r.queue = append(r.queue, &line{target: targetOf(k), dial: r.Dial})
		}
	}
}

// turn checks the front of the queue.
func (r *run) turn(ctx context.Context) {
	r.noteAwake()
	if r.next = r.next.Add(checkEvery); !r.next.After(r.awake) {
		r.next = r.awake.Add(checkEvery) // lost time is not made up
	}
	for range min(len(r.queue), mostPerTurn) {
		l := r.queue[0]
		r.queue = append(r.queue[1:], l)
		if !l.busy && !r.awake.Before(l.restUntil) {
			r.begin(ctx, l, r.awake)
		}
	}
}

func (r *run) begin(ctx context.Context, l *line, now time.Time) {
	l.busy = true
	r.inFlight++
	r.checking.Go(func() {
		select {
		case r.outcomes <- outcome{l, now, l.check(ctx)}:
		case <-ctx.Done():
			l.hangUp()
		}
	})
}

func (r *run) noteAwake() {
	now := time.Now()
	if r.inFlight > 0 && now.Sub(r.awake) > stallAfter {
		r.stalled = now
	}
	r.awake = now
}

func (r *run) deliver(ctx context.Context, o outcome) {
	o.line.busy = false
	r.inFlight--
	ourFault := o.void || o.answer == topology.Silent && r.stalled.After(o.began)
	switch {
	case o.line.gone:
		o.line.hangUp()
	case !ourFault && ctx.Err() == nil:
		r.Sink(topology.KubeletChecked{Node: o.line.node, Answer: o.answer, Words: o.words})
	}
}
