package escalate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// statusOf has no count of tries and no time of the next, so a destination that stays down causes no write.
func statusOf(d *model.Destination, messages []v1alpha1.Message, waiting int32, a Attempts, now time.Time) v1alpha1.DestinationStatus {
	s := v1alpha1.DestinationStatus{Version: Version, Messages: messages, Undelivered: waiting}
	for _, m := range messages {
		if m.EndedAt.IsZero() {
			s.Open++
		}
		if m.State != v1alpha1.MessageSent {
			s.Undelivered++
		}
	}
	if s.Undelivered == 0 && (d.Service() != model.Alertmanager || len(messages) == 0) { // no call will show that it is back
		a.Failure = model.Verdict{}
	}
	word := cmp.Or(a.Obstacle, a.Failure, refusal(d, messages), fullness(messages), unknownReason(d),
		model.Verdict{Reason: model.ReasonActive, Message: "Suture has taken it in."})
	s.ObservedGeneration = d.Generation
	s.Conditions = model.Conditions(d.Status.Conditions, d.Generation, word, now,
		model.Flag{Type: v1alpha1.ConditionReady, Holds: word.Reason == model.ReasonActive},
		model.Flag{Type: v1alpha1.ConditionStalled, Holds: word.Reason != model.ReasonActive && word.Reason != model.ReasonUndelivered})
	return s
}

// StoredFailure is a status's word on the last call. It stands until there is another, whoever leads by then.
func StoredFailure(s *v1alpha1.DestinationStatus) model.Verdict {
	if c := meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionReady); c != nil && c.Reason == string(model.ReasonUndelivered) {
		return model.Verdict{Reason: model.ReasonUndelivered, Message: c.Message}
	}
	return model.Verdict{}
}

func refusal(d *model.Destination, messages []v1alpha1.Message) model.Verdict {
	i := slices.IndexFunc(messages, func(m v1alpha1.Message) bool { return m.State == v1alpha1.MessageRefused })
	if i < 0 {
		return model.Verdict{}
	}
	check := map[model.Service]string{
		model.PagerDuty: "Check the routing key", model.Slack: "Check that the webhook and its channel still exist",
	}[d.Service()]
	return model.Verdict{Reason: model.ReasonRefused, Message: fmt.Sprintf(
		"It has turned down the message about %s. %s; Suture sends that again once the spec or the Secret changes.",
		model.SubjectOf(messages[i].Subject), cmp.Or(check, "See its log"))}
}

func fullness(messages []v1alpha1.Message) model.Verdict {
	if len(messages) < v1alpha1.MaxMessages {
		return model.Verdict{}
	}
	return model.Verdict{Reason: model.ReasonFull, Message: fmt.Sprintf("It has %d messages, and takes no more until one ends. Narrow its reasons.", len(messages))}
}

func unknownReason(d *model.Destination) model.Verdict {
	for _, reason := range d.Spec.Reasons {
		if !model.Reason(reason).NeedsPerson() {
			return model.Verdict{Reason: model.ReasonInvalidDestination, Message: fmt.Sprintf(
				"reasons has %q, which is none that needs a person, as Latched, BadRelease, BlockedByPDB, AwaitingApproval and RunFailed are.", reason)}
		}
	}
	return model.Verdict{}
}
