package decide

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/gate"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// appendHolds adds what other automation is asked to leave alone, given the status that was decided on.
func (h *hearing) appendHolds(holds []model.Hold, status *v1alpha1.HealthStatus) []model.Hold {
	for _, hold := range []model.Hold{
		{Workload: h.Patient.Subject, On: model.HoldPods, Until: h.podsHeldUntil()},
		{Workload: h.Patient.Subject, On: model.HoldScaleUp, Until: h.scaleUpHeldUntil(status)},
	} {
		if h.inForce(hold.Until) && h.mayHold() {
			holds = append(holds, hold)
		}
	}
	return holds
}

// inForce is false of an end that is too far off for Suture to have written it by this clock.
func (h *hearing) inForce(until time.Time) bool {
	return h.now.Before(until) && until.Sub(h.now) <= policy.HoldFor+policy.WindowSlack
}

// mayHold is true of a workload while Suture is in force there. What makes it stand back itself makes it hold back nobody.
func (h *hearing) mayHold() bool {
	return !h.Patient.Kind.Infrastructure() && h.settings.Mode == v1alpha1.Enforce && !gate.Suspended(h.bring())
}

// podsHeldUntil takes its end from the stored journal alone. An attempt that cannot be written down would begin at each evaluation.
func (h *hearing) podsHeldUntil() time.Time {
	if len(h.passed) == 0 && h.Patient.Errand.Pods == 0 && !journal.UnderRepair(h.Journal) {
		return time.Time{}
	}
	return h.state.HeldUntil
}

// scaleUpHeldUntil goes by the stored status, for the same reason.
func (h *hearing) scaleUpHeldUntil(status *v1alpha1.HealthStatus) time.Time {
	if !h.dueScaleUpHold(status.Cause, model.SubjectOf(status.Culprit)) {
		return time.Time{}
	}
	return h.Patient.Record.Status.ScaleUpHeldUntil.UTC()
}

func (h *hearing) dueScaleUpHold(cause v1alpha1.Cause, culprit model.Subject) bool {
	return policy.BeyondScaling(cause) && h.holdsScaleUp() && h.stillAiling(culprit)
}

func (h *hearing) holdsScaleUp() bool {
	p := h.Patient
	return p.Autoscaler != nil && h.settings.ScaleUp == v1alpha1.Hold && p.OptOut == "" && !policy.SystemNamespace(p.Namespace) &&
		!h.Standing.Reason.OfSleep() && h.mayHold()
}

// stillAiling bridges the moments between crashes in which a pod is Ready. It is false once all serve
// again, though the status keeps its cause until they are steady: a backlog is a good reason to scale up.
func (h *hearing) stillAiling(culprit model.Subject) bool {
	return (h.Finding != nil && h.Finding.Sick) || h.Patient.ReadyPods < h.Patient.Desired ||
		slices.ContainsFunc(h.Patient.Wiring.Needs, func(n model.Need) bool { return n.Subject == culprit && n.State == model.Down })
}
