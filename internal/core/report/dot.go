package report

import (
	"fmt"
	"slices"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

var dotStyles = map[string]string{string(v1alpha1.Declared): "bold", string(v1alpha1.Inferred): "solid", string(v1alpha1.Timing): "dashed"}

// Dot gives the graph for Graphviz. Workloads are boxes, dashed where their dependencies cannot be seen, and what is down is red.
func (g Graph) Dot() string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, "  "+fmt.Sprintf(format, args...)+";\n") }
	for _, o := range g.Opaque {
		add("%s [style=dashed]", dotID(o.subject()))
	}
	for _, e := range g.Edges {
		if add("%s [shape=ellipse]", dotID(e.to())); e.State == string(model.Down) {
			add("%s [color=red]", dotID(e.to()))
		} else if e.State == string(model.ReasonAsleep) {
			add("%s [color=gray, xlabel=asleep]", dotID(e.to()))
		}
		add("%s -> %s [label=%s, style=%s]", dotID(e.from()), dotID(e.to()), e.Source, dotStyles[e.Source])
		for _, backer := range e.Backers {
			add("%s -> %s [arrowhead=none, color=gray]", dotID(e.to()), dotID(backer.subject()))
		}
	}
	slices.Sort(lines)
	return "digraph dependencies {\n  rankdir=LR;\n  node [shape=box];\n" + strings.Join(slices.Compact(lines), "") + "}\n"
}

func dotID(s model.Subject) string { return fmt.Sprintf("%q", model.Line(s.String())) }
