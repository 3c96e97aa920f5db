package decide

import (
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// fillIn says what must be written for the record to show this decision. For a subject whose
// story has not moved on, that is nothing.
func (h *hearing) fillIn(change *model.RecordChange, status *v1alpha1.HealthStatus, word model.Verdict) {
	// An answer that is moments away may change the cause. A sick control plane is spared every write but an undo's.
	if (h.Patient.Wiring.Awaiting != model.Subject{} || h.controlPlane.Sick != "") && len(h.passed) == 0 && !h.Undoing {
		return
	}
	if j := h.journalled(status.Phase, word); !j.Equal(h.Patient.Record.Journal) {
		change.Journal = h.withVector(j)
	}
	switch {
	case len(h.passed) > 0:
		// Nothing delays a repair. The next evaluation writes the status, from what came of it.
	case change.Journal == nil && h.awaitsLook():
	case change.Journal == nil && len(status.Warnings) == 0 && h.expired(status.Phase):
		change.Remove = true
	case h.statusDue(status, change.Journal != nil):
		change.Status = new(*status)
	}
}

// journalled adds the intent to repair, or the reason for holding back.
func (h *hearing) journalled(phase v1alpha1.Phase, word model.Verdict) model.Journal {
	if len(h.passed) > 0 {
		return journal.Append(h.Journal, h.intent(), h.now)
	}
	held := phase == v1alpha1.Deferred || word.Reason == model.ReasonLatched
	brief := slices.Contains([]model.Reason{model.ReasonNotSickYet, model.ReasonAboutToRetry, model.ReasonPace, model.ReasonNotLookedYet}, word.Reason) || h.awaitsLook()
	if !held || brief || h.Finding == nil || !h.Finding.Sick || h.Patient.Kind == model.KindOutage { // which writes its own
		return h.Journal
	}
	if word.Reason == model.ReasonNoCure { // an Event is read alone, and advice means little without the fault
		word.Message = h.Finding.Summary + " " + word.Message
	}
	return journal.Defer(h.Journal, model.Entry{
		Action: h.Finding.Step, Cause: h.Finding.Cause, Revision: h.Patient.Latest, Reason: word.Reason, Message: word.Message,
	}, h.now)
}

func (h *hearing) intent() model.Entry {
	if h.passed[0].HandsOver() {
		return h.handOffIntent(h.passed[0])
	}
	e := model.Entry{Action: h.passed[0].Step(), Outcome: model.Intended, Cause: v1alpha1.CauseNode, Revision: h.Patient.Latest}
	if h.Finding != nil {
		e.Cause = h.Finding.Cause
	}
	e.Released = h.Cohort != nil && h.Cohort.Released
	if h.Finding != nil && h.Finding.Culprit.Kind == model.KindOutage {
		e.Outage = h.Finding.Culprit.Name
	}
	for _, p := range h.Patient.Pods {
		if p.Created.After(e.Newest) {
			e.Newest = p.Created.UTC()
		}
	}
	for _, a := range h.passed {
		t := model.Target{Placement: model.Placement{Name: a.Target.Name, UID: a.Target.UID}, Op: a.Op, DryRun: a.DryRun, Outcome: model.Intended}
		if pod := h.Patient.Pod(a.Target.UID); pod != nil {
			t.Placement = pod.Placement()
		}
		e.Targets = append(e.Targets, t)
	}
	return e
}

func (h *hearing) expired(phase v1alpha1.Phase) bool {
	if phase != v1alpha1.Healthy && h.Patient.Presence == model.Watched {
		return false
	}
	record, expiry := &h.Patient.Record, journal.Expiry(h.Patient.Record)
	// Jobs and bare pods come and go under ever new names, and are never repaired, so there is nothing to remember.
	fleeting := h.Patient.Gone() && record.Unreadable == "" && (h.Patient.Kind == model.KindJob || h.Patient.Kind == model.KindPod)
	if record.Version == "" || fleeting || h.now.Before(expiry) {
		return record.Version != "" && fleeting
	}
	if phase == v1alpha1.Healthy || h.Patient.Presence == model.Deleted {
		return true
	}
	// An owner that Suture does not watch may only be between pods, so it must stay away for as long again.
	return h.Patient.Gone() && record.Status.Reason == string(model.ReasonWorkloadGone) && h.now.Sub(record.Status.UpdatedAt.Time) >= policy.Retention
}

// statusDue lets news through at once, and spaces out every other change.
func (h *hearing) statusDue(status *v1alpha1.HealthStatus, news bool) bool {
	record := &h.Patient.Record
	stored := &record.Status
	switch {
	case status.Phase == v1alpha1.Healthy && (record.Version == "" || stored.Phase == v1alpha1.Healthy) && !warningDue(status, stored) && !sleptOut(status, stored):
		return false // a well workload's rollouts and scaling are no business of its record's
	case !h.vectorDue(status.Vector) && sameStory(status, stored):
		return false
	case !status.ScaleUpHeldUntil.Equal(&stored.ScaleUpHeldUntil): // a hold waits for this write
		return true
	case news, h.Undoing, stored.Phase == "", stored.Phase != status.Phase && status.Phase != v1alpha1.Suspect && status.Phase != v1alpha1.Deferred:
		return true
	}
	due := stored.UpdatedAt.Add(policy.StatusInterval)
	h.Next = model.Sooner(h.now, h.Next, due)
	return !h.now.Before(due) || stored.UpdatedAt.After(h.now)
}

// warningDue is true if the record of a well workload has the wrong warnings, or was written for them while it was starting.
func warningDue(status, stored *v1alpha1.HealthStatus) bool {
	settled := stored.Reason == string(model.ReasonHealthy) || model.Reason(stored.Reason).OfSleep()
	return !slices.Equal(status.Warnings, stored.Warnings) || (len(stored.Warnings) > 0 && !settled)
}

// sleptOut is true if a Healthy record speaks of a sleep that is over. The turns of a client that waits are not worth a write.
func sleptOut(status, stored *v1alpha1.HealthStatus) bool {
	was, is := model.Reason(stored.Reason), model.Reason(status.Reason)
	return was.OfSleep() && is != was && (was == model.ReasonAsleep || is == model.ReasonAsleep || is == model.ReasonHealthy)
}
