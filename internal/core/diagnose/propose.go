package diagnose

import (
	"cmp"
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// chart is one patient, examined at one time under its settings.
type chart struct {
	*model.Patient
	ward     *ward
	settings *policy.Settings
	now      time.Time
	// state is the journal's as it is stored, and once the proposal is complete, as it is proposed.
	state journal.State
	onset onset
	// needs are those that may explain a failure.
	needs []model.Need
	// guessed are those of them that only the timing of a sleep points to, and lull the one whose sleep it waits out.
	guessed []model.Need
	lull    *model.Need
	// awaiting is what each of its pods is told while the first of its needs is down.
	awaiting string
	waking   bool
	hint     *hint
	outage   *outage
	cycle    *cohort
	proposal model.Proposal

	ailments []ailment
	// Each ailment is also in the group of the first row that fits it.
	groups []group
	steady int
	// failsOn has the node of each of its failures.
	failsOn []*host
	// next is the earliest time at which a timer runs out.
	next time.Time
	// wakingUntil is the end of the time that it has to start after its latest wake.
	wakingUntil time.Time
	// judgedBy is when the open attempts will be judged, if nothing changes.
	judgedBy time.Time
}

func newChart(w *ward, p *model.Patient) *chart {
	c := &chart{Patient: p, ward: w, settings: new(w.book.For(p)), now: w.now, state: journal.Read(p.Record.Journal, w.now)}
	c.wakingUntil = c.timeToWake()
	c.waking = c.isWaking()
	for i := range p.Pods {
		c.note(examine(&p.Pods[i], c.settings, c.now))
	}
	c.onset = c.findOnset()
	c.findNeeds()
	c.noteWaiters()
	if c.onset == (onset{}) {
		c.onset = c.findOnset()
	}
	return c
}

// follow brings the journal up to date.
func (c *chart) follow() {
	finding, _ := c.podless()
	c.proposal.Journal = c.followUp(c.lull != nil || (finding == nil && len(c.groups) == 0 && (c.settled() || c.drowsy())))
}

func (c *chart) propose() {
	p := model.Proposal{
		Patient: c.Patient, Journal: c.proposal.Journal, Steady: c.steady, RevisionSteady: c.proven(c.Latest),
		Dependencies: c.dependencies(), Surge: c.surge(),
	}
	lead, ailing := c.lead()
	// What keeps a workload from having pods speaks for it, unless one that it has can be healed meanwhile.
	if finding, word := c.podless(); finding != nil && !c.repairDue(lead) && (!c.sideEffect(finding.Cause) || c.obstructedBefore()) {
		p.Finding, p.Standing = finding, word
		c.blameLingerer(finding)
	} else if ailing {
		p.Finding, p.Actions = c.finding(lead), c.actions(lead)
		p.Standing = c.standingOf(lead, p.Finding)
	} else {
		p.Standing = c.standing()
	}
	p.Vector = c.vector(p.Actions)
	if c.lull != nil {
		c.awaitWake(&p)
	}
	p.Since = c.since(p.Finding)
	if p.Returned, p.Changed = c.news(); len(p.Actions) > 0 && p.Actions[0].Site != nil {
		p.Changed = model.Later(p.Changed, p.Actions[0].Site.RackEased)
	}
	c.proposal = p
}

// complete adds what rests on other workloads' proposals.
func (c *chart) complete() {
	p := &c.proposal
	if k := c.cohort(); k != nil && len(p.Actions) > 0 {
		p.Cohort, p.Changed = k.pace(), model.Later(p.Changed, k.release())
	}
	if p.Finding != nil {
		if root := c.root(); root != c.Subject {
			p.Finding.Root = root
		}
	}
	p.Next, p.JudgedBy = c.next, c.judgedBy
}

// cohort gives the workloads with which this one shares its pace, if any.
func (c *chart) cohort() *cohort {
	switch need, h := c.blamed(), c.blamedNode(); {
	case h != nil:
		return h.cohort
	case c.outage != nil && c.outage.suspects(c):
		return nil
	case c.outage != nil:
		return &c.outage.cohort
	case need != nil:
		return cmp.Or(c.cycle, c.ward.clients[need.Subject])
	default:
		return nil
	}
}

// blamedNode is the node that explains the workload's pods, if one does.
func (c *chart) blamedNode() *host {
	if lead, found := c.lead(); found {
		return lead.ailments[0].host
	}
	return nil
}

func (c *chart) note(a ailment) {
	c.wakeAt(a.sickAt)
	if a.symptom != none && !c.overlooks(a) {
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
	case c.drowsy():
		return c.drowsyWord()
	case c.Kind == model.KindService:
		return model.Verdict{Reason: model.ReasonHealthy, Message: "It leads to its pods."}
	case c.Kind == model.KindOutage:
		return model.Verdict{Reason: model.ReasonHealthy, Message: "The outage is over."}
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
