package simnode

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

type verdict int

const (
	undecided verdict = iota
	passing
	failing
)

// prober runs one probe through one life of a container.
type prober struct {
	// spec is nil where the container has no such probe, which passes.
	spec    *corev1.Probe
	next    time.Time
	last    bool
	streak  int32
	verdict verdict
}

func newProber(spec *corev1.Probe, began time.Time) prober {
	if spec == nil {
		return prober{verdict: passing}
	}
	return prober{spec: spec, next: began.Add(seconds(spec.InitialDelaySeconds))}
}

// poll probes if it is time to. The verdict changes when a streak reaches its threshold.
func (p *prober) poll(now time.Time, answers func(*corev1.Probe) bool) {
	if p.spec == nil || now.Before(p.next) {
		return
	}
	p.next = now.Add(seconds(p.spec.PeriodSeconds))
	if answer := answers(p.spec); answer != p.last {
		p.last, p.streak = answer, 0
	}
	p.streak++
	switch {
	case p.last && p.streak >= p.spec.SuccessThreshold:
		p.verdict = passing
	case !p.last && p.streak >= p.spec.FailureThreshold:
		p.verdict = failing
	}
}

func seconds[N int32 | int64](n N) time.Duration { return time.Duration(n) * time.Second }
