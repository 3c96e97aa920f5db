package runbook

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/expr"
	"suture.dev/suture/internal/core/model"
)

// Check gives the first thing that is wrong with a Runbook, beyond what its schema can tell.
func Check(spec *v1alpha1.RunbookSpec) error {
	p := &spec.Procedure
	err := cmp.Or(
		at("trigger", checkTrigger(spec.Trigger)),
		at("target", checkTarget(p.Target)),
		checkExpression("when", p.When, expr.Truth, p.Target),
	)
	for _, step := range p.Steps {
		step = inherit(step, p.Target)
		err = cmp.Or(err, at("step "+step.Name, checkStep(step)))
		if step.Undo != nil {
			err = cmp.Or(err, at("the undo of step "+step.Name, checkStep(undoOf(step))))
		}
	}
	return cmp.Or(err, at("verify", checkStep(verification(p))))
}

func at(place string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", place, err)
}

func checkTrigger(t *v1alpha1.Trigger) (err error) {
	switch {
	case t == nil:
	case t.Schedule != nil:
		_, err = openSchedule(t.Schedule)
	case t.PromQL != nil:
		err = at("when", expr.Check(t.PromQL.When, expr.Truth, expr.Value))
	case t.Finding != nil:
		_, err = selectorOf(t.Finding)
	}
	return err
}

func checkTarget(t *v1alpha1.Target) error {
	switch {
	case t == nil:
		return nil
	case apiVersionOf(t) == "":
		return fmt.Errorf("a %s needs an apiVersion", t.Kind)
	case t.NameFrom != "":
		return at("nameFrom", expr.Check(t.NameFrom, expr.Text, expr.Trigger))
	default:
		return checkName(t.Name)
	}
}

func checkExpression(place string, e v1alpha1.Expression, want expr.Result, target *v1alpha1.Target, also ...expr.Name) error {
	if e == "" {
		return nil
	}
	known := append([]expr.Name{expr.Trigger, expr.Firing}, also...)
	if target != nil {
		known = append(known, expr.Object, expr.Pods)
	}
	return at(place, expr.Check(e, want, known...))
}

func checkStep(s v1alpha1.Step) error {
	kind := kindOf(s)
	switch {
	case kind == "":
		return errors.New("it does nothing that this release knows")
	case s.Target == nil && slices.Contains([]v1alpha1.StepKind{v1alpha1.StepEvict, v1alpha1.StepScale, v1alpha1.StepPatch, v1alpha1.StepRollBack}, kind):
		return errors.New("it needs a target, of its own or the Runbook's")
	case s.Undo != nil && (s.Wait != nil || s.Approval != nil):
		return errors.New("it changes nothing, so its undo would never run")
	}
	return cmp.Or(at("target", checkTarget(s.Target)), checkExpression("when", s.When, expr.Truth, s.Target), checkWork(s))
}

func checkWork(s v1alpha1.Step) (err error) {
	switch {
	case s.Scale != nil:
		return checkExpression("replicasFrom", s.Scale.ReplicasFrom, expr.Count, s.Target)
	case s.Evict != nil && !refOf(s.Target, "").Kind.MayHavePods():
		return errors.New("only a Pod or a workload can be evicted")
	case s.RollBack != nil && refOf(s.Target, "").Kind != model.KindDeployment:
		return errors.New("only a Deployment can be rolled back")
	case s.Job != nil:
		for _, v := range s.Job.Env {
			err = cmp.Or(err, checkExpression("env "+v.Name, v.ValueFrom, expr.Text, s.Target))
		}
		return cmp.Or(err, checkJob(s.Job))
	case s.Wait != nil:
		return checkWait(s)
	}
	for _, f := range s.Patch {
		err = cmp.Or(err, at(f.Path, checkField(f, s.Target)))
	}
	return err
}

func checkWait(s v1alpha1.Step) error {
	switch w := s.Wait; {
	case w.Until == "" && w.For == "":
		return errors.New("a wait needs until or for")
	case timeoutOf(s) <= w.For.Or(0):
		return errors.New("its timeout must be longer than its for")
	case w.Query != "":
		return checkExpression("until", w.Until, expr.Truth, s.Target, expr.Value)
	default:
		return checkExpression("until", w.Until, expr.Truth, s.Target)
	}
}

func checkField(f v1alpha1.Field, target *v1alpha1.Target) error {
	within := func(name string) bool { return strings.Contains(f.Path+"/", "/"+name+"/") }
	switch given := slices.DeleteFunc([]bool{f.Value != nil, f.ValueFrom != "", f.Remove}, func(set bool) bool { return !set }); {
	case len(given) != 1:
		return errors.New("it needs exactly one of value, valueFrom and remove")
	case f.ValueFrom != "" && (within("command") || within("args")):
		return errors.New("a command is never computed; set a variable in env, and read that")
	case strings.HasPrefix(f.Path+"/", "/status/"), slices.Contains([]string{"/apiVersion", "/kind", "/metadata", "/metadata/name", "/metadata/namespace"}, f.Path):
		return errors.New("a patch cannot set that")
	}
	return checkExpression("valueFrom", f.ValueFrom, expr.Anything, target)
}
