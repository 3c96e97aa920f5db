package decide

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// status is the one place where a record's status is made.
func (h *hearing) status(phase v1alpha1.Phase, word model.Verdict) v1alpha1.HealthStatus {
	stored := &h.Patient.Record.Status
	s := v1alpha1.HealthStatus{
		ObservedGeneration: max(1, h.Patient.Record.Generation),
		UpdatedAt:          model.Second(h.now),
		Phase:              phase,
		Action:             string(model.StepNone),
		Reason:             string(word.Reason),
		Message:            model.Line(word.Message),
		NextAt:             model.Second(word.Until),
		Mode:               h.settings.Mode,
		Policy:             v1alpha1.Reference{Kind: string(h.settings.Source.Kind), Name: h.settings.Source.Name},
		Revision:           h.Patient.Latest,
		RevisionSteady:     h.RevisionSteady,
		Since:              model.Second(h.Since),
		Dependencies:       h.Dependencies[:min(len(h.Dependencies), v1alpha1.MaxListed)],
		Warnings:           abridge(h.Patient.Wiring.Warnings),
		Vector:             storedVector(h.Vector),
		ScaleUpHeldUntil:   h.scaleUpEnd(),
		Blame:              h.Blame,
	}
	if s.Revision == "" && stored.Revision != "" { // unknown for the moment, which is no reason to forget
		s.Revision, s.RevisionSteady = stored.Revision, stored.RevisionSteady
	}
	if f := h.Finding; f != nil {
		s.Cause, s.Culprit, s.Summary, s.Evidence = f.Cause, f.Culprit.Stored(), model.Line(f.Summary), abridge(h.evidence(s.ScaleUpHeldUntil.Time))
		for _, subject := range f.Affected[:min(len(f.Affected), v1alpha1.MaxListed)] {
			s.Affected = append(s.Affected, subject.Stored())
		}
		if phase != v1alpha1.Suspect && word.Reason != model.ReasonProtected {
			s.Action = string(f.Step)
		}
	} else if phase != v1alpha1.Healthy { // the pod is gone or has rallied, and the incident goes on
		s.Cause, s.Culprit, s.Summary, s.Evidence = stored.Cause, stored.Culprit, stored.Summary, stored.Evidence
		h.nameNodeLeft(&s)
	}
	if s.Cause == "" && word.Reason == model.ReasonJournalUnreadable { // its pods are well
		s.Cause = v1alpha1.CauseUnknown
		s.Culprit = h.Patient.RecordSubject().Stored()
	}
	if phase == v1alpha1.Healing && !h.Patient.Kind.Infrastructure() {
		s.Action = string(model.StepRestartPod)
	}
	if word.Reason == model.ReasonControlPlane { // which overrides every other cause
		s.Evidence = abridge(append([]string{fmt.Sprintf("its own cause is %s: %s", s.Cause, s.Summary)}, s.Evidence...))
		s.Cause, s.Summary = v1alpha1.CauseControlPlane, "No repair begins while the control plane is sick."
		s.Culprit = model.Subject{Kind: model.KindControlPlane, Name: v1alpha1.ClusterPolicyName}.Stored()
	}
	s.Gates = h.verdicts
	s.Conditions = recordConditions(&h.Patient.Record, phase, word, h.now)
	return s
}

// storedVerdicts gives the record's own where they have not changed.
func (h *hearing) storedVerdicts(verdicts []model.Verdict) []v1alpha1.GateVerdict {
	stored := h.Patient.Record.Status.Gates
	if slices.EqualFunc(stored, verdicts, func(s v1alpha1.GateVerdict, v model.Verdict) bool { return sameVerdict(s, v.Stored()) }) {
		return stored
	}
	return model.StoredVerdicts(verdicts)
}

func recordConditions(r *model.Record, phase v1alpha1.Phase, word model.Verdict, now time.Time) []metav1.Condition {
	stalled := word.Reason.NeedsPerson()
	flags := []model.Flag{
		{Type: v1alpha1.ConditionReady, Holds: phase == v1alpha1.Healthy},
		{Type: v1alpha1.ConditionReconciling, Holds: phase != v1alpha1.Healthy && !stalled},
		{Type: v1alpha1.ConditionStalled, Holds: stalled},
	}
	if model.Shows(r.Status.Conditions, max(1, r.Generation), word, flags...) {
		return r.Status.Conditions
	}
	conditions := model.Conditions(r.Status.Conditions, max(1, r.Generation), word, now, flags...)
	// An incident is named by when it began, so a status that follows the first entry keeps that entry's time.
	if incident := r.Incident(); phase != v1alpha1.Healthy && !incident.IsZero() {
		meta.FindStatusCondition(conditions, v1alpha1.ConditionReady).LastTransitionTime = model.Second(incident.Began)
	}
	return conditions
}

// nameNodeLeft is for a pod that was moved as soon as its node was blamed, before any status had said so.
func (h *hearing) nameNodeLeft(s *v1alpha1.HealthStatus) {
	open := journal.OpenAttempts(h.Journal)
	if s.Cause == v1alpha1.CauseNode || len(open) == 0 || open[len(open)-1].Cause != v1alpha1.CauseNode || h.Patient.Kind.Infrastructure() {
		return
	}
	moved := open[len(open)-1].Targets[0]
	s.Cause, s.Culprit = v1alpha1.CauseNode, model.Subject{Kind: model.KindNode, Name: moved.Node}.Stored()
	s.Summary = fmt.Sprintf("Pod %s was on node %s, which is at fault.", moved.Name, moved.Node)
}

func abridge(evidence []string) []string {
	lines := slices.Grow([]string(nil), min(len(evidence), v1alpha1.MaxEvidence))
	for i, line := range evidence {
		if i == v1alpha1.MaxEvidence-1 && len(evidence) > v1alpha1.MaxEvidence {
			return append(lines, fmt.Sprintf("and %d more", len(evidence)-i))
		}
		lines = append(lines, model.Line(line))
	}
	return lines
}
