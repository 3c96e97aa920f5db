package decide

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// acknowledge gives the policies and pauses whose status does not yet say what Suture makes of them.
func acknowledge(directives []model.Directive, book *policy.Book, now time.Time) []model.Directive {
	var due []model.Directive
	for _, d := range directives {
		word := model.Verdict{Reason: model.ReasonActive, Message: "Suture has taken it in."}
		invalid := book.Invalid(d.Subject)
		if invalid != nil {
			word = model.Verdict{Reason: model.ReasonInvalidPolicy, Message: invalid.Error()}
		} else if d.Pause != nil && policy.Expired(d.Pause, now) {
			word = model.Verdict{Reason: "Expired", Message: "The pause has ended, and can be deleted."}
		}
		flags := []model.Flag{{Type: v1alpha1.ConditionReady, Holds: invalid == nil}, {Type: v1alpha1.ConditionStalled, Holds: invalid != nil}}
		if model.Shows(d.Status.Conditions, d.Generation, word, flags...) {
			continue
		}
		if updated := model.Conditions(d.Status.Conditions, d.Generation, word, now, flags...); !slices.Equal(updated, d.Status.Conditions) {
			d.Status = v1alpha1.DirectiveStatus{ObservedGeneration: d.Generation, Conditions: updated}
			due = append(due, d)
		}
	}
	return due
}
