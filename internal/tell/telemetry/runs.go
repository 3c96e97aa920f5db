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
	run, before := &turn.After, turn.Before.Status
	announce := func(outcome model.Outcome, reason model.Reason, message string) {
		t.announce(model.Notice{About: run.Ref, Step: model.StepRunRunbook, Outcome: outcome, Reason: reason, Message: model.Line(message), Incident: turn.Incident})
	}
	for i := turn.Before.StepsEnded(); i < len(run.Status.Steps); i++ {
		step := run.Status.Steps[i]
		switch {
		case i < run.StepsEnded():
			t.runs.countStep(step)
			announce(model.Outcome(step.State), model.Reason("Step"+step.State), stepEnd(step))
		case step.State == v1alpha1.StepRunning && (i >= len(before.Steps) || before.Steps[i].State != step.State):
			announce(model.Noted, "StepBegun", fmt.Sprintf("The %s (%s) has begun.", model.StepTitle(step), step.Kind))
		}
	}
	if reason := model.Reason(run.Status.Reason); reason == model.ReasonAwaitingApproval && before.Reason != run.Status.Reason {
		announce(model.Noted, reason, run.Status.Message)
	}
	if turn.Ends() {
		t.runs.countEnd(run)
		announce(model.Outcome(run.Status.Phase), model.Reason("Run"+run.Status.Phase), run.Status.Message)
	}
	t.Traces.Ran(turn)
}

func stepEnd(s v1alpha1.StepStatus) string {
	verb := "is " + strings.ToLower(string(s.State))
	if s.State == v1alpha1.StepFailed {
		verb = "has failed"
	}
	return fmt.Sprintf("The %s (%s) %s. %s", model.StepTitle(s), s.Kind, verb, s.Message)
}
