package diagnose

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func (c *chart) actions(g group) []model.Action {
	var actions []model.Action
	for _, a := range g.ailments {
		if !c.worthReplacing(g.cause, a) || a.host != g.ailments[0].host {
			continue
		}
		action := model.Action{For: c.Subject, Target: a.pod.Ref, Op: model.Evict, DryRun: c.settings.Mode != v1alpha1.Enforce}
		if _, blocked := a.pod.BlockingBudget(); blocked && c.settings.BlockedByPDB == v1alpha1.DeleteUnready {
			action.Op = model.Delete
		}
		if h := c.ward.judged(a.pod.Node); h != nil {
			action.Site = h.site(c, a.pod)
		}
		switch k := c.cohort(); {
		case !c.due(a):
			action.Wait = c.wait(a)
		case c.Wiring.Awaiting != model.Subject{} && a.symptom != stranded:
			action.Wait = model.Verdict{Reason: model.ReasonNotSickYet, Message: "Suture has yet to look at " + c.name(c.Wiring.Awaiting) + ", which may explain it."}
		case action.Op == model.Delete && a.symptom == stranded && a.host.Ready:
			action.Wait = model.Verdict{Reason: model.ReasonNotSickYet, Message: fmt.Sprintf(
				"Its PodDisruptionBudget may count pod %s as Ready until Kubernetes calls its node not Ready, so Suture does not delete it before.", a.pod.Name)}
		case k != nil:
			action.Wait = k.spare(c, a)
		}
		actions = append(actions, action)
	}
	return actions
}

// worthReplacing is false for a bad revision's pod, unless it would come back on another; and for
// a pod that would leave its own revision for one that is failing.
func (c *chart) worthReplacing(cause v1alpha1.Cause, a ailment) bool {
	if a.symptom == stranded && a.host == nil { // only a node's blame weighs whether its pods may still be running
		return false
	}
	next := c.ReturnsOn(a.pod)
	if next == a.pod.Revision || ((a.need != nil || a.host != nil) && a.hold.Holds()) {
		return a.curable() && !a.hold.Holds() && cause != v1alpha1.CauseRelease
	}
	failing := func(other ailment) bool { return other.pod.Revision == next && !c.proven(next) }
	return a.curable() && !slices.ContainsFunc(c.ailments, failing)
}

func (c *chart) dueAt(a ailment) time.Time {
	if a.symptom == looping && a.host == nil && (a.need == nil || c.cycle != nil) {
		return c.afterWaking(a.sickAt.Add(policy.CrashLoopWait))
	}
	return c.afterWaking(a.sickAt)
}

func (c *chart) due(a ailment) bool { return a.sick(c.now) && !c.now.Before(c.dueAt(a)) }

func (c *chart) wait(a ailment) model.Verdict {
	v := model.Verdict{Reason: model.ReasonNotSickYet, Until: c.dueAt(a)}
	switch a.symptom {
	case rallying:
		v.Message = fmt.Sprintf("Pod %s has been crashing, and is running now. Suture leaves it alone unless it fails again.", a.pod.Name)
	case looping:
		v.Message = fmt.Sprintf("Pod %s has just begun to loop. Suture waits %s for a wider cause to show itself.", a.pod.Name, model.Span(policy.CrashLoopWait))
	case wedged:
		v.Message = fmt.Sprintf("Pod %s may yet recover. It is sick if it stays unready for %s, beyond what its probes allow.", a.pod.Name, model.Span(c.settings.UnreadyFor))
	default:
		v.Message = fmt.Sprintf("Pod %s may yet turn Ready. It has %s, beyond what its probes allow.", a.pod.Name, model.Span(c.settings.StartWithin))
	}
	return v
}
