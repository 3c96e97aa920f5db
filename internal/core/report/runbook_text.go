package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Text gives a table, and then what each Runbook needs of a person.
func (l Runbooks) Text() string {
	p := newPage(l.Header)
	if len(l.Runbooks) == 0 {
		p.row("There is no Runbook.")
		return p.finish(l.Header)
	}
	p.row("NAMESPACE", "RUNBOOK", "TRIGGER", "MODE", "READY", "LATCHED", "WAITING", "RUN", "PHASE", "AGE")
	for _, b := range l.Runbooks {
		run, phase, age := "-", "-", "-"
		if r := b.Run; r != nil {
			run, phase, age = r.Name, r.Phase, model.Span(max(0, l.Time.Sub(r.CreatedAt)))
		}
		p.row(b.Namespace, b.Name, cmp.Or(b.Trigger, "-"), cmp.Or(b.Mode, "-"), b.readiness(), yesOrNo(b.Latched), strconv.Itoa(len(b.Waiting)), run, phase, age)
	}
	for i, b := range l.Runbooks {
		if b.NeedsPerson && i == 0 {
			p.row()
		}
		if b.NeedsPerson {
			p.row(b.line())
		}
	}
	return p.finish(l.Header)
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func (r Runbook) readiness() string {
	switch {
	case r.Gone:
		return "deleted"
	case r.Ready == nil:
		return "unchecked"
	default:
		return yesOrNo(*r.Ready)
	}
}

// line gives the one thing that matters most about a busy Runbook.
func (r Runbook) line() string {
	switch {
	case r.Run != nil && !r.Run.Ended():
		return fmt.Sprintf("%s: %s is %s. %s", r.subject(), r.Run.Name, r.Run.Phase, r.Run.Message)
	case r.Unready != "":
		return fmt.Sprintf("%s: not ready (%s). %s", r.subject(), r.UnreadyReason, r.Unready)
	case r.Phase == "" || r.Phase == string(v1alpha1.Healthy):
		return fmt.Sprintf("%s: its trigger fires, and no run is due yet.", r.subject())
	default:
		return fmt.Sprintf("%s: %s. %s", r.subject(), standing(r.Phase, r.Reason), r.Message)
	}
}

// Text gives a table.
func (l Runs) Text() string {
	p := newPage(l.Header)
	if len(l.Runs) == 0 {
		p.linef("%s has no run.", l.subject())
	} else {
		p.runTable(l.Runs)
	}
	return p.finish(l.Header)
}

// maxWaiting is the most firings that text names.
const maxWaiting = 5

// Text gives where the Runbook stands, each gate's verdict, its current or last run in full, and then its other runs.
func (e RunbookExplanation) Text() string {
	p := newPage(e.Header)
	p.runbook(e.Runbook)
	p.gates(e.Gates)
	if e.Run == nil {
		return p.finish(e.Header)
	}
	p.row()
	p.run(*e.Run)
	if !e.Run.Ended() {
		p.gates(e.Run.Gates)
	}
	if others := slices.DeleteFunc(slices.Clone(e.Runs), func(r Run) bool { return r.Name == e.Run.Name }); len(others) > 0 {
		p.row()
		p.runTable(others)
	}
	return p.finish(e.Header)
}

func (p *page) runbook(r Runbook) {
	switch {
	case r.Gone:
		p.linef("%s: deleted", r.subject())
	case r.Unready != "":
		p.linef("%s: not ready (%s)", r.subject(), r.UnreadyReason)
		p.row("", "Why", r.Unready)
	case r.Ready == nil:
		p.linef("%s: unchecked", r.subject())
		p.row("", "Why", "No replica has checked it as it is now. See whether one leads: suture status")
	default:
		p.linef("%s: %s", r.subject(), standing(cmp.Or(r.Phase, "Ready"), r.Reason))
	}
	if r.Message != "" && r.Message != r.Unready && (r.Run == nil || r.Message != r.Run.Message) {
		p.row("", "State", r.Message)
	}
	if !r.Gone {
		p.row("", "Trigger", r.Trigger+", "+r.Fires)
		p.row("", "Mode", r.Mode)
	}
	if !r.NextAt.IsZero() {
		p.row("", "Due", p.when(r.NextAt))
	}
	waiting := each(r.Waiting, func(o Occasion) string { return o.text() + "; it began " + p.when(o.Since) })
	p.list("Waiting", model.Few(waiting, maxWaiting))
}
