package runbook

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func selectorOf(trigger *v1alpha1.FindingTrigger) (labels.Selector, error) {
	selector, err := policy.Selector(cmp.Or(trigger.Selector, &v1alpha1.Selector{}))
	return selector, at("selector", err)
}

// followFindings keeps a firing for each workload from when it matches until it is healthy, whatever its cause turns to meanwhile.
func (t *turn) followFindings(trigger *v1alpha1.FindingTrigger) {
	ailing := map[model.Subject]*model.Decision{}
	for _, d := range t.Decisions[t.book.Namespace] {
		if d.Undecided || d.Status.Phase != v1alpha1.Healthy {
			ailing[d.Patient.Subject] = d
		}
	}
	for i := range t.status.Firings {
		f := &t.status.Firings[i]
		subject := model.Subject{Kind: model.Kind(f.Labels["kind"]), Namespace: t.book.Namespace, Name: f.Labels["name"]}
		switch d := ailing[subject]; {
		case !live(v1alpha1.ByFinding)(*f):
		case d == nil || t.Patient(subject).Gone() || t.overtaken(*f, d):
			t.end(f)
		default:
			delete(ailing, subject)
		}
	}
	if len(ailing) == 0 {
		return
	}
	selector, _ := selectorOf(trigger) // it has been checked
	for _, d := range t.Decisions[t.book.Namespace] {
		p := t.Patient(d.Patient.Subject)
		if ailing[p.Subject] == nil || d.Undecided || !selector.Matches(labels.Set(p.Labels)) {
			continue
		}
		if facts, matches := match(trigger, d.Status, p); matches {
			t.fire(v1alpha1.ByFinding, t.now, facts)
		}
	}
}

// overtaken is true if the workload has a new revision that is not the doing of the firing's run.
func (t *turn) overtaken(f v1alpha1.Firing, d *model.Decision) bool {
	latest := t.Patient(d.Patient.Subject).Latest
	if latest == "" || latest == f.Labels["revision"] {
		return false
	}
	i := slices.IndexFunc(t.book.Runs, func(r model.Run) bool { return r.Name == f.Run })
	return f.Run == "" || (i >= 0 && !touched(t.book.Runs[i].Status))
}

func match(trigger *v1alpha1.FindingTrigger, s v1alpha1.HealthStatus, p *model.Patient) (facts map[string]string, matches bool) {
	facts = map[string]string{"kind": string(p.Kind), "name": p.Name, "cause": string(s.Cause), "reason": s.Reason, "revision": p.Latest}
	for _, pod := range p.Pods {
		for _, c := range pod.Containers {
			if !pod.Ready && c.LastExit != nil && pod.Revision == p.Latest && cmp.Or(trigger.Exit, c.LastExit.Reason) == c.LastExit.Reason {
				facts["container"], facts["exit"] = c.Name, c.LastExit.Reason
			}
		}
	}
	wanted := map[string]string{
		"kind": cmp.Or(trigger.Kind, string(model.KindDeployment)), "cause": cmp.Or(string(trigger.Cause), facts["cause"]),
		"reason": cmp.Or(trigger.Reason, s.Reason), "exit": cmp.Or(trigger.Exit, facts["exit"]),
	}
	// A latch outlasts the sickness that led to it, and a workload whose revision is not known yet may be on a new one.
	sick := s.Phase != v1alpha1.Suspect && p.Latest != "" && (p.ReadyPods < p.Desired || slices.ContainsFunc(p.Pods, func(pod model.Pod) bool { return !pod.Ready }))
	return facts, sick && hasLabels(facts, wanted)
}
