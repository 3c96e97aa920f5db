package model

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
)

// Flag is one condition of a status, as it should be.
type Flag struct {
	Type  string
	Holds bool
}

func (f Flag) status() metav1.ConditionStatus {
	if f.Holds {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// Shows is true of conditions that Conditions would plainly leave as they are.
func Shows(stored []metav1.Condition, generation int64, word Verdict, wanted ...Flag) bool {
	return slices.EqualFunc(stored, wanted, func(c metav1.Condition, f Flag) bool {
		return c.Type == f.Type && c.Status == f.status() && c.Reason == string(word.Reason) && c.Message == word.Message && c.ObservedGeneration == generation
	})
}

// Conditions keeps the transition time of each condition that has not changed.
func Conditions(stored []metav1.Condition, generation int64, word Verdict, now time.Time, wanted ...Flag) []metav1.Condition {
	updated, message := slices.Clone(stored), Line(word.Message)
	for _, c := range wanted {
		meta.SetStatusCondition(&updated, metav1.Condition{
			Type: c.Type, Status: c.status(), Reason: string(word.Reason), Message: message,
			ObservedGeneration: generation, LastTransitionTime: Second(now),
		})
	}
	return updated
}

// StoredVerdicts gives the gates' verdicts as a status has them.
func StoredVerdicts(verdicts []Verdict) (stored []v1alpha1.GateVerdict) {
	stored = slices.Grow(stored, len(verdicts))
	for _, v := range verdicts {
		stored = append(stored, v.Stored())
	}
	return stored
}

// Stored gives a gate's verdict as a status has it.
func (v Verdict) Stored() v1alpha1.GateVerdict {
	return v1alpha1.GateVerdict{Gate: v.Gate, Reason: string(v.Reason), Message: Line(v.Message), Until: Second(v.Until)}
}
