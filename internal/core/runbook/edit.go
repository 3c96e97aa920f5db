package runbook

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

// errNotYet is from a plan that a controller will soon allow.
var errNotYet = errors.New("its controller has not yet made a ReplicaSet of its latest revision")

// edit is the turn of a scale, a patch or a roll-back. What it is to set is worked out afresh for each call, but never while one is in doubt.
func (s *step) edit() {
	if s.made() {
		s.edited()
		return
	}
	if s.rebuffed() {
		return
	}
	a := s.read()
	if a == nil {
		return
	}
	object := unstructured.Unstructured{Object: a.Object}
	switch gone := a.Object == nil || (s.Target.UID != "" && s.Target.UID != string(object.GetUID())); {
	case gone && s.restores():
		s.conclude(v1alpha1.StepSkipped, "%s has been deleted since.", s.target().Short())
	case gone:
		s.fail(model.ReasonStepFailed, "there is no %s", s.target().Short())
	case inDoubt(s.StepStatus):
		s.settleEdit(a)
	default:
		s.propose(a, &object)
	}
}

// subject is the document that the step changes.
func (s *step) subject(a *model.Answer) model.Document {
	if s.Kind == v1alpha1.StepScale {
		return a.Scale
	}
	return a.Object
}

func (s *step) settleEdit(a *model.Answer) {
	changes := s.Changes
	if s.Revisions != nil {
		changes = templateChange(a, *s.Revisions)
	}
	switch known := len(changes) > 0; {
	case s.observed():
		s.Call = nil
	case known && field.Made(s.subject(a), changes...):
		s.Call.Outcome, s.Changed = v1alpha1.CallMade, true
		s.edited()
	case !s.settled(a.Asked):
	case known && field.Due(s.subject(a), changes...):
		s.Call = nil
	default:
		s.fail(model.ReasonStepFailed, "someone else has changed %s, so it cannot be told whether the step's own change was made", s.target().Short())
	}
}

func (s *step) propose(a *model.Answer, object *unstructured.Unstructured) {
	changes, err := s.plan(a)
	switch {
	case errors.Is(err, errNotYet):
		s.await(model.Verdict{Message: "It waits, as " + err.Error() + "."})
	case errors.Is(err, errOvertaken):
		s.stop(model.ReasonNoCall, "The Deployment has a newer revision than the one that was found sick.")
	case err != nil:
		s.fail(model.ReasonStepFailed, "%v", err)
	case len(changes) == 0 && s.left() != "":
		s.conclude(v1alpha1.StepSkipped, "Someone else has changed %s since, so it is left as it is.", s.target().Short())
	case len(changes) == 0:
		s.conclude(v1alpha1.StepDone, "%s is as it should be already.", s.target().Short())
	default:
		target, edit := s.target(), &model.Edit{Resource: a.Resource, Changes: changes}
		if target.UID = string(object.GetUID()); s.Kind == v1alpha1.StepScale {
			edit.Subresource = "scale"
		}
		patient := &model.Patient{Workload: model.Workload{Ref: target, Labels: object.GetLabels(), OptOut: exclusion(object)}}
		if s.act(model.Action{Op: model.Patch, Target: target, Edit: edit}, patient, "It is changing "+target.Short()+".") {
			if s.Target.UID = target.UID; s.Kind != v1alpha1.StepRollBack {
				s.Changes = changes
			}
		}
	}
}

func exclusion(object *unstructured.Unstructured) string {
	for _, marks := range []map[string]string{object.GetAnnotations(), object.GetLabels()} {
		if value, marked := marks[v1alpha1.ExcludeMark]; marked && !strings.EqualFold(strings.TrimSpace(value), "false") {
			return v1alpha1.ExcludeMark
		}
	}
	return ""
}

func (s *step) left() string { return strings.Join(s.Left, ", ") }

func (s *step) edited() {
	name := s.target().Short()
	switch {
	case s.Revisions != nil:
		s.done("roll", "rolled", fmt.Sprintf("%s from ReplicaSet %s to %s", name, s.Revisions.From, s.Revisions.To))
	case s.Kind == v1alpha1.StepScale && len(s.Changes) == 1:
		s.done("scale", "scaled", fmt.Sprintf("%s from %s to %s", name, s.Changes[0].From, s.Changes[0].To))
	default:
		var fields []string
		for _, c := range s.Changes {
			fields = append(fields, c.Path+figures(c))
		}
		s.done("change", "changed", name+" at "+strings.Join(fields, ", "))
	}
	if s.left() != "" {
		s.conclude(v1alpha1.StepSkipped, "%s Someone else has changed %s since, so that is left as it is.", s.Message, s.left())
	}
}

var figure = regexp.MustCompile(`^"?([0-9.]{1,5}([kmMGT]i?)?|true|false)"?$`)

// figures shows values only if they are small quantities. A message goes to logs, Events and chat rooms.
func figures(c v1alpha1.Change) string {
	if figure.MatchString(c.From) && figure.MatchString(c.To) {
		return strings.ReplaceAll(" ("+c.From+" to "+c.To+")", `"`, "")
	}
	return ""
}
