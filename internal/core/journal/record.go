package journal

import (
	"cmp"
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Expiry is when a record has outlived its use, unless its subject is in trouble or latched.
func Expiry(r model.Record) time.Time {
	last := r.Created
	for i := range r.Journal {
		last = model.Later(model.Later(last, r.Journal[i].Time), r.Journal[i].Ended)
	}
	return last.Add(policy.Retention)
}

// AtRest is true of a record that needs no look until its subject falls ill, or it expires.
func AtRest(r model.Record, now time.Time) bool {
	s := Read(r.Journal, now)
	return r.Status.Phase == v1alpha1.Healthy && !r.Override && r.Approval == nil && r.Unreadable == "" &&
		!s.Incident && !s.Latched && s.Open == 0 && len(r.Status.Warnings) == 0 && !model.Reason(r.Status.Reason).OfSleep()
}

// Latch holds for a subject that Suture has given up on. It is shown whether or not a repair is proposed.
func Latch(r model.Record, s State) model.Verdict {
	why := "Replacing its pods has not helped. "
	switch {
	case r.Unreadable != "":
		afresh := fmt.Sprintf("kubectl annotate %s %s-", r.Subject.RecordSubject().Args(), v1alpha1.JournalAnnotation)
		if r.Subject.Kind == model.KindNode { // a remediation that only the journal knew of goes with the record
			afresh = "kubectl delete " + r.Subject.RecordSubject().Args()
		}
		return model.Verdict{Reason: model.ReasonJournalUnreadable, Message: fmt.Sprintf(
			"The journal cannot be read, so Suture keeps it as it is and repairs nothing here: %s. Mend it, or start afresh: %s", r.Unreadable, afresh)}
	case !s.Latched:
		return model.Verdict{}
	case r.Subject.Kind == model.KindNode:
		why = "It has failed each time that its taint was lifted. "
	case r.Subject.Kind == model.KindRunbook:
		why = "Its runs have failed. "
	}
	return model.Verdict{Reason: model.ReasonLatched, Message: why + LatchAdvice(r.Subject)}
}

// LatchAdvice tells a person how a subject's latch ends.
func LatchAdvice(s model.Subject) string {
	if s.Kind == model.KindNode {
		return "It stays blamed until it is replaced, or you mend it and run: suture override " + s.Args()
	}
	if s.Kind == model.KindRunbook {
		return "Suture starts no more, until the Runbook is changed or you run: suture override " + s.Args()
	}
	return "Suture has stopped trying, until there is a new revision or you run: suture override " + s.Args()
}

// News is what people should be told of a record's change. Each turn is told once: a repeat that
// was folded is no news, and neither is a restart of Suture.
func News(about model.Ref, before, after model.Record) []model.Notice {
	if about.Kind == model.KindOutage || about.Kind == model.KindRack { // which is no object but for its record
		about = model.Ref{Subject: about.RecordSubject(), APIVersion: v1alpha1.GroupVersion.String(), UID: after.UID}
	}
	type turn struct {
		id      int
		outcome model.Outcome
	}
	turnOf := func(e model.Entry) turn { return turn{e.ID, e.Outcome} }
	told := map[turn]bool{}
	for _, e := range before.Journal {
		told[turnOf(e)] = true
	}
	var news []model.Notice
	incident := cmp.Or(before.Incident(), after.Incident())
	for _, e := range after.Journal {
		if e.Outcome != model.Intended && !told[turnOf(e)] {
			news = append(news, model.Notice{
				About: about, Step: e.Action, Outcome: e.Outcome, Cause: e.Cause,
				Reason: e.Reason, Message: e.Message, Pods: count(&e, e.Outcome), Since: cmp.Or(before.Status.Since.Time, after.Status.Since.Time),
				Incident: incident,
			})
		}
	}
	if reason := model.Reason(after.Status.Reason); reason == model.ReasonJournalUnreadable && before.Status.Reason != after.Status.Reason {
		news = append(news, model.Notice{About: about, Step: model.StepLatch, Outcome: model.Latched, Reason: reason, Message: after.Status.Message, Incident: incident})
	}
	return news
}
