package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// RunExplanation is all that is stored of one run.
type RunExplanation struct {
	Header
	Run
}

// Text gives where the run stands, its steps, and then each gate's verdict.
func (e RunExplanation) Text() string {
	p := newPage(e.Header)
	p.run(e.Run)
	p.gates(e.Gates)
	return p.finish(e.Header)
}

func (p *page) run(r Run) {
	p.linef("%s: %s", r.subject(), standing(r.Phase, r.Reason))
	p.row("", "State", r.Message)
	if r.Setback != "" && !strings.Contains(r.Message, r.Setback) {
		p.row("", "Setback", r.Setback)
	}
	p.row("", "Runbook", r.Runbook)
	p.row("", "Trigger", r.Trigger.text())
	if r.Observe {
		p.row("", "Mode", "Observe, so each change is a dry run")
	}
	if !r.StartedAt.IsZero() {
		p.row("", "Started", p.when(r.StartedAt))
	}
	if !r.EndedAt.IsZero() {
		p.row("", "Ended", p.when(r.EndedAt))
	}
	p.list("Approved", each(r.Approvals, func(a Say) string { return a.Step + ", by " + cmp.Or(a.By, "someone") }))
	if r.Cancelled != nil {
		p.row("", "Cancelled", "by "+cmp.Or(r.Cancelled.By, "someone"))
	}
	if len(r.Steps)+len(r.Ahead) > 0 {
		p.row()
		p.row("Steps")
	}
	for _, s := range r.Steps {
		p.step(s)
	}
	for _, name := range r.Ahead {
		p.row("", name, "", "to come")
	}
}

func (p *page) step(s Step) {
	state := s.State
	if took := s.EndedAt.Sub(s.StartedAt); !s.EndedAt.IsZero() && took > 0 {
		state += " after " + model.Span(took)
	}
	p.row("", s.title(), s.deed(), state, s.Message)
	for _, path := range s.Paths {
		p.row("", "", "", "", "field "+path)
	}
	if !s.Deadline.IsZero() {
		p.row("", "", "", "", "times out "+p.when(s.Deadline))
	}
}

func (s Step) title() string {
	if s.Undo {
		return "undo " + s.Name
	}
	return s.Name
}

func (s Step) deed() string {
	if s.Target == (Object{}) {
		return s.Kind
	}
	return s.Kind + " " + s.Target.subject().Short()
}

func (o Occasion) text() string {
	if len(o.Labels) == 0 {
		return o.Type
	}
	return o.Type + ": " + pairs(o.Labels)
}

func pairs(labels map[string]string) string {
	return strings.Join(each(slices.Sorted(maps.Keys(labels)), func(name string) string { return name + "=" + labels[name] }), ", ")
}

func standing(phase, reason string) string {
	if reason == "" || reason == phase {
		return phase
	}
	return phase + " (" + reason + ")"
}

// runLine tells of a run among other things.
func (p *page) runLine(r Run) string {
	return fmt.Sprintf("%s: %s, %s. %s", r.subject().Short(), r.Phase, p.when(cmp.Or(r.EndedAt, r.StartedAt, r.CreatedAt)), r.Message)
}

func (p *page) runTable(runs []Run) {
	p.row("RUN", "TRIGGER", "PHASE", "AGE", "TOOK", "DETAIL")
	for _, r := range runs {
		took := "-"
		if !r.StartedAt.IsZero() && !r.EndedAt.IsZero() {
			took = model.Span(r.EndedAt.Sub(r.StartedAt))
		}
		p.row(r.Name, r.Trigger.Type, r.Phase, model.Span(max(0, p.now.Sub(r.CreatedAt))), took, r.Message)
	}
}

// RunReceipt is a Receipt for a run, with the run as it was last seen.
type RunReceipt struct {
	Receipt
	Run Run `json:"run"`
}

// Progress gives a line for each thing that has happened to a run since an earlier look.
func Progress(before, after Run) string {
	p := newPage(Header{})
	for i, s := range after.Steps {
		if i >= len(before.Steps) || before.Steps[i].State != s.State || before.Steps[i].Message != s.Message {
			p.linef("%s (%s): %s. %s", s.title(), s.deed(), s.State, s.Message)
		}
	}
	ordinary := after.Phase == string(v1alpha1.RunRunning) && after.Reason == string(model.ReasonRunning)
	if (before.Phase != after.Phase || before.Reason != after.Reason) && !ordinary {
		p.linef("%s: %s", standing(after.Phase, after.Reason), after.Message)
	}
	return p.finish(Header{})
}
