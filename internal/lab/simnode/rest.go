package simnode

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// resting reports whether the pod will stay as it is until its object or its faults change.
func (p *pod) resting() bool {
	if p.stopped() {
		return !p.sandbox
	}
	return !p.over() && len(namesWhereNot(slices.Concat(p.init, p.main), (*container).resting)) == 0
}

func (c *container) resting() bool {
	return c.done || c.started() && c.termAt.IsZero() && c.run.timeless &&
		c.liveness.settled(c.run.answers) && c.readiness.settled(c.run.answers)
}

// settled reports whether further probes would only confirm the verdict.
func (p *prober) settled(answers func(*corev1.Probe) bool) bool {
	return p.spec == nil || p.verdict != undecided && p.last == (p.verdict == passing) && p.last == answers(p.spec)
}
