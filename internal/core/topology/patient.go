package topology

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/internal/core/model"
)

// workloadOf follows a pod up to its workload. The link is missing while its ReplicaSet is unseen.
func (g *Graph) workloadOf(p *model.Pod) (workload model.Ref, linked bool) {
	if p.Owner.Kind != model.KindReplicaSet {
		return p.Owner, true
	}
	link, linked := g.replicaSets[p.Owner.Subject]
	return link.Owner, linked
}

// WorkloadOf gives the workload of any pod that is neither finished nor terminating.
func (g *Graph) WorkloadOf(namespace, pod string) (model.Subject, bool) {
	p := g.named[namespace][pod]
	if p == nil {
		return model.Subject{}, false
	}
	workload, linked := g.workloadOf(p)
	return workload.Subject, linked
}

func (g *Graph) presence(subject model.Subject) model.Presence {
	switch {
	case g.workloads[subject] != nil:
		return model.Watched
	case subject.Kind == model.KindDeployment, subject.Kind == model.KindStatefulSet, subject.Kind == model.KindDaemonSet:
		return model.Deleted
	default:
		return model.Inferred
	}
}

func (v *survey) patient(subject model.Subject) model.Patient {
	p := model.Patient{
		Presence:        v.presence(subject),
		ShortSince:      v.short[subject],
		NamespaceLabels: v.namespaces[subject.Namespace].Labels,
		Record:          v.records[subject].record,
	}
	p.Subject, p.Record.Subject = subject, subject
	link, linked := v.replicaSets[subject]
	switch {
	case subject.Kind == model.KindService:
		v.servicePatient(&p)
	case subject.Kind == model.KindOutage:
		p.Presence = model.Watched
	case subject.Kind.Infrastructure():
		v.census.infrastructurePatient(&p)
	case p.Presence == model.Deleted:
	case linked && link.Owner.Subject != subject: // a ReplicaSet that has been adopted is part of its new owner
	default:
		v.workloadPatient(&p, v.now)
		v.census.place(&p, v.wanted[subject])
		v.wire(&p)
	}
	return p
}

// ownersIn gives the direct owners of a workload's pods: itself, and its ReplicaSets.
func (g *Graph) ownersIn(workload model.Subject) []model.Subject {
	owners := []model.Subject{workload}
	for rs := range g.replicaSetsOf[workload] {
		if rs != workload {
			owners = append(owners, rs)
		}
	}
	return owners
}

func (g *Graph) workloadPatient(p *model.Patient, now time.Time) {
	for _, owner := range g.ownersIn(p.Subject) {
		g.gather(p, owner, now)
	}
	slices.SortFunc(p.Pods, func(a, b model.Pod) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.UID, b.UID)) })
	slices.SortFunc(p.Revisions, func(a, b model.Revision) int { return cmp.Compare(a.Name, b.Name) })
	if w := g.workloads[p.Subject]; w != nil {
		p.Workload = *w
		p.Latest = g.latest(w)
	} else if len(p.Pods) > 0 {
		p.Workload = g.infer(p.Pods)
	}
	p.Autoscaler = g.autoscalers.of(p.Subject)
	g.obstruct(p, now)
}

// gather adds one direct owner's pods and revisions to a patient.
func (g *Graph) gather(p *model.Patient, owner model.Subject, now time.Time) {
	b := g.broods[owner]
	if b == nil {
		return
	}
	for _, pod := range b.pods {
		b.credit(pod.Revision, pod.ReadyFor(now))
		seen := *pod
		if !pod.Ready {
			seen.Budgets = g.budgetsOf(pod)
		}
		p.Pods = append(p.Pods, seen)
	}
	for _, r := range b.revisions {
		r.Number = g.replicaSets[owner].Number
		p.Revisions = append(p.Revisions, r)
	}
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

// latest names a workload's latest revision. Where the workload and its ReplicaSets do not yet
// agree, it gives none: to name an older one would pass for a new release, and end a latch.
func (g *Graph) latest(w *model.Workload) string {
	if w.Number == 0 {
		return w.Latest
	}
	var highest ReplicaSetSeen
	for rs := range g.replicaSetsOf[w.Subject] {
		if link := g.replicaSets[rs]; link.Owner.UID == w.UID && link.Number > highest.Number {
			highest = link
		}
	}
	if highest.Number != w.Number {
		return ""
	}
	return highest.ReplicaSet.Name
}

// infer describes a workload whose own object Suture does not watch, from its pods.
func (g *Graph) infer(pods []model.Pod) model.Workload {
	youngest := slices.MaxFunc(pods, func(a, b model.Pod) int { return a.Created.Compare(b.Created) })
	ref, _ := g.workloadOf(&youngest)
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
