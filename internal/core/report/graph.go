package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
)

// Graph is what depends on what.
type Graph struct {
	Header
	Edges []Edge `json:"edges"`
	// Opaque are the workloads whose dependencies, or some of them, cannot be seen.
	Opaque      []Opaque     `json:"opaque"`
	Suggestions []Suggestion `json:"suggestions"`
	Warnings    []Warning    `json:"warnings"`
}

// Edge leads from a workload to a Service, or to an address outside the cluster.
type Edge struct {
	Namespace   string `json:"namespace"`
	From        string `json:"from"`
	FromKind    string `json:"fromKind"`
	To          string `json:"to"`
	ToKind      string `json:"toKind"`
	ToNamespace string `json:"toNamespace,omitempty"`
	Source      string `json:"source"`
	Via         string `json:"via,omitempty"`
	// State is Up, Down or Asleep, where that is known.
	State string `json:"state,omitempty"`
	// Optional is true if the workload has lived through its outage.
	Optional bool `json:"optional,omitempty"`
	// Backers are the workloads behind the Service.
	Backers []Object `json:"backers,omitempty"`
}

// Opaque is a workload that names no dependency, or may name one where Suture does not look.
type Opaque struct {
	Object
	Unread []string `json:"unread,omitempty"`
}

// Suggestion is the annotation that would declare what timing suggests, beside what is declared already.
type Suggestion struct {
	Object
	DependsOn string `json:"dependsOn"`
	Command   string `json:"command"`
}

// Warning is about a declared entry that Suture cannot use.
type Warning struct {
	Object
	Message string `json:"message"`
}

// NewGraph reports on a Snapshot of every workload, and on the plan for it.
func NewGraph(h Header, s *model.Snapshot, plan model.Plan) Graph {
	g := Graph{Header: h, Edges: []Edge{}, Opaque: []Opaque{}, Suggestions: []Suggestion{}, Warnings: []Warning{}}
	judged := map[model.Subject][]v1alpha1.Dependency{}
	for _, d := range plan.Decisions {
		judged[d.Patient.Subject] = d.Status.Dependencies
	}
	for i := range s.Patients {
		if p := &s.Patients[i]; !p.Gone() && p.Kind != model.KindService && p.Kind != model.KindOutage && !p.Kind.Infrastructure() {
			g.add(p, judged[p.Subject])
		}
	}
	return g
}

func (g *Graph) add(p *model.Patient, judged []v1alpha1.Dependency) {
	workload := ObjectOf(p.Subject)
	for _, n := range p.Wiring.Needs {
		e := edge(p.Subject, n)
		e.Optional = slices.ContainsFunc(judged, func(d v1alpha1.Dependency) bool { return d.Optional && model.SubjectOf(d.Culprit) == n.Subject })
		g.Edges = append(g.Edges, e)
	}
	for _, d := range judged {
		if to := model.SubjectOf(d.Culprit); d.Source == v1alpha1.Timing {
			g.Edges = append(g.Edges, edge(p.Subject, model.Need{Dependency: model.Dependency{Subject: to}, Source: d.Source, Via: "it fell just before the workload did"}))
			g.suggest(p, to)
		}
	}
	if len(p.Wiring.Needs) == 0 || len(p.Wiring.Unread) > 0 {
		g.Opaque = append(g.Opaque, Opaque{workload, p.Wiring.Unread})
	}
	for _, message := range p.Wiring.Warnings {
		g.Warnings = append(g.Warnings, Warning{workload, message})
	}
}

func edge(from model.Subject, n model.Need) Edge {
	e := Edge{
		Namespace: from.Namespace, From: from.Name, FromKind: string(from.Kind),
		To: n.Name, ToKind: string(n.Kind), ToNamespace: n.Namespace, Source: string(n.Source), Via: n.Via,
	}
	if n.Asleep {
		e.State = string(model.ReasonAsleep)
	} else if n.State == model.Up || n.State == model.Down {
		e.State = string(n.State)
	}
	for _, backer := range n.Backers {
		e.Backers = append(e.Backers, ObjectOf(backer))
	}
	return e
}

func (g *Graph) suggest(p *model.Patient, need model.Subject) {
	// The name may come from a record, which anyone might have edited, and it is bound for a shell.
	if !slices.Equal(depend.Parse(p.Namespace, depend.Spell(p.Namespace, need)).Needs, []model.Subject{need}) {
		return
	}
	entries := []string{depend.Format(p.Namespace, append(slices.Clone(p.Wiring.Declared), need))}
	for _, dropped := range p.Wiring.Dropped {
		entries = append(entries, "-"+depend.Spell(p.Namespace, dropped))
	}
	value := strings.Join(entries, ", ")
	g.Suggestions = append(g.Suggestions, Suggestion{
		ObjectOf(p.Subject), value, fmt.Sprintf("kubectl annotate --overwrite %s '%s=%s'", p.Args(), v1alpha1.DependsOnAnnotation, value),
	})
}

func (e Edge) from() model.Subject {
	return model.Subject{Kind: model.Kind(e.FromKind), Namespace: e.Namespace, Name: e.From}
}

func (e Edge) to() model.Subject {
	return model.Subject{Kind: model.Kind(e.ToKind), Namespace: e.ToNamespace, Name: e.To}
}

// Text gives a table of the edges, and then what a person could add to it.
func (g Graph) Text() string {
	p := newPage(g.Header)
	p.linef("Suture sees %s.", model.Counted(len(g.Edges), "dependency", "dependencies"))
	if len(g.Edges) > 0 {
		p.row()
		p.row("NAMESPACE", "WORKLOAD", "NEEDS", "STATE", "SOURCE", "VIA")
	}
	for _, e := range g.Edges {
		source := e.Source
		if e.Optional {
			source += ", optional"
		}
		p.row(e.Namespace, e.from().Short(), depend.Spell(e.Namespace, e.to()), cmp.Or(e.State, "-"), source, e.Via)
	}
	section(p, "It cannot see what these need, or not all of it. If they need anything, annotate them with "+v1alpha1.DependsOnAnnotation+":", g.Opaque, func(o Opaque) []string {
		if len(o.Unread) == 0 {
			return []string{o.subject().String(), "its env and args name no Service"}
		}
		return []string{o.subject().String(), "not read: " + strings.Join(o.Unread, ", ")}
	})
	section(p, "It cannot use these entries:", g.Warnings, func(w Warning) []string { return []string{w.subject().String(), w.Message} })
	section(p, "Timing suggests these. Paste those that are right:", g.Suggestions, func(s Suggestion) []string { return []string{s.Command} })
	return p.finish(g.Header)
}

func section[T any](p *page, title string, items []T, cells func(T) []string) {
	if len(items) > 0 {
		p.row()
		p.row(title)
	}
	for _, item := range items {
		p.row(append([]string{""}, cells(item)...)...)
	}
}
