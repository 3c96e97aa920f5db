package model

import (
	"strconv"
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// Runbook is a team's own repair, with its runs and its record. Nothing that it points to is ever changed.
type Runbook struct {
	Ref
	Version    string
	Generation int64
	Labels     map[string]string
	// Spec is nil if only runs or a record speak of the Runbook.
	Spec   *v1alpha1.RunbookSpec
	Status v1alpha1.RunbookStatus
	// Invalid says what is wrong with the spec, if anything is.
	Invalid string

	// The rest is filled in by a Snapshot.

	NamespaceLabels map[string]string
	// Runs are in the order in which they were made.
	Runs    []Run
	Record  Record
	Answers map[Topic]*Answer
	Errand  Errand
}

// Revision tells each of a Runbook's specs from the others, as a latch is on one of them.
func (b *Runbook) Revision() string {
	if b.Spec == nil {
		return ""
	}
	return b.UID[:min(len(b.UID), 8)] + "-" + strconv.FormatInt(b.Generation, 10)
}

// Current gives the run that has started or, if none has, the first that waits to. It is nil if all have ended.
func (b *Runbook) Current() (current *Run) {
	for i := range b.Runs {
		switch run := &b.Runs[i]; {
		case run.Status.Phase.Started():
			return run
		case current == nil && !run.Status.Phase.Ended():
			current = run
		}
	}
	return current
}

// Run is one run of a Runbook.
type Run struct {
	Ref
	Version    string
	Generation int64
	Created    time.Time
	Spec       v1alpha1.RunbookRunSpec
	Status     v1alpha1.RunStatus
}

// Runbook names the run's Runbook.
func (r *Run) Runbook() Subject {
	return Subject{Kind: KindRunbook, Namespace: r.Namespace, Name: r.Spec.Runbook}
}

// Step gives the step that is under way, or nil.
func (r *Run) Step() *v1alpha1.StepStatus {
	if n := len(r.Status.Steps); n > 0 && r.Status.Steps[n-1].EndedAt.IsZero() {
		return &r.Status.Steps[n-1]
	}
	return nil
}

// RunRequest is something that a Runbook asks of the gates.
type RunRequest struct {
	Stage    RunStage
	Runbook  *Runbook
	Journal  Journal
	Occasion v1alpha1.Occasion
	// Action is set for Acting. Patient is its target or, for an eviction, the pod's workload; it is nil for a Job.
	Action  Action
	Patient *Patient
}

// RunStage is a point at which a run needs the gates' leave.
type RunStage int

// The stages.
const (
	// Making is the creation of a run for a firing.
	Making RunStage = iota
	// Checking asks whether a run could start, and takes no place in the budgets.
	Checking
	Starting
	// Resuming follows an approval.
	Resuming
	Acting
)

// RunbookDecision is the part of a Plan for one Runbook. Whatever is nil or empty stays as it is.
type RunbookDecision struct {
	Runbook *Runbook
	// Health is the decision on its record, which has its journal and its latch. It has no actions.
	Health Decision
	// Status is the Runbook's own.
	Status *v1alpha1.RunbookStatus
	// Start is a run that is to be made.
	Start *Run
	// Starts is true if the decision takes a place in the budgets for runs.
	Starts bool
	Runs   []RunChange
	// Actions have passed every gate, and are those of the first of Runs, whose status ends in their intent.
	Actions []Action
}

// Empty is true when there is nothing to write.
func (d *RunbookDecision) Empty() bool {
	return d.Health.Change.Empty() && d.Status == nil && d.Start == nil && len(d.Runs) == 0
}

// RunChange says how a run is to be brought up to date.
type RunChange struct {
	// Run is the run as the decision saw it.
	Run    Run
	Status v1alpha1.RunStatus
	Remove bool
}

// RunTurn is news of a run: one stored change of its status.
type RunTurn struct {
	Before, After Run
	// Incident is that of its Runbook's record. It is zero until the record has taken the run in.
	Incident Incident
}
