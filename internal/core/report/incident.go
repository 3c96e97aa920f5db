package report

import (
	"cmp"
	"fmt"
	"slices"

	"suture.dev/suture/internal/core/model"
)

// maxVictims is the most workloads that the text lists beneath a root cause, beside those that need a person.
const maxVictims = 12

// incident is a root cause, and what it has brought down.
type incident struct {
	root Object
	// finding is nil for a dependency that is down with no fault to find, as when it is scaled to zero.
	finding *Finding
	victims []Finding
}

// incidents groups findings by their roots: the most urgent first, and then the widest.
func incidents(findings []Finding) []*incident {
	var all []*incident
	byRoot := map[Object]*incident{}
	for _, f := range slices.SortedFunc(slices.Values(findings), urgentFirst) {
		root := cmp.Or(f.Root, f.Object)
		if byRoot[root] == nil {
			byRoot[root] = &incident{root: root}
			all = append(all, byRoot[root])
		}
		if in := byRoot[root]; f.Object == root {
			in.finding = &f
		} else {
			in.victims = append(in.victims, f)
		}
	}
	slices.SortStableFunc(all, func(a, b *incident) int { return cmp.Or(a.urgency()-b.urgency(), len(b.victims)-len(a.victims)) })
	return all
}

func (in *incident) findings() []Finding {
	if in.finding == nil {
		return in.victims
	}
	return append([]Finding{*in.finding}, in.victims...)
}

func (in *incident) urgency() int { return urgency(slices.MinFunc(in.findings(), urgentFirst)) }

func (p *page) incident(in *incident) {
	switch {
	case in.finding != nil:
		p.finding(*in.finding)
	case in.root.infrastructure():
		p.linef("%s: at fault", in.root.subject())
	default:
		p.dependency(in)
	}
	p.list("Nodes", in.lines(only(in.victims, isKind(model.KindNode))))
	label := "Brought down"
	if count(in.victims, Finding.lulled) == len(in.victims) {
		label = "Waiting"
	}
	p.list(label, in.lines(slices.DeleteFunc(slices.Clone(in.victims), isKind(model.KindNode))))
}

func (in *incident) lines(victims []Finding) (lines []string) {
	for i, f := range victims {
		if i >= maxVictims && !f.NeedsPerson {
			lines = append(lines, fmt.Sprintf("and %d more; -o json has them all", len(victims)-i))
			break
		}
		line := fmt.Sprintf("%s (%s)", f.subject(), f.Reason)
		if f.Culprit != in.root && f.Culprit != f.Object {
			line += ", through " + f.Culprit.subject().Short()
		}
		if f.NeedsPerson {
			line += ": " + f.Message
		}
		lines = append(lines, line)
	}
	return lines
}

// dependency tells of a root that has no finding of its own, in the words of a workload that needs it.
func (p *page) dependency(in *incident) {
	client := in.victims[0]
	for _, f := range slices.Backward(in.victims) {
		if f.Culprit == in.root && (client.Culprit != in.root || !f.NeedsPerson) {
			client = f
		}
	}
	if client.lulled() {
		p.linef("%s: a dependency that has gone to sleep", in.root.subject())
	} else {
		p.linef("%s: a dependency that has failed", in.root.subject())
	}
	p.row("", "Cause", client.Cause+". "+client.Summary)
	p.row("", "Culprit", in.root.subject().Short())
	p.list("Evidence", client.Evidence)
	p.row("", "Next", client.Message)
}

func isKind(kind model.Kind) func(Finding) bool {
	return func(f Finding) bool { return f.Kind == string(kind) }
}
