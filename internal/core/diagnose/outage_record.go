package diagnose

import (
	"fmt"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// propose gives the outage the one finding that stands for all its members'.
func (o *outage) propose() {
	p, pace := &o.own.proposal, o.pace()
	if o.own.Record.Unreadable != "" {
		pace.Room, pace.DryRoom = 0, 0
		pace.Wait = model.Verdict{Reason: model.ReasonJournalUnreadable, Message: "The journal of their outage cannot be read. See: suture explain " + o.key.RecordName()}
	}
	p.Finding, p.Since = o.finding(), o.began
	p.Standing = model.Verdict{Reason: model.ReasonSharedOutage, Until: pace.Wait.Until, Message: "Look for what they share, such as a database. " + pace.Wait.Message}
	if o.proved() {
		p.Standing = model.Verdict{Reason: model.ReasonReleasing, Message: pace.Wait.Message}
	}
	if o.hint != nil {
		p.Dependencies = []v1alpha1.Dependency{o.hint.stored()}
	}
	o.own.wakeAt(pace.Wait.Until)
	if p.Journal = o.own.followUp(false); o.own.Record.Unreadable == "" {
		p.Journal = o.chronicle(p.Journal)
	}
}

func (o *outage) finding() *model.Finding {
	f := &model.Finding{Cause: v1alpha1.CauseUnknown, Culprit: o.key, Sick: true, Step: model.StepRestartPod}
	for _, c := range o.members {
		f.Affected = append(f.Affected, c.Subject)
	}
	f.Affected = append(f.Affected, o.unseen...)
	f.Summary = fmt.Sprintf("%d workloads began to fail together, and nothing that they are known to need is down.", len(f.Affected))
	if o.hint != nil {
		f.Culprit = o.hint.Subject
		f.Evidence = append(f.Evidence, fmt.Sprintf("%s fell just before they did. If they need it, say so: suture graph -A", o.own.name(o.hint.Subject)))
	}
	return withSymptoms(f, o.members)
}

// withSymptoms counts the ways in which the members fail. One container's name on all of them points to a sidecar.
func withSymptoms(f *model.Finding, members []*chart) *model.Finding {
	var symptoms []string
	counts := map[string]int{}
	for _, c := range members {
		if len(c.ailments) == 0 {
			continue
		}
		symptom := c.ailments[0].describeContainer()
		if counts[symptom]++; counts[symptom] == 1 && symptom != "" {
			symptoms = append(symptoms, symptom)
		}
	}
	slices.SortStableFunc(symptoms, func(a, b string) int { return counts[b] - counts[a] })
	for _, symptom := range symptoms {
		f.Evidence = append(f.Evidence, fmt.Sprintf("in %d of them, %s", counts[symptom], symptom))
	}
	return f
}

// chronicle notes the outage's turns for people. No decision rests on these entries: the attempts are in the members' journals.
func (o *outage) chronicle(j model.Journal) model.Journal {
	note := func(reason model.Reason, message string) {
		j = journal.Append(j, model.Entry{Action: model.StepNone, Outcome: model.Noted, Cause: o.cause, Reason: reason, Message: message}, o.now)
	}
	if !journal.Read(j, o.now).Incident {
		note(model.ReasonSharedOutage, o.own.proposal.Finding.Summary+" They share one canary.")
	}
	noted := j[len(j)-1].Time
	for _, canary := range failedCanaries(since(o.attempts(), o.began)) {
		message := fmt.Sprintf("The canary for pod %s of %s failed.", canary.Targets[0].Name, canary.by.Subject)
		if !canary.Ended.Before(noted) && !some(j, func(e *model.Entry) bool { return e.Message == message }) {
			note(model.ReasonPremature, message)
		}
	}
	if o.proved() && j[len(j)-1].Reason != model.ReasonReleasing {
		note(model.ReasonReleasing, "A pod has stayed Ready, so the rest are released.")
	}
	return j
}
