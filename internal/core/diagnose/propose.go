// Package diagnose is the proposer for workloads. It judges the attempt that is under way, works
// out whose fault a failure is, and proposes the pods that are worth replacing. Whether they may
// be replaced now is for the gates to say.
package diagnose

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// chart is one patient, examined at one time under its settings.
type chart struct {
	*model.Patient
	settings policy.Settings
	now      time.Time

	ailments []ailment
	// Each ailment moves from unexplained to the group of the first row that fits it.
	unexplained []ailment
	groups      []group
	steady      int
	// next is the earliest time at which a timer runs out.
	next time.Time
	// judgedBy is when the open attempts will be judged, if nothing changes.
	judgedBy time.Time
}

// Propose says what is wrong with each patient of a Snapshot, in their order, and what would mend it.
func Propose(s *model.Snapshot, book *policy.Book) []model.Proposal {
	charts := make([]*chart, len(s.Patients))
	for i := range s.Patients {
		charts[i] = newChart(&s.Patients[i], book.For(&s.Patients[i]), s.Time)
	}
	// A row sees every workload before the next row sees any, since a cause may span them.
	for _, r := range rows {
		for _, c := range charts {
			c.explain(r)
		}
	}
	proposals := make([]model.Proposal, len(charts))
	for i, c := range charts {
		proposals[i] = c.propose()
	}
	return proposals
}

func newChart(p *model.Patient, s policy.Settings, now time.Time) *chart {
	c := &chart{Patient: p, settings: s, now: now}
	for i := range p.Pods {
		c.note(examine(&p.Pods[i], s, now))
	}
	c.unexplained = slices.SortedStableFunc(slices.Values(c.ailments), longestSickFirst)
	return c
}

func (c *chart) propose() model.Proposal {
	proposal := model.Proposal{Steady: c.steady, RevisionSteady: c.proven(c.Latest), Standing: c.standing()}
	lead, ailing := c.lead()
	// What keeps a workload from having pods speaks for it, unless one that it has can be healed meanwhile.
	if finding, word := c.podless(); finding != nil && !c.repairDue(lead) {
		proposal.Finding, proposal.Standing = finding, word
	} else if ailing {
		proposal.Finding, proposal.Actions = c.finding(lead), c.actions(lead)
		proposal.Standing = c.standingOf(lead, proposal.Finding)
	}
	proposal.Journal = c.followUp(proposal.Finding == nil && c.settled())
	proposal.Next, proposal.JudgedBy = c.next, c.judgedBy
	return proposal
}

func (c *chart) note(a ailment) {
	c.wakeAt(a.sickAt)
	if a.symptom != none {
		c.ailments = append(c.ailments, a)
	}
	if steady(a.pod, c.settings, c.now) {
		c.steady++
	} else if a.pod.Ready {
		c.wakeAt(a.pod.Timers.Since.Add(c.settings.SteadyAfter))
	}
}

func (c *chart) wakeAt(t time.Time) { c.next = model.Sooner(c.now, c.next, t) }

// settled is true when the workload has all its pods, and none that has lapsed is still to prove itself.
func (c *chart) settled() bool {
	ready := 0
	for i := range c.Pods {
		p := &c.Pods[i]
		if lapsed(p) && !steady(p, c.settings, c.now) {
			return false
		}
		if p.Ready {
			ready++
		}
	}
	return ready >= c.Desired && (c.Desired == 0 || (c.steady > 0 && (c.Latest == "" || c.proven(c.Latest))))
}

// standing is the word on a workload that has no finding.
func (c *chart) standing() model.Verdict {
	switch {
	case c.Gone():
		return model.Verdict{Reason: model.ReasonWorkloadGone, Message: "Nothing is left of the workload."}
	case c.settled():
		return model.Verdict{Reason: model.ReasonHealthy, Message: "All of its pods are Ready."}
	case c.ReadyPods < c.Desired:
		return model.Verdict{Reason: model.ReasonStarting, Message: fmt.Sprintf("%d of %d pods are Ready, and the rest are within their time to start.", c.ReadyPods, c.Desired)}
	default:
		return model.Verdict{Reason: model.ReasonSettling, Message: fmt.Sprintf("Its pods are Ready, and will be steady once they have stayed so for %s.", model.Span(c.settings.SteadyAfter))}
	}
}

// standingOf is the word on a workload that has a finding, before any gate has spoken.
func (c *chart) standingOf(lead group, f *model.Finding) model.Verdict {
	switch {
	case lead.ailments[0].hold.Holds():
		return lead.ailments[0].hold
	case !f.Sick:
		return c.wait(lead.ailments[0])
	case lead.cause == v1alpha1.CauseRelease && f.Step == model.StepNone:
		return c.judgeRelease(lead.ailments[0].pod.Revision, f.Culprit)
	default:
		return model.Verdict{Reason: model.ReasonNoCure, Message: "A new pod would do no better: " + f.Evidence[0]}
	}
}

func (c *chart) actions(g group) []model.Action {
	var actions []model.Action
	for _, a := range g.ailments {
		if !c.worthReplacing(g.cause, a) {
			continue
		}
		action := model.Action{For: c.Subject, Target: a.pod.Ref, Op: model.Evict, DryRun: c.settings.Mode != v1alpha1.Enforce}
		if _, blocked := a.pod.BlockingBudget(); blocked && c.settings.BlockedByPDB == v1alpha1.DeleteUnready {
			action.Op = model.Delete
		}
		if !c.due(a) {
			action.Wait = c.wait(a)
		}
		actions = append(actions, action)
	}
	return actions
}

// worthReplacing is false for a bad revision's pod, unless it would come back on another; and for
// a pod that would leave its own revision for one that is failing.
func (c *chart) worthReplacing(cause v1alpha1.Cause, a ailment) bool {
	next := c.ReturnsOn(a.pod)
	if next == a.pod.Revision {
		return a.symptom.curable() && !a.hold.Holds() && cause != v1alpha1.CauseRelease
	}
	failing := func(other ailment) bool { return other.pod.Revision == next && !c.proven(next) }
	return a.symptom.curable() && !slices.ContainsFunc(c.ailments, failing)
}

func (c *chart) dueAt(a ailment) time.Time {
	if a.symptom == looping {
		return a.sickAt.Add(policy.CrashLoopWait)
	}
	return a.sickAt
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
