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
	checkEvery = 500 * time.Millisecond
	leastGap   = time.Second / 200
	// timeout ends a check before its next turn, so that two misses take no more than two turns and one timeout.
	// It leaves time for TCP to send a lost segment again, after 200 ms.
	timeout  = 400 * time.Millisecond
	askEvery = 250 * time.Millisecond
	// The loop wakes at each heartbeat, so a longer absence than stallAfter means that this process was not running.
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
	queue                       []*line
	outcomes                    chan outcome
	checking                    sync.WaitGroup
	asked, next, awake, stalled time.Time
}

type outcome struct {
	line  *line
	began time.Time
	verdict
}

// Run checks until ctx ends, and returns once no check is in flight.
func (c *Checker) Run(ctx context.Context) {
	r := &run{Checker: c, outcomes: make(chan outcome), awake: time.Now()}
	for ctx.Err() == nil {
		if time.Since(r.asked) >= askEvery {
			r.follow(c.Kubelets())
		}
		if now := time.Now(); !now.Before(r.next) {
			r.checkNext(ctx, now)
		}
		r.deliverFor(ctx, min(time.Until(r.next), heartbeat))
	}
	r.checking.Wait()
	for _, l := range r.queue {
		l.hangUp()
	}
}

// follow keeps the order of those that stay.
func (r *run) follow(kubelets []model.Kubelet) {
	r.asked = time.Now()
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

func (r *run) checkNext(ctx context.Context, now time.Time) {
	gap := max(checkEvery/time.Duration(max(len(r.queue), 1)), leastGap)
	if r.next = r.next.Add(gap); r.next.Before(now) {
		r.next = now.Add(gap) // lost time is not made up in a burst
	}
	if len(r.queue) == 0 {
		return
	}
	l := r.queue[0]
	r.queue = append(r.queue[1:], l)
	if l.busy || now.Before(l.restUntil) {
		return
	}
	l.busy = true
	r.checking.Go(func() {
		select {
		case r.outcomes <- outcome{l, now, l.check(ctx)}:
		case <-ctx.Done():
			l.hangUp()
		}
	})
}

func (r *run) deliverFor(ctx context.Context, span time.Duration) {
	wait, cancel := context.WithTimeout(ctx, span)
	defer cancel()
	for {
		select {
		case <-wait.Done():
			r.noteAwake()
			return
		case o := <-r.outcomes:
			r.noteAwake()
			r.deliver(ctx, o)
		}
	}
}

func (r *run) noteAwake() {
	now := time.Now()
	if now.Sub(r.awake) > stallAfter {
		r.stalled = now
	}
	r.awake = now
}

func (r *run) deliver(ctx context.Context, o outcome) {
	o.line.busy = false
	ourFault := o.void || o.answer == topology.Silent && r.stalled.After(o.began)
	switch {
	case o.line.gone:
		o.line.hangUp()
	case !ourFault && ctx.Err() == nil:
		r.Sink(topology.KubeletChecked{Node: o.line.node, Answer: o.answer, Words: o.words})
	}
}
