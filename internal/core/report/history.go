package report

import (
	"cmp"
	"fmt"
	"time"

	"suture.dev/suture/internal/core/model"
)

// History is a workload's journal.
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
		p.linef("The journal of %s is empty: none of its pods has been sick.", h.subject())
		return p.finish(h.Header)
	}
	p.row("TIME (UTC)", "ACTION", "OUTCOME", "CAUSE", "DETAIL")
	for _, e := range h.Entries {
		outcome := string(e.Outcome)
		if e.Repeats > 0 {
			outcome += fmt.Sprintf(" x%d, last at %s", e.Repeats+1, e.Ended.UTC().Format(time.TimeOnly))
		}
		p.row(e.Time.UTC().Format(time.DateTime), string(e.Action), outcome, cmp.Or(string(e.Cause), "-"), cmp.Or(e.Message, "The call may be under way."))
		for _, t := range e.Targets {
			if t.Replacement != nil {
				p.row("", "", "", "", fmt.Sprintf("%s on %s -> %s on %s: %s", t.Name, t.Node, t.Replacement.Name, t.Replacement.Node, t.Outcome))
			}
		}
	}
	return p.finish(h.Header)
}
