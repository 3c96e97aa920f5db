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
	status, began := h.patient.Record.Status, h.state.Cordon.Blame.Time
	if status.Blame == nil || began.IsZero() || status.UpdatedAt.Time.Before(began.Truncate(time.Second)) {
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
		h.goodSince = cmp.Or(stored.GoodSince.UTC(), model.Second(h.ward.now).Time)
		h.wakeAt(h.clearsAt())
	}
	if h.state.Cordon.Blamed() && !h.state.Latched && h.state.Open == 0 {
		h.acquittal = h.acquit()
	}
}

// clearAfter doubles with each relapse.
func (h *host) clearAfter() time.Duration {
	return h.ward.book.Nodes.ClearAfter << min(h.state.Cordon.Relapses, policy.RelapsesToLatch)
}

func (h *host) clearsAt() time.Time {
	if h.goodSince.IsZero() {
		return time.Time{}
	}
	return h.goodSince.Add(h.clearAfter())
}

func (h *host) quiet() bool { return !h.goodSince.IsZero() && !h.ward.now.Before(h.clearsAt()) }

func (h *host) acquit() model.Verdict {
	onlySilent := slices.Equal(h.grounds, []model.Ground{model.GroundUnreachable})
	switch {
	case h.Ignored:
		return model.Verdict{Reason: model.ReasonRetracted, Message: "The policy no longer selects the node."}
	case h.gone && h.quiet():
		return model.Verdict{Reason: model.ReasonNodeGone, Message: "The node has been deleted."}
	case onlySilent && len(h.fresh) == 0 && h.Renewed.After(h.state.Cordon.Blame.Time):
		return model.Verdict{Reason: model.ReasonPathAtFault, Message: "It has renewed its Lease, so the fault was in the path from Suture to its kubelet."}
	case len(h.signs) == 0 && h.mistaken():
		return model.Verdict{Reason: model.ReasonRetracted, Message: "As many pods have since failed on other nodes, so the fault is not this node's."}
	case h.quiet():
		return model.Verdict{Reason: model.ReasonCleared, Message: fmt.Sprintf("Its signals have been good for %s.", model.Span(h.clearAfter()))}
	default:
		return model.Verdict{}
	}
}

// peak is its highest blast radius while it has been blamed, from now, its status and its journal.
func (h *host) peak() float64 {
	now, _ := h.blastRadius(nil)
	if !h.blamed {
		return now.Value
	}
	return max(now.Value, h.storedBlame().PeakBlastRadius, cmp.Or(h.state.Cordon.Blame.Vector[model.BlastRadius], &model.Sample{}).Value)
}

// handsOff is until when Suture keeps off the node.
func (h *host) handsOff() time.Time {
	removed := h.state.Cordon.Removed
	if h.rack != nil && !h.Tainted && removed.IsZero() && h.rack.tainted(h) {
		removed = h.rack.state.Cordon.Tainted[h.Name]
	}
	if removed.IsZero() {
		return removed
	}
	return removed.Add(policy.HandsOff)
}

// untaintedByPerson is true once the taint that Suture put on is seen to be gone. An apply of the whole list of
// taints erases it with no one meaning to, and a successor's watch may take a moment to show it at all.
func (h *host) untaintedByPerson() bool {
	at, tainted := h.state.Cordon.Tainted[h.Name]
	return tainted && !h.Tainted && !h.gone && !h.TaintsApplied && h.ward.now.Sub(at) >= policy.WindowSlack
}
