package report

import (
	"slices"
	"strings"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Diagnosis is what is wrong in a cluster. It says nothing of what is well.
type Diagnosis struct {
	Header
	// Workloads counts those that were looked at.
	Workloads int `json:"workloads"`
	// Findings have each root cause ahead of what it brought down.
	Findings []Finding `json:"findings"`
	// Starting are the workloads that lack pods, and are within their time to start them.
	Starting []Object `json:"starting,omitempty"`
	// Waking are those that have woken from sleep, and are not judged yet.
	Waking []Object `json:"waking,omitempty"`
	// TimeFrom says how the time was chosen, where no clock gave it.
	TimeFrom string `json:"timeFrom,omitempty"`
	// WhatIf is present if the findings are under policies that are not in force.
	WhatIf *WhatIf `json:"whatIf,omitempty"`
}

// NewDiagnosis reports on a plan that nobody will carry out, for some namespaces. None means all.
func NewDiagnosis(h Header, workloads int, plan model.Plan, namespaces ...string) Diagnosis {
	d := Diagnosis{Header: h, Workloads: workloads, Findings: []Finding{}}
	var findings []Finding
	recorded := map[Object][]v1alpha1.Culprit{}
	for _, decision := range plan.Decisions {
		switch model.Reason(decision.Status.Reason) {
		case model.ReasonHealthy, model.ReasonSettling, model.ReasonWorkloadGone, model.ReasonNodeGone, model.ReasonAsleep:
		case model.ReasonWaking:
			d.Waking = append(d.Waking, ObjectOf(decision.Patient.Subject))
		case model.ReasonStarting:
			d.Starting = append(d.Starting, ObjectOf(decision.Patient.Subject))
		default:
			f := findingOf(decision.Patient.Subject, decision.Status)
			f.Root = ObjectOf(decision.Root)
			findings, recorded[f.Object] = append(findings, f), decision.Change.Record.Status.Affected
		}
	}
	for _, in := range incidents(bearingOn(namespaces, findings, recorded)) {
		d.Findings = append(d.Findings, in.findings()...)
	}
	return d
}

// Text gives the summary, and then each root cause.
func (d Diagnosis) Text() string {
	p := newPage(d.Header)
	if d.TimeFrom != "" {
		p.linef("As of %s, %s.", d.Time.Format(time.RFC3339), d.TimeFrom)
		p.row()
	}
	if d.WhatIf != nil {
		p.whatIf(d.WhatIf)
	}
	p.row(d.headline())
	for _, in := range incidents(d.Findings) {
		p.row()
		p.incident(in)
	}
	if len(d.Starting)+len(d.Waking) > 0 {
		p.row()
	}
	for _, o := range d.Starting {
		p.linef("Still starting: %s", o.subject())
	}
	for _, o := range d.Waking {
		p.linef("Waking from sleep: %s", o.subject())
	}
	return p.finish(d.Header)
}

func (d Diagnosis) headline() string {
	line := "No trouble found among " + model.Counted(d.Workloads, "workload", "workloads") + "."
	trouble := slices.DeleteFunc(slices.Clone(d.Findings), Finding.lulled)
	if len(trouble) > 0 {
		line = tally(trouble)
	}
	if waiting := len(d.Findings) - len(trouble); waiting > 0 {
		line += " " + model.Counted(waiting, "workload waits", "workloads wait") + " for what is asleep."
	}
	return line
}

// lulled is true of a finding that is no trouble, as what the workload needs is asleep.
func (f Finding) lulled() bool { return f.Reason == string(model.ReasonDependencyAsleep) }

func tally(findings []Finding) string {
	services, outages := count(findings, isKind(model.KindService)), count(findings, isKind(model.KindOutage))
	racks, nodes := count(findings, isKind(model.KindRack)), count(findings, isKind(model.KindNode))
	var parts []string
	if racks > 0 {
		parts = append(parts, model.Counted(racks, "rack is", "racks are")+" in trouble")
	}
	if nodes > 0 {
		parts = append(parts, model.Counted(nodes, "node is", "nodes are")+" in trouble")
	}
	if workloads := len(findings) - services - outages - racks - nodes; workloads > 0 || services+racks+nodes == 0 {
		parts = append(parts, model.Counted(workloads, "workload is", "workloads are")+" in trouble")
	}
	if services > 0 {
		parts = append(parts, model.Counted(services, "Service leads", "Services lead")+" nowhere")
	}
	if outages > 0 {
		parts = append(parts, model.Counted(outages, "shared outage is", "shared outages are")+" going on")
	}
	if urgent := count(findings, func(f Finding) bool { return f.NeedsPerson }); urgent > 0 {
		parts = append(parts, model.Counted(urgent, "needs", "need")+" a person")
	}
	return strings.Join(parts, "; ") + "."
}

func count(findings []Finding, met func(Finding) bool) int { return len(only(findings, met)) }

func only(findings []Finding, met func(Finding) bool) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !met(f) })
}

func (p *page) finding(f Finding) {
	p.linef("%s: %s (%s)", f.subject(), f.Phase, f.Reason)
	if f.Cause != "" {
		p.row("", "Cause", strings.TrimSpace(f.Cause+". "+f.Summary))
		p.row("", "Culprit", f.Culprit.subject().Short())
	}
	p.list("Evidence", f.Evidence)
	p.blame(f.Blame)
	p.list("Warning", f.Warnings)
	if f.Phase == string(v1alpha1.Healthy) {
		p.row("", "State", f.Message)
		return
	}
	p.row("", "Next", f.Message)
	if !f.NextAt.IsZero() {
		p.row("", "When", p.when(f.NextAt))
	}
}
