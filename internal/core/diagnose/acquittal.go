package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// storedBlame is what the status keeps of the present blame. One that is left from an earlier blame is not taken for it.
func (h *host) storedBlame() v1alpha1.Blame {
	status, began := &h.patient.Record.Status, h.state.Cordon.Blame.Time
	// A blame from the future is later than any status.
	earlier := status.UpdatedAt.Time.Before(began.Truncate(time.Second)) && !began.After(h.ward.now)
	if status.Blame == nil || began.IsZero() || earlier {
		return v1alpha1.Blame{}
	}
	return *status.Blame
}

// review brings a blame up to date, and ends it if it has run its course or was mistaken.
func (h *host) review() {
	stored := h.storedBlame()
	h.grounds = slices.Concat(h.state.Cordon.Blame.Grounds, h.fresh)
	for _, g := range stored.Grounds {
		h.grounds = append(h.grounds, model.Ground(g))
	}
	slices.Sort(h.grounds)
	if h.grounds = slices.Compact(h.grounds); !h.bad() {
		if h.goodSince = stored.GoodSince.UTC(); h.goodSince.IsZero() || h.goodSince.Sub(h.ward.now) > policy.WindowSlack { // by a clock that was ahead
			h.goodSince = model.Second(h.ward.now).Time
		}
		h.wakeAt(h.clearsAt())
	}
	if h.state.Cordon.Blamed() && !h.state.Latched && h.state.Open == 0 && !h.unsureOf(h) {
		h.acquittal = h.acquit()
		h.weighLatch()
	}
}

// weighLatch waits until the blame can no longer turn out to be mistaken, since nothing but a person ends a latch.
func (h *host) weighLatch() {
	if h.state.Cordon.Relapses < policy.RelapsesToLatch {
		return
	}
	sureAt := h.state.Cordon.Blame.Time.Add(policy.Together)
	h.wakeAt(sureAt)
	doubtful := h.onlyOn(model.GroundUnreachable) || (h.onlyOn(model.GroundPods) && h.ward.now.Before(sureAt))
	if h.acquittal.Reason == model.ReasonCleared || (!h.acquittal.Holds() && !doubtful) {
		h.latches, h.acquittal = true, model.Verdict{}
	}
}

func (h *host) onlyOn(g model.Ground) bool { return slices.Equal(h.grounds, []model.Ground{g}) }

// clearAfter doubles with each relapse.
func (h *host) clearAfter() time.Duration {
	return h.ward.book.Nodes.ClearAfter << min(h.state.Cordon.Relapses, policy.RelapsesToLatch)
}

func (h *host) clearsAt() time.Time {
	if h.goodSince.IsZero() {
		return time.Time{}
	}
	if h.unmeasured() {
		return h.goodSince.Add(max(h.clearAfter(), policy.Memory))
	}
	return h.goodSince.Add(h.clearAfter())
}

// unmeasured is true while a signal that it was blamed on is unknown. That is not good, though it cannot hold the taint for ever.
func (h *host) unmeasured() bool {
	return !h.gone && slices.ContainsFunc(model.NodeDimensions, func(d model.Dimension) bool {
		return slices.Contains(h.grounds, model.SignalGround(d)) && !h.Signals.Readings[d].Known
	})
}

func (h *host) quiet() bool { return !h.goodSince.IsZero() && !h.ward.now.Before(h.clearsAt()) }

func (h *host) acquit() model.Verdict {
	switch {
	case h.Ignored:
		return model.Verdict{Reason: model.ReasonRetracted, Message: "The policy no longer selects the node."}
	case h.gone && h.quiet():
		return model.Verdict{Reason: model.ReasonNodeGone, Message: "The node has been deleted."}
	case h.onlyOn(model.GroundUnreachable) && len(h.fresh) == 0 && h.Renewed.After(h.state.Cordon.Blame.Time):
		return model.Verdict{Reason: model.ReasonPathAtFault, Message: "It has renewed its Lease, so the fault was in the path from Suture to its kubelet."}
	case h.mistaken():
		return model.Verdict{Reason: model.ReasonRetracted, Message: "Pods have since failed in the same way on other nodes, so the fault is not this node's."}
	case h.quiet() && h.unmeasured():
		return model.Verdict{Reason: model.ReasonCleared, Message: "What it was blamed on cannot be measured, and nothing else has been bad for a long time."}
	case h.quiet():
		return model.Verdict{Reason: model.ReasonCleared, Message: fmt.Sprintf("Its signals have been good for %s.", model.Span(h.clearAfter()))}
	default:
		return model.Verdict{}
	}
}

// mistaken is true once the pods that singled a node out are seen to have been the front of something wider, or to have taken their
// trouble with them. Either the registry fails them elsewhere too; or most of their workloads have no steady pod, as many pods
// have fallen elsewhere, and chance explains the lot.
func (h *host) mistaken() bool {
	if len(h.storedBlame().Grounds) == 0 || len(h.accusing)+len(h.signs) > 0 || !h.onlyOn(model.GroundPods) {
		return false
	}
	accusers, down, unpulled := h.patient.Record.Status.Affected, 0, false
	for _, workload := range accusers {
		c := h.ward.bySubject[model.SubjectOf(workload)]
		if c == nil || len(c.failsOn) == 0 {
			continue
		}
		if c.steady == 0 {
			down++
		}
		unpulled = unpulled || slices.ContainsFunc(c.ailments, func(a ailment) bool { return a.pod.ImageRuns && c.followed(a.pod) })
	}
	if unpulled && h.count(func(f *failure) bool { return !f.pod.ImageRuns }) == 0 {
		return true
	}
	fellows := h.fellows(h.state.Cordon.Blame.Time)
	return 2*down > len(accusers) && fellows >= len(accusers) && !h.ward.beyondChance(len(accusers), fellows, h)
}

// peak is its highest blast radius while it has been blamed, from now, its status and its journal.
func (h *host) peak() float64 {
	now, _ := h.blastRadius(nil)
	if !h.blamed {
		return now.Value
	}
	return max(now.Value, h.storedBlame().PeakBlastRadius, cmp.Or(h.state.Cordon.Blame.Vector[model.BlastRadius], &model.Sample{}).Value)
}
