package telemetry

import (
	"fmt"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Ran reports a stored change of a run: a log line and an Event on the run for each step that has begun or ended, and
// for the run's end; and the counts and the spans of what has ended.
func (t *Teller) Ran(turn model.RunTurn) {
	if turn.Before.Status.Phase.Ended() {
		return
	}
	run := &turn.After
	announce := func(outcome model.Outcome, reason model.Reason, message string) {
		t.announce(model.Notice{About: run.Ref, Step: model.StepRunRunbook, Outcome: outcome, Reason: reason, Message: model.Line(message), Incident: turn.Incident})
	}
	for i := turn.Before.StepsEnded(); i < len(run.Status.Steps); i++ {
		step := run.Status.Steps[i]
		switch {
		case step.State != v1alpha1.StepRunning:
			t.runs.countStep(step)
			announce(model.Outcome(step.State), model.Reason("Step"+step.State), stepNews(step))
		case run.Status.Phase == v1alpha1.RunAwaitingApproval && (i >= len(turn.Before.Status.Steps) || turn.Before.Status.Phase != run.Status.Phase):
			announce(model.Noted, model.ReasonAwaitingApproval, run.Status.Message)
		case i >= len(turn.Before.Status.Steps):
			announce(model.Noted, "StepBegun", stepNews(step))
		}
	}
	if turn.Ends() {
		t.runs.countEnd(run)
		announce(model.Outcome(run.Status.Phase), model.Reason("Run"+run.Status.Phase), run.Status.Message)
	}
	t.Traces.Ran(turn)
}

func stepNews(s v1alpha1.StepStatus) string {
	verb := "is " + strings.ToLower(string(s.State))
	switch s.State {
	case v1alpha1.StepRunning:
		verb = "has begun"
	case v1alpha1.StepFailed:
		verb = "has failed"
	}
	return fmt.Sprintf("The %s (%s) %s. %s", model.StepTitle(s), s.Kind, verb, s.Message)
}
