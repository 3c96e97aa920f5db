package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
)

// History is the journal of a workload, a node, a rack or a Runbook.
type History struct {
	Header
	Object
	// Entries are in the journal's stored format, which has versions of its own.
	Entries model.Journal `json:"entries"`
}

// NewHistory reports a record's journal.
func NewHistory(h Header, r model.Record) History {
	return History{Header: h, Object: ObjectOf(r.Subject), Entries: append(model.Journal{}, r.Journal...)}
}

// Text gives a table of the entries, oldest first.
func (h History) Text() string {
	p := newPage(h.Header)
	if len(h.Entries) == 0 {
		why := "none of its pods has been sick"
		if h.infrastructure() {
			why = "it has not been blamed"
		} else if h.Kind == string(model.KindRunbook) {
			why = "none of its runs has ended"
		}
		p.linef("The journal of %s is empty: %s.", h.subject(), why)
		return p.finish(h.Header)
	}
	p.row("TIME (UTC)", "ACTION", "OUTCOME", "CAUSE", "DETAIL")
	for _, e := range h.Entries {
		outcome := string(e.Outcome)
		if e.Repeats > 0 {
			outcome += fmt.Sprintf(" x%d, last at %s", e.Repeats+1, e.Ended.UTC().Format(time.TimeOnly))
		}
		p.row(e.Time.UTC().Format(time.DateTime), string(e.Action), outcome, cmp.Or(string(e.Cause), "-"), cmp.Or(e.Message, "The call may be under way."))
		for _, line := range details(e) {
			p.row("", "", "", "", line)
		}
	}
	return p.finish(h.Header)
}

func details(e model.Entry) (lines []string) {
	for _, t := range e.Targets {
		switch {
		case t.Replacement != nil:
			lines = append(lines, fmt.Sprintf("%s on %s -> %s on %s: %s", t.Name, t.Node, t.Replacement.Name, t.Replacement.Node, t.Outcome))
		case e.Action == model.StepCordonRack || (e.Action == model.StepLiftTaint && len(e.Targets) > 1):
			lines = append(lines, fmt.Sprintf("node/%s: %s", t.Name, t.Outcome))
		}
	}
	if len(e.Grounds) > 0 {
		lines = append(lines, "grounds: "+strings.Join(each(e.Grounds, func(g model.Ground) string { return string(g) }), ", "))
	}
	if a := e.Approval; a != nil && len(a.Nodes) > 0 {
		lines = append(lines, fmt.Sprintf("approval by %s, until %s: %s", cmp.Or(a.By, "someone"), a.Expires.UTC().Format(time.DateTime), strings.Join(a.Nodes, ", ")))
	}
	if len(e.Vector) > 0 {
		lines = append(lines, "vector: "+samples(e.Vector))
	}
	return lines
}
