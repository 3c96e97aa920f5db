package decide

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
)

// sameStory is semantic equality, but for the time of the update and the fault vector. It is written out, since
// reflection would take longer than all the rest of a decision. A test holds it to every field.
func sameStory(a, b *v1alpha1.HealthStatus) bool {
	return a.ObservedGeneration == b.ObservedGeneration && a.Phase == b.Phase && a.Cause == b.Cause && a.Culprit == b.Culprit && a.Summary == b.Summary &&
		a.Action == b.Action && a.Reason == b.Reason && a.Message == b.Message && a.Mode == b.Mode && a.Policy == b.Policy &&
		a.Revision == b.Revision && a.RevisionSteady == b.RevisionSteady &&
		a.Since.Equal(&b.Since) && a.NextAt.Equal(&b.NextAt) && a.ScaleUpHeldUntil.Equal(&b.ScaleUpHeldUntil) &&
		slices.Equal(a.Evidence, b.Evidence) && slices.Equal(a.Warnings, b.Warnings) && slices.Equal(a.Affected, b.Affected) &&
		slices.EqualFunc(a.Dependencies, b.Dependencies, sameDependency) && slices.EqualFunc(a.Gates, b.Gates, sameVerdict) &&
		slices.EqualFunc(a.Conditions, b.Conditions, sameCondition) && sameBlame(a.Blame, b.Blame)
}

func sameDependency(a, b v1alpha1.Dependency) bool {
	return a.Culprit == b.Culprit && a.Source == b.Source && a.Via == b.Via && a.Optional == b.Optional && a.ReturnedAt.Equal(&b.ReturnedAt) && a.FellAt.Equal(&b.FellAt)
}

func sameVerdict(a, b v1alpha1.GateVerdict) bool {
	return a.Gate == b.Gate && a.Reason == b.Reason && a.Message == b.Message && a.Until.Equal(&b.Until)
}

func sameCondition(a, b metav1.Condition) bool {
	return a.Type == b.Type && a.Status == b.Status && a.ObservedGeneration == b.ObservedGeneration && a.Reason == b.Reason && a.Message == b.Message &&
		a.LastTransitionTime.Equal(&b.LastTransitionTime)
}

func sameBlame(a, b *v1alpha1.Blame) bool {
	if a == nil || b == nil {
		return a == b
	}
	return slices.Equal(a.Grounds, b.Grounds) && a.GoodSince.Equal(&b.GoodSince) && a.PeakBlastRadius == b.PeakBlastRadius
}
