package runbook

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// examine says in the Runbook's status whether it can run. One that can is not asked about again until it changes, or a run
// finds otherwise, so that a settled cluster sees no calls.
func (t *turn) examine() {
	if t.book.Invalid != "" {
		t.declare(model.Verdict{Reason: model.ReasonInvalidRunbook, Message: t.book.Invalid})
		return
	}
	ready := meta.FindStatusCondition(t.status.Conditions, v1alpha1.ConditionReady)
	known := ready != nil && ready.ObservedGeneration == t.book.Generation
	if known && ready.Reason == string(model.ReasonActive) && t.lastUnfit() == "" {
		return
	}
	q := prerequisites(&t.book.Spec.Procedure, t.book.Subject, func(target *v1alpha1.Target) model.Ref { return refOf(target, t.book.Namespace) })
	if trigger := t.book.Spec.Trigger; trigger != nil && trigger.PromQL != nil {
		q.Trials = append(q.Trials, trigger.PromQL.Query)
	}
	q.Topic, q.Of = model.TopicFitness, t.book.Revision()+t.lastUnfit()
	if known && ready.Reason != string(model.ReasonActive) { // whoever mends it at once is watching
		q.Every = min(max(3*time.Second, t.now.Sub(ready.LastTransitionTime.Time).Truncate(time.Minute)/10), time.Minute)
	}
	switch a := t.ask(q); {
	case a == nil:
	case a.Unknown == "":
		t.declare(a.Unfit)
	case !known:
		t.declare(model.Verdict{Reason: model.ReasonUnchecked, Message: a.Unknown})
	}
}

const activeWords = "It is valid, and its account may do all that it needs."

// remark says why a Runbook that could run cannot tell whether it should, if it cannot.
func (t *turn) remark(blind string) {
	ready := meta.FindStatusCondition(t.status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.Reason != string(model.ReasonActive) {
		return
	}
	if ready.Message = activeWords; blind != "" {
		ready.Message = model.Line("It is valid, but its trigger cannot fire for now: " + blind)
	}
}

// lastUnfit names the latest run, if that could not start.
func (t *turn) lastUnfit() string {
	if n := len(t.book.Runs); n > 0 && t.book.Runs[n-1].Status.Phase == v1alpha1.RunFailed && t.book.Runs[n-1].Status.StartedAt.IsZero() {
		return t.book.Runs[n-1].Name
	}
	return ""
}

func (t *turn) declare(unfit model.Verdict) {
	word := unfit
	if !unfit.Holds() {
		word = model.Verdict{Reason: model.ReasonActive, Message: activeWords}
	}
	t.status.Conditions = model.Conditions(t.status.Conditions, t.book.Generation, word, t.now,
		model.Flag{Type: v1alpha1.ConditionReady, Holds: !unfit.Holds()},
		model.Flag{Type: v1alpha1.ConditionStalled, Holds: unfit.Reason.NeedsPerson()})
}

// prerequisites asks whether all that a run might do would be allowed.
func prerequisites(p *v1alpha1.Procedure, book model.Subject, name func(*v1alpha1.Target) model.Ref) (q model.Inquiry) {
	for _, s := range everyStep(p) {
		var target model.Ref
		if s.Target != nil {
			target = name(s.Target)
		}
		for _, need := range needsOf(s, target, book.Namespace) {
			if !slices.Contains(q.Needs, need) {
				q.Needs = append(q.Needs, need)
			}
		}
		switch {
		case s.Job != nil:
			q.Rehearsals = append(q.Rehearsals, rehearsal(s, book))
		case s.Wait != nil && s.Wait.Query != "":
			q.Trials = append(q.Trials, s.Wait.Query)
		}
	}
	return q
}

func needsOf(s v1alpha1.Step, target model.Ref, namespace string) (needs []model.Permission) {
	need := func(on model.Ref, subresource string, verbs ...string) {
		for _, verb := range verbs {
			needs = append(needs, model.Permission{Verb: verb, On: on, Subresource: subresource})
		}
	}
	kind := kindOf(s)
	reads, object := reading(s, kind)
	if object {
		need(target, "", "get")
	}
	if reads.Pods {
		need(usual("Pod", namespace, ""), "", "list")
	}
	switch kind {
	case v1alpha1.StepEvict:
		if target.Kind != model.KindPod {
			target = usual("Pod", namespace, "")
		}
		need(target, "eviction", "create")
	case v1alpha1.StepScale:
		need(target, "scale", "get", "patch")
	case v1alpha1.StepPatch:
		need(target, "", "patch")
	case v1alpha1.StepRollBack:
		need(target, "", "patch")
		need(usual("ReplicaSet", namespace, ""), "", "list")
	case v1alpha1.StepJob:
		need(usual("Job", namespace, ""), "", "create", "get", "patch")
	}
	return needs
}
