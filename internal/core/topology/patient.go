package topology

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/internal/core/model"
)

func (v *survey) patient(subject model.Subject, p *model.Patient) {
	o := v.owner(subject)
	if o != nil {
		subject = o.Subject
	}
	p.Presence, p.ShortSince, p.NamespaceLabels, p.Record = presence(subject, o), v.short[subject], v.namespaces[subject.Namespace].Labels, *v.records.of(subject)
	p.Subject, p.Record.Subject = subject, subject
	switch {
	case subject.Kind == model.KindService:
		v.servicePatient(p)
	case subject.Kind == model.KindOutage:
		p.Presence = model.Watched
	case subject.Kind.Infrastructure():
		v.census.infrastructurePatient(p)
	case p.Presence == model.Deleted:
	case o != nil && o.parent != nil && o.parent != o: // a ReplicaSet that has been adopted is part of its new owner
	default:
		f := v.workloadPatient(p, cmp.Or(o, &owner{Subject: subject}), v.now)
		v.census.place(p, f, v.wanted[subject])
		v.wire(p, f)
	}
}

// workloadPatient gives the file that it has filled the patient from.
func (g *Graph) workloadPatient(p *model.Patient, o *owner, now time.Time) *file {
	f := g.file(o)
	if f.pods == nil {
		g.filePods(o, f)
	}
	if len(f.pods) > 0 {
		p.Pods = f.pods
	}
	for i, member := range f.members {
		member.owner.revision(p.Pods[i].Revision).credit(p.Pods[i].ReadyFor(now))
	}
	numbers := f.numbers
	for direct := range o.family {
		for _, r := range direct.revisions {
			p.Revisions = append(p.Revisions, r.describe(numbers[0]))
		}
		numbers = numbers[1:]
	}
	slices.SortFunc(p.Revisions, func(a, b model.Revision) int { return cmp.Compare(a.Name, b.Name) })
	if f.workload != nil {
		p.Workload = *f.workload
	} else if len(p.Pods) > 0 {
		p.Workload = g.infer(p.Pods)
	}
	p.Autoscaler = g.autoscalers.of(p.Subject)
	g.obstruct(p, o, f, now)
	return f
}

func (g *Graph) budgetsOf(pod *model.Pod) []model.DisruptionBudget {
	var budgets []model.DisruptionBudget
	for _, b := range g.budgets[pod.Namespace] {
		if b.Selector.Matches(labels.Set(pod.Labels)) {
			budgets = append(budgets, b.Budget)
		}
	}
	slices.SortFunc(budgets, func(a, b model.DisruptionBudget) int { return cmp.Compare(a.Name, b.Name) })
	return budgets
}

// infer describes a workload whose own object Suture does not watch, from its pods.
func (g *Graph) infer(pods []model.Pod) model.Workload {
	youngest := slices.MaxFunc(pods, func(a, b model.Pod) int { return a.Created.Compare(b.Created) })
	ref := youngest.Owner
	if rs := g.owner(ref.Subject); rs.parent != nil {
		link := rs.link.Unpack(&g.packer)
		ref = model.Ref{Subject: rs.parent.Subject, APIVersion: link.APIVersion, UID: link.UID}
	}
	w := model.Workload{Ref: ref, Labels: youngest.Labels, Desired: len(pods), Latest: youngest.Revision}
	for _, p := range pods {
		if p.Ready {
			w.ReadyPods++
		}
		if p.Revision != w.Latest {
			w.Rollout = model.RolloutGuarded
		}
	}
	if ref.Kind == model.KindRollout { // only its own object tells whether it is in mid-analysis
		w.Rollout = model.RolloutGuarded
	}
	return w
}
