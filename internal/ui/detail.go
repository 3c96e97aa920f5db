package ui

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
)

const (
	// rewireAfter is how old the list of a subject's clients may be.
	rewireAfter = 10 * time.Second
	maxPods     = 50
)

// Detail is all that the page shows of one subject, in the CLI's documents.
type Detail struct {
	// Subject is absent if the map has nothing of that ID.
	Subject report.Object `json:"subject,omitzero"`
	// Explanation is absent for a dependency with no fault of its own, and for what a stale picture lacks.
	Explanation *report.Explanation `json:"explanation,omitempty"`
	// Runbook is present for one, in place of an Explanation.
	Runbook *report.RunbookExplanation `json:"runbook,omitempty"`
	History report.History             `json:"history,omitzero"`
	Spells  []report.Spell             `json:"spells,omitempty"`
	// Needs are its own edges, and Links those with the edges that lead to it.
	Needs []report.Edge `json:"needs,omitempty"`
	Links []report.Link `json:"links,omitempty"`
	// Pods are a workload's, the unready first, up to maxPods.
	Pods []Pod `json:"pods,omitempty"`
	// Lodging are the nodes of a workload, or the workloads of a node or a rack.
	Lodging []report.ID `json:"lodging,omitempty"`
}

// Pod is one of a workload's.
type Pod struct {
	Name  string `json:"name"`
	Node  string `json:"node,omitempty"`
	Ready bool   `json:"ready"`
}

// Detail tells of a subject, and keeps it in sight for a while.
func (b *Board) Detail(id report.ID) Detail {
	b.mu.Lock()
	defer b.mu.Unlock()
	subject, known := b.picture.find(id)
	if !known {
		return Detail{}
	}
	if p := b.picture; subject.Kind == model.KindRunbook {
		book := p.snapshot.Runbook(subject)
		return Detail{Subject: report.ObjectOf(subject), Runbook: new(report.NewRunbookExplanation(p.Header, book)), History: report.NewHistory(p.Header, book.Record)}
	}
	if subject.Kind != model.KindAddress && subject.Kind != model.KindService {
		if b.selected[subject] = time.Now(); b.picture.snapshot.Patient(subject) == nil {
			b.draw()
		}
	}
	p := b.picture
	d := Detail{
		Subject: report.ObjectOf(subject), Explanation: p.explain(subject), Spells: slices.Clone(b.spells[subject]),
		History: report.NewHistory(p.Header, model.Record{Subject: subject, Journal: p.atlas.Journals[subject]}),
		Pods:    podsOf(p.snapshot.Patient(subject)), Lodging: p.lodging(subject),
	}
	d.Needs, _ = report.NewGraph(p.Header, p.snapshot, p.plan).Around(subject)
	_, clients := b.rewire().Around(subject)
	d.Links = report.Links(slices.Concat(d.Needs, clients))
	return d
}

// rewire reads no ConfigMap, so it lacks the edges that only those tell of, where the workload is well.
func (b *Board) rewire() report.Graph {
	if p := b.picture; p.Time.Sub(b.wiring.Time) >= rewireAfter {
		var all []model.Subject
		for _, w := range p.atlas.Workloads {
			all = append(all, w.Subject)
		}
		b.wiring = report.NewGraph(p.Header, b.view.Snapshot(all...), p.plan)
	}
	return b.wiring
}

// find knows whatever the page can have a link to.
func (p picture) find(id report.ID) (model.Subject, bool) {
	var objects []report.Object
	for _, t := range p.Tiles {
		objects = append(objects, t.Object)
	}
	for _, in := range p.Incidents {
		objects = append(objects, in.Object)
	}
	for _, e := range p.Ended {
		objects = append(objects, e.Object)
	}
	for _, b := range p.Runbooks {
		objects = append(objects, b.Object)
	}
	for _, l := range p.Links {
		objects = append(objects, l.Object)
	}
	for _, o := range objects {
		if subject := (model.Subject{Kind: model.Kind(o.Kind), Namespace: o.Namespace, Name: o.Name}); report.IDOf(subject) == id {
			return subject, true
		}
	}
	return model.Subject{}, false
}

func (p picture) explain(subject model.Subject) *report.Explanation {
	i := slices.IndexFunc(p.plan.Decisions, func(d model.Decision) bool { return d.Patient.Subject == subject })
	if i < 0 {
		return nil
	}
	e := report.NewExplanation(p.Header, p.plan.Decisions[i], p.word.leader())
	// A Service is judged only on its routing, and one that is down may pass. A node that is not seen is not judged.
	if e.Phase == "" || (subject.Kind == model.KindService && e.Phase == string(v1alpha1.Healthy)) {
		return nil
	}
	if p.word.Admission {
		e.Holds = report.HoldsOn(subject, p.plan)
	}
	e.Runs = report.RunsOn(subject, p.snapshot)
	return &e
}

func podsOf(patient *model.Patient) (pods []Pod) {
	if patient == nil {
		return nil
	}
	for _, ready := range []bool{false, true} {
		for _, p := range patient.Pods {
			if p.Ready == ready && len(pods) < maxPods {
				pods = append(pods, Pod{Name: p.Name, Node: p.Node, Ready: ready})
			}
		}
	}
	return pods
}

func (p picture) lodging(subject model.Subject) (ids []report.ID) {
	within := map[string]bool{}
	for _, n := range p.atlas.Nodes {
		within[n.Name] = n.Subject == subject || (subject.Kind == model.KindRack && n.Rack == subject.Name)
	}
	for _, w := range p.atlas.Workloads {
		if w.Subject == subject {
			for _, node := range w.Nodes {
				ids = append(ids, report.IDOf(model.Subject{Kind: model.KindNode, Name: node}))
			}
		} else if slices.ContainsFunc(w.Nodes, func(node string) bool { return within[node] }) {
			ids = append(ids, report.IDOf(w.Subject))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
