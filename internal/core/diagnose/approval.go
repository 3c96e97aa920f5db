package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// approval journals a person's approval, or why it is void. It is good for the nodes that it names, in the present blame alone.
func (r *rack) approval(a *model.Approval) model.Entry {
	e := model.Entry{Action: model.StepApprove, Outcome: model.Noted, Cause: v1alpha1.CauseRack, Reason: model.ReasonApprovalVoid}
	switch left := a.Expires.Sub(r.ward.now); {
	case a.Version != model.ApprovalVersion || a.Action != model.StepCordonRack || len(a.Nodes) == 0 || len(a.Nodes) > v1alpha1.MaxListed:
		e.Message = "An approval could not be read, and counts for nothing. Give one with: suture approve " + r.patient.Args()
	case left <= 0:
		e.Message = "An approval had expired before Suture saw it."
	case left > policy.LongestApproval+policy.Together:
		e.Message = fmt.Sprintf("An approval for more than %s counts for nothing.", model.Span(policy.LongestApproval))
	case !r.blamed:
		e.Message = "An approval came while the rack was not blamed, and is not kept for a later time."
	default:
		e.Reason, e.Approval = model.ReasonApproved, &model.Approval{Version: a.Version, Action: a.Action, By: model.Line(a.By), Expires: a.Expires.UTC()}
		for _, h := range r.members {
			if slices.Contains(a.Nodes, h.Name) {
				e.Approval.Nodes = append(e.Approval.Nodes, h.Name)
			}
		}
		e.Message = fmt.Sprintf("%s has approved the taint of %s.", cmp.Or(a.By, "A person"), cmp.Or(strings.Join(e.Approval.Nodes, ", "), "no node of this rack"))
	}
	return e
}
