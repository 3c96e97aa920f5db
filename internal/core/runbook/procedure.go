package runbook

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/expr"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// A Runbook's steps, its undos and its verification all take the form of a Step with its blanks filled.

func inherit(s v1alpha1.Step, target *v1alpha1.Target) v1alpha1.Step {
	s.Target = cmp.Or(s.Target, target)
	return s
}

// undoOf gives a step that has no deed where the undo is to put back what was found.
func undoOf(s v1alpha1.Step) v1alpha1.Step {
	undo := v1alpha1.Step{Name: s.Name}
	if s.Undo != nil {
		undo.Deed = *s.Undo
	}
	return inherit(undo, s.Target)
}

const untilQuiet v1alpha1.Expression = "!firing"

func verification(p *v1alpha1.Procedure) v1alpha1.Step {
	v := p.Verify
	v.Until = cmp.Or(v.Until, untilQuiet)
	return inherit(v1alpha1.Step{Name: "verify", Wait: &v.Condition, Deed: v1alpha1.Deed{Target: v.Target, Timeout: v.Timeout}}, p.Target)
}

// everyStep gives all that a run of a procedure might do.
func everyStep(p *v1alpha1.Procedure) []v1alpha1.Step {
	steps := []v1alpha1.Step{opening(p)}
	for _, s := range p.Steps {
		if steps = append(steps, inherit(s, p.Target)); s.Undo != nil {
			steps = append(steps, undoOf(inherit(s, p.Target)))
		}
	}
	return append(steps, verification(p))
}

// opening is the check with which a run starts.
func opening(p *v1alpha1.Procedure) v1alpha1.Step {
	return inherit(v1alpha1.Step{When: p.When}, p.Target)
}

func kindOf(s v1alpha1.Step) v1alpha1.StepKind {
	switch {
	case s.Evict != nil:
		return v1alpha1.StepEvict
	case s.Scale != nil:
		return v1alpha1.StepScale
	case s.Patch != nil:
		return v1alpha1.StepPatch
	case s.RollBack != nil:
		return v1alpha1.StepRollBack
	case s.Job != nil:
		return v1alpha1.StepJob
	case s.Wait != nil:
		return v1alpha1.StepWait
	case s.Approval != nil:
		return v1alpha1.StepApprove
	default:
		return ""
	}
}

func edits(kind v1alpha1.StepKind) bool {
	return kind == v1alpha1.StepScale || kind == v1alpha1.StepPatch || kind == v1alpha1.StepRollBack
}

func timeoutOf(s v1alpha1.Step) time.Duration {
	switch {
	case s.Approval != nil:
		return s.Timeout.Or(policy.ApprovalTimeout)
	case s.Wait != nil:
		return s.Timeout.Or(s.Wait.For.Or(0) + policy.StepTimeout)
	default:
		return s.Timeout.Or(policy.StepTimeout)
	}
}

// reading says what of its target a step must read.
func reading(s v1alpha1.Step, kind v1alpha1.StepKind) (q model.Inquiry, object bool) {
	expressions := []v1alpha1.Expression{s.When}
	for _, f := range s.Patch {
		expressions = append(expressions, f.ValueFrom)
	}
	switch {
	case s.Scale != nil:
		expressions = append(expressions, s.Scale.ReplicasFrom)
	case s.Wait != nil:
		expressions, q.Query = append(expressions, s.Wait.Until), s.Wait.Query
	case s.Job != nil:
		for _, v := range s.Job.Env {
			expressions = append(expressions, v.ValueFrom)
		}
	}
	q.Scale, q.ReplicaSets, q.Pods = kind == v1alpha1.StepScale, kind == v1alpha1.StepRollBack, expr.Uses(expr.Pods, expressions...)
	return q, edits(kind) || q.Pods || expr.Uses(expr.Object, expressions...)
}

var usualVersions = map[string]string{
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "ReplicaSet": "apps/v1", "Job": "batch/v1", "CronJob": "batch/v1",
	"Pod": "v1", "Service": "v1", "ConfigMap": "v1", "PersistentVolumeClaim": "v1", "HorizontalPodAutoscaler": "autoscaling/v2",
}

func apiVersionOf(t *v1alpha1.Target) string { return cmp.Or(t.APIVersion, usualVersions[t.Kind]) }

// refOf has no name where that is to be worked out.
func refOf(t *v1alpha1.Target, namespace string) model.Ref {
	kind := model.KindOf(schema.FromAPIVersionAndKind(apiVersionOf(t), t.Kind))
	return model.Ref{Subject: model.Subject{Kind: kind, Namespace: namespace, Name: t.Name}, APIVersion: apiVersionOf(t)}
}

func usual(kind, namespace, name string) model.Ref {
	return refOf(&v1alpha1.Target{Kind: kind, Name: name}, namespace)
}

// resolve names a run's target. It is zero for none.
func resolve(t *v1alpha1.Target, run *model.Run) (ref model.Ref, err error) {
	if t == nil {
		return ref, nil
	}
	if ref = refOf(t, run.Namespace); t.NameFrom == "" {
		return ref, nil
	}
	if ref.Name, err = expr.Eval[string](t.NameFrom, expr.Facts{Trigger: run.Spec.Trigger.Labels}); err == nil {
		err = checkName(ref.Name)
	}
	return ref, at("nameFrom", err)
}

func checkName(name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return errors.New("that is no name that an object can have")
	}
	return nil
}

// digest is short enough to end an object's name.
func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:5])
}
