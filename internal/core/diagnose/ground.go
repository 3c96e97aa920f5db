package diagnose

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// freshGrounds gives what a node could be blamed on if it had no past but its probation.
func (h *host) freshGrounds() (grounds []model.Ground) {
	if h.Ignored || h.gone || h.leftToOthers() {
		return nil
	}
	if h.Lost {
		grounds = append(grounds, model.GroundLease)
	}
	if !h.Unreachable.IsZero() && h.ward.now.Sub(h.state.Cordon.PathAtFault) >= policy.PathDoubt {
		grounds = append(grounds, model.GroundUnreachable)
	}
	if h.ward.now.Before(h.SettlesAt) {
		h.wakeAt(h.SettlesAt)
		return grounds
	}
	for _, sign := range h.signs {
		if h.lasting(sign) && !h.widespread(sign) {
			grounds = append(grounds, sign.Ground)
		}
	}
	if len(h.accusing) > 0 || len(h.relapses()) > 0 {
		grounds = append(grounds, model.GroundPods)
	}
	return grounds
}

// leftToOthers is true of a node that someone else has emptied, and may well switch off.
func (h *host) leftToOthers() bool {
	return h.Cordoned && !h.Tainted && !slices.ContainsFunc(h.failures, func(f failure) bool { return f.of.Kind != model.KindDaemonSet })
}

func (h *host) onProbation() bool { return h.ward.now.Before(h.state.Cordon.Probation) }

func (h *host) lastsAt(sign model.Sign) time.Time {
	if h.onProbation() {
		return sign.Since.Add(min(policy.SharedWait, h.ward.book.Nodes.BadFor))
	}
	return sign.Since.Add(h.ward.book.Nodes.BadFor)
}

func (h *host) lasting(sign model.Sign) bool {
	h.wakeAt(h.lastsAt(sign))
	return !cmp.Or(sign.Until, h.ward.now).Before(h.lastsAt(sign))
}

// widespread is true of a sign that most nodes show, which says nothing of any one of them.
func (h *host) widespread(sign model.Sign) bool {
	n := h.ward.showing[sign.Ground]
	return n > 1 && 2*n > h.ward.snapshot.Fleet.Nodes
}

// relapses are the failures that break the probation of a node whose fault only pods show, unless other nodes have their share
// of a new trouble. One is enough if it is new, and has never been steady there. One that has may well have a fault of its own, so it takes two.
func (h *host) relapses() []failure {
	if !h.onProbation() || !h.state.Cordon.PodsMayTell {
		return nil
	}
	lifted := h.state.Cordon.Probation.Add(-policy.Probation)
	since := h.witnesses(func(f failure) bool { return f.counts() && f.began.After(lifted) })
	unproven := func(f *failure) bool { return f.pod.Timers.Scheduled.After(lifted) && !f.of.hasBeenSteady(f.pod) }
	if !some(since, unproven) && len(unrelated(since)) < policy.FewestWitnesses {
		return nil
	}
	if h.fellows(since[0].began) > len(since) {
		return nil
	}
	return since
}

// carried is true if the trouble came with a workload, so that a taint would only send it on to the next node.
// One that is out of reach is blamed whatever brought that about, or its pods would be left for dead.
func (h *host) carried() bool {
	return len(h.Carriers) > 0 && !h.onProbation() && !h.Lost && h.Unreachable.IsZero()
}

// bad is true while any live signal is, however briefly. A pod that was failing long before the blame is no such signal.
func (h *host) bad() bool { return len(h.fresh)+len(h.signs)+len(h.lingering()) > 0 }

// lastinglyBad leaves out a brief sign, one that most nodes show, and a few missed checks.
func (h *host) lastinglyBad() bool {
	return len(h.lingering()) > 0 || slices.ContainsFunc(h.fresh, func(g model.Ground) bool { return g != model.GroundUnreachable })
}

// lingering are the failures that keep a blame from ending. Where the node was only out of reach, that is blamed as soon as it
// begins and ends on the node's own word. So only later failures count, and they earn no taint that it does not have.
func (h *host) lingering() []failure {
	since := cmp.Or(h.state.Cordon.Blame.Time, h.ward.now)
	if slices.ContainsFunc(h.grounds, func(g model.Ground) bool { return !g.IsSilence() }) {
		since = since.Add(-policy.DeferFor)
	} else if !h.Tainted {
		return nil
	}
	return h.witnesses(func(f failure) bool { return f.counts() && f.began.After(since) })
}
