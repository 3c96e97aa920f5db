package report

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Status is what the operator has written down.
type Status struct {
	Header
	// Leader is empty if no replica leads, and null if that could not be seen.
	Leader *string `json:"leader"`
	// Ring is absent where there is no leader.
	Ring     *Ring    `json:"ring,omitempty"`
	Pauses   []Pause  `json:"pauses"`
	Policies []Policy `json:"policies"`
	// Modes are absent where the cluster's policy has no rules for nodes or racks, so that both are observed.
	Modes     Modes      `json:"modes,omitzero"`
	Approvals []Approval `json:"approvals,omitempty"`
	// Runbooks are those that need a person, or have a run under way or a firing that waits.
	Runbooks []Runbook `json:"runbooks,omitempty"`
	// Hot is absent where nothing is, or where the leader could not be asked.
	Hot []HotKey `json:"hot,omitempty"`
	// Findings are the records that are not Healthy.
	Findings []Finding `json:"findings"`

	// enforcing is true if any Runbook is in Enforce, for which it needs no policy.
	enforcing bool
}

// Pause is a pause that is in force.
type Pause struct {
	Name      string    `json:"name"`
	Namespace string    `json:"namespace,omitempty"`
	Until     time.Time `json:"until,omitzero"`
	Reason    string    `json:"reason,omitempty"`
}

// PauseOf describes a Pause.
func PauseOf(name string, spec *v1alpha1.PauseSpec) Pause {
	p := Pause{Name: name, Namespace: spec.Namespace, Reason: spec.Reason}
	if spec.Until != nil {
		p.Until = spec.Until.UTC()
	}
	return p
}

// Scope says what is paused.
func (p Pause) Scope() string {
	if p.Namespace == "" {
		return "the whole cluster"
	}
	return "namespace " + p.Namespace
}

// Policy is a policy that has rules for workloads.
type Policy struct {
	Object
	Mode string `json:"mode"`
}

// NewStatus reports on a Snapshot of Suture's own objects in some namespaces. None means all.
func NewStatus(h Header, s *model.Snapshot, namespaces []string, leader *string) Status {
	status := Status{Header: h, Leader: leader, Pauses: []Pause{}, Policies: []Policy{}, Findings: []Finding{}}
	for _, d := range s.Directives {
		if d.Cluster != nil {
			status.Modes = modesOf(d)
		}
		switch {
		case d.Pause != nil && !policy.Expired(d.Pause, s.Time):
			status.Pauses = append(status.Pauses, PauseOf(d.Name, d.Pause))
		case d.Policy != nil:
			status.Policies = append(status.Policies, Policy{ObjectOf(d.Subject), string(d.Policy.Mode)})
		case d.Cluster != nil && d.Cluster.Workloads != nil:
			status.Policies = append(status.Policies, Policy{ObjectOf(d.Subject), string(d.Cluster.Workloads.Mode)})
		}
	}
	for _, p := range s.Patients {
		if phase := p.Record.Status.Phase; phase != "" && phase != v1alpha1.Healthy {
			status.Findings = append(status.Findings, findingOf(p.Subject, p.Record.Status))
		}
		if approval, pending := approvalOf(p.Record); pending {
			status.Approvals = append(status.Approvals, approval)
		}
	}
	status.Findings = slices.DeleteFunc(bearingOn(namespaces, status.Findings, nil), func(f Finding) bool {
		return f.Kind == string(model.KindOutage) && !concerns(f.Affected, namespaces)
	})
	slices.SortFunc(status.Findings, urgentFirst)
	books := runbooksOf(s)
	status.enforcing = slices.ContainsFunc(books, func(b Runbook) bool { return b.Mode == string(v1alpha1.Enforce) })
	status.Runbooks = slices.DeleteFunc(books, func(b Runbook) bool { return !b.busy() })
	return status
}

// Text gives the summary, and then a table of what is in trouble.
func (s Status) Text() string {
	p := newPage(s.Header)
	p.row(s.headline())
	switch {
	case s.Leader == nil:
	case *s.Leader == "":
		p.row("", "Leader", "none, so nothing is repaired and the records may be stale. See why: suture doctor")
	default:
		p.row("", "Leader", *s.Leader)
	}
	p.ring(s.Ring)
	p.list("Paused", s.pauseLines(p))
	p.list("Policies", s.policyLines())
	if s.Modes != (Modes{}) {
		p.row("", "Nodes", s.Modes.Nodes)
		p.row("", "Racks", s.Modes.Racks)
	}
	p.list("Approval", each(s.Approvals, p.approval))
	p.list("Runbooks", each(s.Runbooks, Runbook.line))
	p.list("Hot", each(s.Hot, HotKey.line))
	heading := "WORKLOAD"
	if slices.ContainsFunc(s.Findings, Finding.infrastructure) {
		heading = "NAME"
	}
	if len(s.Findings) > 0 {
		p.row()
		p.row("NAMESPACE", heading, "PHASE", "CAUSE", "REASON", "NEXT")
	}
	for _, f := range s.Findings {
		if f.Culprit.Kind == string(model.KindOutage) && f.Culprit != f.Object && !f.NeedsPerson && slices.ContainsFunc(s.Findings, isKind(model.KindOutage)) {
			continue // its outage's row stands for it
		}
		next := "-"
		if f.NextAt.After(s.Time) {
			next = "in " + model.Span(f.NextAt.Sub(s.Time))
		} else if f.NeedsPerson {
			next = "needs a person"
		}
		p.row(cmp.Or(f.Namespace, "-"), f.subject().Short(), f.Phase, cmp.Or(f.Cause, "-"), f.Reason, next)
	}
	return p.finish(s.Header)
}

func (s Status) headline() string {
	line := "No workload is recorded as in trouble."
	if len(s.Findings) > 0 {
		line = tally(s.Findings)
	}
	if urgent := slices.DeleteFunc(slices.Clone(s.Runbooks), func(b Runbook) bool { return !b.NeedsPerson }); len(urgent) > 0 {
		line += " " + model.Counted(len(urgent), "Runbook needs", "Runbooks need") + " a person."
	}
	return line
}

func (s Status) pauseLines(p *page) []string {
	var lines []string
	for _, pause := range s.Pauses {
		line := pause.Scope() + ", until resumed"
		if !pause.Until.IsZero() {
			line = pause.Scope() + "; ends " + p.when(pause.Until)
		}
		if pause.Reason != "" {
			line += ": " + pause.Reason
		}
		lines = append(lines, line)
	}
	return lines
}

func (s Status) policyLines() []string {
	if len(s.Policies) == 0 && s.enforcing {
		return []string{"none for workloads, so only Runbooks change them"}
	}
	if len(s.Policies) == 0 && s.Modes != (Modes{}) {
		return []string{"none for workloads, so Suture only observes them"}
	}
	if len(s.Policies) == 0 {
		return []string{"none, so Suture only observes"}
	}
	var lines []string
	for _, policy := range s.Policies {
		lines = append(lines, policy.subject().String()+": "+policy.Mode)
	}
	return lines
}
