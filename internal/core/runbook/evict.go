package runbook

import (
	"fmt"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// tally is how far an eviction has come.
type tally struct {
	// remaining are the pods that are still to go, unready ones first.
	remaining []model.Pod
	// inFlight counts those that have gone, or are going, and have no Ready replacement.
	inFlight int
}

func count(s *v1alpha1.StepStatus, p *model.Patient) (t tally) {
	e, replaced, serving := s.Eviction, 0, 0
	going := s.Call != nil && s.Call.Outcome != v1alpha1.CallNotMade
	for _, pod := range p.Pods {
		switch {
		case pod.UID == e.Leaving && going: // the watch has yet to show it gone
		case slices.Contains(e.Pods, pod.UID):
			t.remaining = append(t.remaining, pod)
		case slices.Contains(e.Spared, pod.UID):
			serving += readiness(pod)
		case pod.Ready:
			replaced++
		}
	}
	slices.SortStableFunc(t.remaining, func(a, b model.Pod) int { return readiness(a) - readiness(b) })
	gone, grown := len(e.Pods)-len(t.remaining), 0
	if p.Presence != model.Inferred { // the pods of a scale-up are no replacements, and those of a scale-down get none
		if grown = p.Desired - int(e.Replicas); len(t.remaining) == 0 && serving+replaced >= p.Desired {
			return t
		}
	}
	t.inFlight = min(max(0, gone+grown-replaced), gone)
	return t
}

func readiness(p model.Pod) int {
	if p.Ready {
		return 1
	}
	return 0
}

// InFlight counts the replacements of a Runbook's evictions that are not Ready yet, for the budgets.
func InFlight(snapshot *model.Snapshot, b *model.Runbook) (workload model.Subject, pods int) {
	workload = b.Subject
	if run := b.Current(); run != nil && run.Step() != nil && run.Step().Eviction != nil {
		workload = model.SubjectOf(v1alpha1.Culprit{Reference: run.Step().Eviction.Workload, Namespace: b.Namespace})
		if p := snapshot.Patient(workload); p != nil {
			pods = count(run.Step(), p).inFlight
		}
	}
	return workload, pods + b.Errand.Pods
}

// evict makes one call in a turn, and none until the last is known to have been made or not.
func (s *step) evict() {
	p := s.workload()
	if p == nil || p.Presence == model.Deleted || (s.Eviction == nil && p.Gone()) {
		s.fail(model.ReasonStepFailed, "there is no %s, or Suture knows of no pod of its", s.target().Short())
		return
	}
	if s.Eviction == nil && !s.list(p) {
		return
	}
	if s.observed() && s.made() {
		s.done("evict", "", s.evicted())
		return
	}
	if !s.settleEviction(p) {
		return
	}
	switch t := count(s.StepStatus, p); {
	case len(t.remaining) == 0 && t.inFlight == 0:
		s.done("evict", "replaced", s.evicted())
	case len(t.remaining) == 0 || t.inFlight >= int(max(1, s.spec.Evict.AtOnce)):
		s.await(model.Verdict{Message: fmt.Sprintf("It waits for a replacement to be Ready. Pods still to go: %d.", len(t.remaining))})
	case !s.rebuffed():
		pod := t.remaining[0]
		if s.act(model.Action{Op: model.Evict, Target: pod.Ref}, p, "It is evicting pod "+pod.Name+".") {
			s.Eviction.Leaving = pod.UID
		}
	}
}

func (s *step) workload() *model.Patient {
	target := s.target()
	switch {
	case s.Eviction != nil:
		return s.Patient(model.SubjectOf(v1alpha1.Culprit{Reference: s.Eviction.Workload, Namespace: target.Namespace}))
	case target.Kind != model.KindPod:
		return s.Patient(target.Subject)
	}
	for i := range s.Patients {
		if slices.ContainsFunc(s.Patients[i].Pods, func(pod model.Pod) bool { return pod.Subject == target.Subject }) {
			return &s.Patients[i]
		}
	}
	return nil
}

// list fixes the pods that are to go, so that no replacement is evicted in its turn.
func (s *step) list(p *model.Patient) bool {
	if len(p.Pods) > v1alpha1.MaxEvicted {
		s.fail(model.ReasonStepFailed, "%s has more than %d pods; patch its template instead", p.Short(), v1alpha1.MaxEvicted)
		return false
	}
	if p.Rollout == model.RolloutProgressing && len(p.Pods) > p.Desired { // the pods beyond that would get no replacement
		s.await(model.Verdict{Reason: model.ReasonRollout, Message: "It waits for the rollout to end."})
		return false
	}
	s.Eviction = &v1alpha1.Eviction{Workload: p.Stored().Reference, Replicas: int32(p.Desired)}
	for _, pod := range p.Pods {
		if target := s.target(); target.Kind != model.KindPod || pod.Subject == target.Subject {
			s.Eviction.Pods = append(s.Eviction.Pods, pod.UID)
		} else {
			s.Eviction.Spared = append(s.Eviction.Spared, pod.UID)
		}
	}
	return true
}

// settleEviction is false while the last pod that was to go is still seen, and may be gone.
func (s *step) settleEviction(p *model.Patient) bool {
	there := p.Pod(s.Eviction.Leaving) != nil
	switch {
	case s.made() && there:
		s.await(model.Verdict{Message: s.Message})
		return false
	case !inDoubt(s.StepStatus):
	case !there:
		s.Call.Outcome, s.Changed = v1alpha1.CallMade, !s.observed()
	case s.settled(s.now):
		s.Call = nil
	default:
		return false
	}
	if s.made() {
		s.Tries = 0
	}
	return true
}

func (s *step) evicted() string {
	if s.target().Kind == model.KindPod {
		return s.target().Short()
	}
	return fmt.Sprintf("each pod of %s, %d in all", s.target().Short(), len(s.Eviction.Pods))
}
