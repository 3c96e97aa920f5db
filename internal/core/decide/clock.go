package decide

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// farAhead is more than a back-off ever is.
const farAhead = policy.MaxBackOff + policy.MaxBackOff*policy.JitterPercent/100

// journalWaits are the waits that run from a time in the journal, but for those that call a person as it is.
var journalWaits = []model.Reason{
	model.ReasonAttemptOpen, model.ReasonBackOff, model.ReasonNotDone, model.ReasonThrottled, model.ReasonAwaitingCanary,
	model.ReasonAwaitingTaint, model.ReasonBlastRadius, model.ReasonUnlikelyToHelp,
}

// heedClock calls a person where a wait is long because the journal was written by a clock that was far ahead of this one.
// Suture cannot tell which of the two is wrong, so it waits all the same.
func (h *hearing) heedClock(phase v1alpha1.Phase, word model.Verdict) (v1alpha1.Phase, model.Verdict) {
	var until time.Time
	if slices.Contains(journalWaits, word.Reason) {
		until = word.Until
	}
	for i := range h.Journal {
		if e := &h.Journal[i]; e.Outcome == model.Intended && !word.Reason.NeedsPerson() { // which holds up all else until its window has closed
			until = model.Later(until, e.WindowEnd)
		}
	}
	if until.Before(h.now.Add(farAhead)) {
		return phase, word
	}
	i := slices.IndexFunc(h.Journal, func(e model.Entry) bool { return model.Later(e.Time, e.Ended).Sub(h.now) > time.Minute })
	if i < 0 {
		return phase, word
	}
	return v1alpha1.Deferred, model.Verdict{Reason: model.ReasonCannotAct, Until: until, Message: fmt.Sprintf(
		"Its journal has an entry from %s, which is in the future, and Suture is waiting from then. Check the clocks of its replicas' nodes. To forget its past and go on: kubectl delete %s",
		model.Later(h.Journal[i].Time, h.Journal[i].Ended).Format(time.RFC3339), h.Patient.RecordSubject().Args())}
}
