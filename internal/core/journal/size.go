package journal

import (
	"cmp"
	"math"

	"suture.dev/suture/internal/core/model"
)

// mostBytes is a bound on the length of a journal's JSON, which spares encoding nearly every one. A test holds it to every field.
func mostBytes(j model.Journal) (n int) {
	// These have room for the names of fields, and for all that is no text. No byte of text takes more than an escape.
	const entry, target, sample, escape = 512, 256, 96, len(`\u0000`)
	place := func(p model.Placement) int { return len(p.Name) + len(p.UID) + len(p.Node) + len(p.Revision) }
	for i := range j {
		e := &j[i]
		if e.Approval != nil || e.Template != nil || len(e.Grounds) > 0 { // which are rare, and never a workload's
			return math.MaxInt
		}
		text := len(e.Action) + len(e.Outcome) + len(e.Cause) + len(e.Revision) + len(e.Reason) + len(e.Message) + len(e.Outage)
		for d := range e.Vector {
			text += len(d)
		}
		for _, t := range e.Targets {
			text += place(t.Placement) + place(*cmp.Or(t.Replacement, &model.Placement{})) + len(t.Op) + len(t.Outcome) + len(t.Reason) + len(t.Message)
		}
		n += entry + target*len(e.Targets) + sample*len(e.Vector) + escape*text
	}
	return n + len("null")
}
