package runbook

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/expr"
	"suture.dev/suture/internal/core/model"
)

// wait takes an expression that fails for one that is false, since a field of a status is often left out until it has a value.
func (s *step) wait() {
	w := s.spec.Wait
	aim := describeCondition(w)
	switch {
	case *w == v1alpha1.Condition{Until: untilQuiet} && !s.watched() && !s.firing(s.Spec.Trigger):
		s.conclude(v1alpha1.StepDone, "No trigger fires.")
		return
	case s.observed():
		s.conclude(v1alpha1.StepObserved, "In Enforce, it would wait %s.", aim)
		return
	}
	a := s.read()
	if a == nil {
		return
	}
	met, err := expr.Eval[bool](cmp.Or(w.Until, "true"), s.facts(a))
	if !met {
		s.MetSince = metav1.Time{}
	} else if s.MetSince.IsZero() {
		s.MetSince = model.Second(s.now.Add(time.Second))
	}
	switch {
	case errors.Is(err, expr.ErrCostly):
		s.fail(model.ReasonStepFailed, "until: %v", err)
	case met && (w.For.Or(0) == 0 || s.reached(s.MetSince.Add(w.For.Or(0)))):
		s.conclude(v1alpha1.StepDone, "It waited %s.", aim)
	case s.overdue() && !met: // a spell that has begun in time may run its course
		s.giveUp(aim, a, err)
	default:
		s.report(model.Verdict{Message: "It waits " + aim + "."})
	}
}

func (s *step) giveUp(aim string, a *model.Answer, err error) {
	reason, last := model.ReasonStepFailed, ""
	if s.Kind == v1alpha1.StepVerify {
		reason = model.ReasonTroubleRemains
	}
	if err != nil {
		last = ", and the expression fails: " + err.Error()
	} else if s.spec.Wait.Query != "" {
		last = fmt.Sprintf(", and the value is %.4g", a.Value)
	}
	s.fail(reason, "it waited %s in vain %s%s", model.Span(timeoutOf(s.spec)), aim, last)
}

func describeCondition(c *v1alpha1.Condition) string {
	aim := fmt.Sprintf("for %.300s to be true", c.Until)
	switch c.Until {
	case "":
		return "for " + string(c.For)
	case untilQuiet:
		aim = "for the trigger to stop firing"
	}
	if c.For != "" {
		aim += ", and stay so for " + string(c.For)
	}
	return aim
}

// approval gives up its place in the budgets while it waits, and so must ask for one again.
func (s *step) approval() {
	i := slices.IndexFunc(s.Spec.Approvals, func(a v1alpha1.StepApproval) bool { return a.Step == s.Name })
	switch {
	case s.observed():
		s.conclude(v1alpha1.StepObserved, "In Enforce, it would wait for a person's approval.")
	case i >= 0:
		if held := s.request(model.RunRequest{Stage: model.Resuming}); held.Holds() {
			s.say(v1alpha1.RunAwaitingApproval, held.Reason, "It has been approved. %s", held.Message)
		} else {
			s.conclude(v1alpha1.StepDone, "It was approved by %s.", cmp.Or(s.Spec.Approvals[i].By, "a person"))
		}
	case s.overdue():
		s.fail(model.ReasonNotApproved, "nobody approved it within %s", model.Span(timeoutOf(s.spec)))
	default:
		s.Message = model.Line(cmp.Or(s.spec.Approval.Message, "It waits for a person's approval."))
		s.say(v1alpha1.RunAwaitingApproval, model.ReasonAwaitingApproval, "%.200s Step %s: %.448s To go on: suture runbook approve -n %[4]s %[5]s. To stop: suture runbook cancel -n %[4]s %[5]s",
			describe(s.Spec.Trigger), s.Name, s.Message, s.Namespace, s.Run.Name)
	}
}
