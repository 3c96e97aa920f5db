package decide

import (
	"cmp"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/gate"
	"suture.dev/suture/internal/core/model"
)

// handOffQuestions asks about a node only if the answer can matter, so that a hundred dead ones cost no call.
func handOffQuestions(hearings []*hearing) (questions []model.HandOffQuestion) {
	for _, h := range hearings {
		near := h.heard.HandsOver() && slices.Contains([]string{"", "back_off", gate.Remediator}, h.held.Gate)
		if q := h.HandOff.Question; q.Node != "" && (near || h.state.HandOff.Out()) {
			questions = append(questions, q)
		}
	}
	return questions
}

// awaitsLook is true in the moments before an answer, for which the record keeps its last word.
func (h *hearing) awaitsLook() bool {
	return h.held.Reason == model.ReasonNotLookedYet && (h.Patient.HandOff == nil || h.Patient.HandOff.Unknown == "")
}

func (h *hearing) enterHandOff(ledger *gate.Ledger) {
	if h.Blame != nil && !h.Patient.Gone() {
		ledger.Blamed++
	}
	if h.HandOff.Out {
		ledger.HandedOff = append(ledger.HandedOff, h.Patient.Subject)
	}
}

// handOffIntent has the node's UID in its target, since what is yet to be made has none.
func (h *hearing) handOffIntent(a model.Action) model.Entry {
	target := model.Target{Placement: model.Placement{Name: a.Target.Short(), UID: cmp.Or(a.Target.UID, h.Patient.UID)}, Op: a.Op, DryRun: a.DryRun, Outcome: model.Intended}
	return model.Entry{
		Action: a.Step(), Outcome: model.Intended, Cause: v1alpha1.CauseNode, Revision: h.Patient.Latest,
		Targets: []model.Target{target}, Template: &h.HandOff.Question.Template,
	}
}
