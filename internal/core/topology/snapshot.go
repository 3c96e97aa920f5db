package topology

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Snapshot gives every workload that is in trouble or has unfinished business in its record, and
// those that are asked for. Later events do not change it.
func (g *Graph) Snapshot(now time.Time, also ...model.Subject) *model.Snapshot {
	s := &model.Snapshot{Version: model.SnapshotVersion, Time: now, Workloads: g.wanting}
	subjects := g.troubled(now)
	for _, subject := range also {
		subjects[subject] = true
	}
	for _, subject := range slices.SortedFunc(maps.Keys(subjects), model.Subject.Compare) {
		if !g.namespaces[subject.Namespace].Terminating {
			s.Patients = append(s.Patients, g.patient(subject, now))
		}
	}
	s.Directives = slices.SortedFunc(maps.Values(g.directives), func(a, b model.Directive) int { return a.Compare(b.Subject) })
	return s
}

// Find gives the workloads, well or not, that match or have a pod that matches.
func (g *Graph) Find(matches func(model.Subject) bool) []model.Subject {
	found := slices.Concat(slices.Collect(maps.Keys(g.workloads)), slices.Collect(maps.Keys(g.records)))
	found = slices.DeleteFunc(found, func(s model.Subject) bool { return !matches(s) })
	for _, p := range g.pods {
		if w, linked := g.workloadOf(p); linked && (matches(w.Subject) || matches(p.Subject)) {
			found = append(found, w.Subject)
		}
	}
	slices.SortFunc(found, model.Subject.Compare)
	return slices.Compact(found)
}

func (g *Graph) troubled(now time.Time) map[model.Subject]bool {
	subjects := map[model.Subject]bool{}
	for uid, p := range g.unsteady {
		if p.ReadyFor(now) >= policy.LongestSteadyAfter {
			delete(g.unsteady, uid)
		} else if w, linked := g.workloadOf(p); linked && g.presence(w.Subject) != model.Deleted {
			subjects[w.Subject] = true
		}
	}
	for subject := range g.short {
		subjects[subject] = true
	}
	for _, subject := range g.obstructed(now) {
		subjects[subject] = true
	}
	for subject, f := range g.records {
		if !now.Before(f.due) {
			subjects[subject] = true
		}
	}
	return subjects
}

// workloadOf follows a pod up to its workload. The link is missing while its ReplicaSet is unseen.
func (g *Graph) workloadOf(p *model.Pod) (workload model.Ref, linked bool) {
	if p.Owner.Kind != model.KindReplicaSet {
		return p.Owner, true
	}
	link, linked := g.replicaSets[p.Owner.Subject]
	return link.Owner, linked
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

func (g *Graph) patient(subject model.Subject, now time.Time) model.Patient {
	p := model.Patient{
		Presence:        g.presence(subject),
		ShortSince:      g.short[subject],
		NamespaceLabels: g.namespaces[subject.Namespace].Labels,
		Record:          g.records[subject].record,
	}
	p.Subject, p.Record.Subject = subject, subject
	// A ReplicaSet that has been adopted is part of its new owner, and no patient beside it.
	if link, linked := g.replicaSets[subject]; p.Presence == model.Deleted || (linked && link.Owner.Subject != subject) {
		return p
	}
	g.gather(&p, subject, now)
	for rs := range g.replicaSetsOf[subject] {
		if rs != subject {
			g.gather(&p, rs, now)
		}
	}
	slices.SortFunc(p.Pods, func(a, b model.Pod) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.UID, b.UID)) })
	slices.SortFunc(p.Revisions, func(a, b model.Revision) int { return cmp.Compare(a.Name, b.Name) })
	if w := g.workloads[subject]; w != nil {
		p.Workload = *w
		p.Latest = g.latest(w)
	} else if len(p.Pods) > 0 {
		p.Workload = g.infer(p.Pods)
	}
	g.obstruct(&p, now)
	return p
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
