package report

import (
	"cmp"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Run is one run of a Runbook, as its status has it.
type Run struct {
	Object
	Runbook string   `json:"runbook"`
	Trigger Occasion `json:"trigger"`
	// Observe is true of one that is known to make only dry runs.
	Observe   bool      `json:"observe,omitempty"`
	Phase     string    `json:"phase"`
	Reason    string    `json:"reason,omitempty"`
	Message   string    `json:"message,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	// Setback is why it turned to undoing its steps.
	Setback string `json:"setback,omitempty"`
	// Steps are those that have begun, undos included, and Ahead the names of those that are to come.
	Steps []Step   `json:"steps"`
	Ahead []string `json:"ahead,omitempty"`
	// Gates are the verdicts on what it last asked to do.
	Gates     []Gate `json:"gates,omitempty"`
	Approvals []Say  `json:"approvals,omitempty"`
	Cancelled *Say   `json:"cancelled,omitempty"`
}

// Occasion is one call for a run.
type Occasion struct {
	Type   string            `json:"type"`
	Since  time.Time         `json:"since,omitzero"`
	Labels map[string]string `json:"labels,omitempty"`
}

// Say is a person's word on a run, or on one of its steps.
type Say struct {
	Step string `json:"step,omitempty"`
	By   string `json:"by,omitempty"`
}

// Step is one step of a run, or the undo of one.
type Step struct {
	Name      string    `json:"name"`
	Kind      string    `json:"kind"`
	Undo      bool      `json:"undo,omitempty"`
	State     string    `json:"state"`
	Message   string    `json:"message,omitempty"`
	Target    Object    `json:"target,omitzero"`
	StartedAt time.Time `json:"startedAt"`
	// Deadline is absent once it has ended.
	Deadline time.Time `json:"deadline,omitzero"`
	EndedAt  time.Time `json:"endedAt,omitzero"`
	Changed  bool      `json:"changed,omitempty"`
	// Paths are those of the fields that it sets. Their values are in the RunbookRun alone.
	Paths []string `json:"paths,omitempty"`
}

// RunOf describes a run. One that no replica has taken in is Pending.
func RunOf(r *model.Run) Run {
	s := r.Status
	run := Run{
		Object: ObjectOf(r.Subject), Runbook: r.Spec.Runbook, Trigger: occasionOf(r.Spec.Trigger),
		Observe: r.Spec.Observe || s.Phase == v1alpha1.RunObserved || (s.Procedure != nil && s.Procedure.Mode != v1alpha1.Enforce),
		Phase:   string(cmp.Or(s.Phase, v1alpha1.RunPending)), Reason: s.Reason, Message: s.Message,
		CreatedAt: r.Created.UTC(), StartedAt: s.StartedAt.UTC(), EndedAt: s.EndedAt.UTC(), Steps: []Step{}, Ahead: ahead(s), Gates: gatesOf(s.Gates),
	}
	if s.Phase == "" {
		run.Message = "No replica has taken it in yet."
	}
	if s.Setback != nil {
		run.Setback = s.Setback.Message
	}
	for _, step := range s.Steps {
		run.Steps = append(run.Steps, stepOf(r.Namespace, step))
	}
	for _, a := range r.Spec.Approvals {
		run.Approvals = append(run.Approvals, Say{Step: a.Step, By: a.By})
	}
	if r.Spec.Cancelled != nil {
		run.Cancelled = &Say{By: r.Spec.Cancelled.By}
	}
	return run
}

func occasionOf(o v1alpha1.Occasion) Occasion {
	return Occasion{Type: string(cmp.Or(o.Type, v1alpha1.ByHand)), Since: o.Since.UTC(), Labels: o.Labels}
}

func stepOf(namespace string, s v1alpha1.StepStatus) Step {
	step := Step{
		Name: s.Name, Kind: string(s.Kind), Undo: s.Undoes != nil, State: string(s.State), Message: s.Message, Changed: s.Changed,
		StartedAt: s.StartedAt.UTC(), EndedAt: s.EndedAt.UTC(), Paths: each(s.Changes, func(c v1alpha1.Change) string { return c.Path }),
	}
	if s.EndedAt.IsZero() {
		step.Deadline = s.Deadline.UTC()
	}
	if s.Target != nil {
		step.Target = Object{Kind: s.Target.Kind, Namespace: namespace, Name: s.Target.Name}
	}
	return step
}

// ahead gives the steps of this round that follow the latest.
func ahead(s v1alpha1.RunStatus) []string {
	if s.Procedure == nil || !s.Phase.Started() || s.Phase == v1alpha1.RunUndoing {
		return nil
	}
	names := each(s.Procedure.Steps, func(step v1alpha1.Step) string { return step.Name })
	if len(s.Steps) == 0 {
		return names
	}
	if last := s.Steps[len(s.Steps)-1]; last.Kind != v1alpha1.StepVerify {
		return names[slices.Index(names, last.Name)+1:]
	}
	return nil
}

// Ended is true of a run that will do no more.
func (r Run) Ended() bool { return v1alpha1.RunPhase(r.Phase).Ended() }

// runsOf has the newest first.
func runsOf(b *model.Runbook) []Run {
	runs := make([]Run, 0, len(b.Runs))
	for i := range slices.Backward(b.Runs) {
		runs = append(runs, RunOf(&b.Runs[i]))
	}
	return runs
}
