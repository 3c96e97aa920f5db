package decide

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// scaleUpEnd begins a hold with the first finding that calls for one, so that it is in place before the autoscaler reacts.
// There is no other until the workload has been Healthy, and has had its rest.
func (h *hearing) scaleUpEnd() metav1.Time {
	stored := &h.Patient.Record.Status
	until := stored.ScaleUpHeldUntil
	if stored.Phase == v1alpha1.Healthy && h.Finding != nil && !h.now.Before(until.Add(policy.HoldRest)) {
		until = metav1.Time{}
	}
	if until.IsZero() && h.Finding != nil && policy.BeyondScaling(h.Finding.Cause) && h.holdsScaleUp() {
		return model.Second(h.now.Add(policy.HoldFor))
	}
	return until
}

// evidence is the finding's, with a word on the autoscaler where abridging will spare it.
func (h *hearing) evidence(heldUntil time.Time) []string {
	f := h.Finding
	held := h.dueScaleUpHold(f.Cause, f.Culprit) && h.inForce(heldUntil)
	if !policy.BeyondScaling(f.Cause) || (h.Surge == model.Surge{} && !held) {
		return f.Evidence
	}
	line := fmt.Sprintf("%s %s, and more replicas will not help while %s is at fault; %s",
		h.Patient.Autoscaler.Short(), describeSurge(h.Surge), f.Culprit.Short(), h.describeHold(heldUntil))
	return slices.Insert(slices.Clone(f.Evidence), min(len(f.Evidence), v1alpha1.MaxEvidence-2), line)
}

func describeSurge(s model.Surge) string {
	switch {
	case s.Made:
		return fmt.Sprintf("has scaled it up from %d to %d", s.From, s.To)
	case s.To > 0:
		return fmt.Sprintf("wants to scale it up from %d to %d", s.From, s.To)
	default:
		return "may scale it up"
	}
}

func (h *hearing) describeHold(until time.Time) string {
	switch {
	case h.settings.ScaleUp != v1alpha1.Hold || h.settings.Mode != v1alpha1.Enforce:
		return fmt.Sprintf("to hold that for %s, give its policy scaleUp: Hold and mode: Enforce", model.Span(policy.HoldFor))
	case !h.holdsScaleUp() || until.IsZero():
		return "it is not held, as Suture leaves the workload alone"
	case !h.stillAiling(h.Finding.Culprit):
		return "it is not held while all its pods serve"
	case h.now.Before(until):
		return "it is held until " + until.UTC().Format(time.RFC3339)
	case until.Before(h.Since):
		return "it is not held, as this trouble began too soon after a hold that ended at " + until.UTC().Format(time.RFC3339)
	default:
		return "it was held until " + until.UTC().Format(time.RFC3339)
	}
}
