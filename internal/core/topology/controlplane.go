package topology

import (
	"fmt"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// controlPlane turns sick at one sign of strain, and well only once dry runs pass in a row and etcd is not slow.
type controlPlane struct {
	model.ControlPlane
	passes int
}

func (c *controlPlane) apply(event Event, now time.Time) (turned bool) {
	was := c.Sick
	switch e := event.(type) {
	case EtcdMeasured:
		if c.EtcdP99 = e.P99; c.slow(now) {
			c.Sick, c.passes = fmt.Sprintf("etcd takes over %s for one request in a hundred", model.Span(policy.SlowEtcd)), 0
		}
	case APIStrained:
		c.Sick, c.passes = e.Words, 0
	case DryRunPassed:
		if c.passes++; c.passes >= policy.DryRunsToRecover && !c.slow(now) {
			c.Sick = ""
		}
	}
	if turned = (was == "") != (c.Sick == ""); turned {
		c.Since = now
	}
	return turned
}

func (c *controlPlane) slow(now time.Time) bool {
	p99 := c.at(now).EtcdP99
	return p99.Known && p99.Value > policy.SlowEtcd.Seconds()
}

func (c *controlPlane) at(now time.Time) model.ControlPlane {
	state := c.ControlPlane
	state.EtcdP99 = current(state.EtcdP99, now)
	return state
}

// current gives a reading unless it is too old to go by, and never an unknown one without a reason.
func current(r model.Reading, now time.Time) model.Reading {
	switch {
	case r.Known && now.Sub(r.At) > policy.ReadingLasts:
		return model.Unknown("it has not been measured for over " + model.Span(policy.ReadingLasts))
	case !r.Known && r.Why == "":
		return model.Unknown("no running replica has measured it")
	default:
		return r
	}
}

// ControlPlane gives the control plane's health.
func (g *Graph) ControlPlane(now time.Time) model.ControlPlane { return g.controlPlane.at(now) }
