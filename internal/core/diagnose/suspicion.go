package diagnose

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// suspicion is the finding on a node that shows a fault and is not blamed for it, with the reason why not, and since when.
func (h *host) suspicion() (*model.Finding, model.Verdict, time.Time) {
	f := &model.Finding{Cause: v1alpha1.CauseNode, Culprit: h.Subject, Step: model.StepNone, Evidence: h.evidence()}
	if len(h.fresh) > 0 && h.carried() {
		return h.carriedFinding(f)
	}
	if len(h.signs) == 0 || h.leftToOthers() || h.ward.now.Before(h.SettlesAt) {
		return nil, model.Verdict{}, time.Time{}
	}
	first := h.signs[0]
	for _, sign := range h.signs {
		if sign.Since.Before(first.Since) {
			first = sign
		}
	}
	f.Summary = fmt.Sprintf("It shows a fault: %s.", first.Ground)
	if h.widespread(first) && h.lasting(first) {
		f.Sick, f.Summary = true, fmt.Sprintf("It shows a fault that most nodes show: %s.", first.Ground)
		return f, model.Verdict{Reason: model.ReasonWidespread, Message: "No one node is to blame for that, so Suture taints none. Look for what they share, or at what reports it."}, first.Since
	}
	noteworthy := first.Since.Add(policy.SharedWait) // a blip deserves no record
	if h.wakeAt(noteworthy); h.ward.now.Before(noteworthy) && !h.state.Incident {
		return nil, model.Verdict{}, time.Time{}
	}
	return f, model.Verdict{Reason: model.ReasonNotSickYet, Until: h.lastsAt(first), Message: fmt.Sprintf(
		"This may yet pass. The node is blamed if it lasts for %s.", model.Span(h.lastsAt(first).Sub(first.Since)))}, first.Since
}

func (h *host) carriedFinding(f *model.Finding) (*model.Finding, model.Verdict, time.Time) {
	var names []string
	for _, workload := range h.Carriers {
		names = append(names, workload.String())
	}
	f.Sick, f.Cause, f.Culprit, f.Affected = true, v1alpha1.CausePod, h.Carriers[0], h.Carriers
	f.Summary = fmt.Sprintf("Its trouble began after a pod of %s came to it from a node that had the same.", strings.Join(names, " or "))
	return f, model.Verdict{
		Reason: model.ReasonFollowsWorkload, Message: "A taint would only send that pod on to the next node, so Suture sets none. Give the workload limits, or stop it.",
	}, cmp.Or(h.patient.Record.Status.Since.Time, h.ward.now)
}
