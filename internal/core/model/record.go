package model

import (
	"reflect"
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// Record is what the API server holds of a subject's health.
type Record struct {
	Subject Subject `json:"subject"`
	UID     string  `json:"uid,omitempty"`
	// Version is its resourceVersion, which guards every write. A record that is yet to be made has none.
	Version    string    `json:"version,omitempty"`
	Generation int64     `json:"generation,omitempty"`
	Created    time.Time `json:"created,omitzero"`

	Journal Journal `json:"journal,omitempty"`
	// Unreadable says why the journal could not be read. Such a journal is never written.
	Unreadable string `json:"unreadable,omitempty"`
	// Override is true while a person's override waits to be journalled.
	Override bool `json:"override,omitempty"`
	// Approval is a person's, while it waits to be journalled. One that cannot be read is empty.
	Approval *Approval             `json:"approval,omitempty"`
	Status   v1alpha1.HealthStatus `json:"status,omitzero"`
}

// Approval is a person's leave for one step, on the nodes that it names. Its JSON is a stored format.
type Approval struct {
	Version int  `json:"v"`
	Action  Step `json:"action"`
	// Nodes are those that may be tainted.
	Nodes []string `json:"nodes"`
	// By is who says that they gave it. The API server's audit log has the proof.
	By      string    `json:"by,omitempty"`
	Expires time.Time `json:"expires"`
}

// ApprovalVersion is the version of an Approval's format.
const ApprovalVersion = 1

// Journal is a subject's history, oldest first. Its JSON is a stored format.
type Journal []Entry

// Equal is quick to say so of a journal that has not been added to or amended.
func (j Journal) Equal(other Journal) bool {
	return len(j) == len(other) && (len(j) == 0 || &j[0] == &other[0] || reflect.DeepEqual(j, other))
}

// Entry is one attempt at a repair, or one other turn in a subject's history.
type Entry struct {
	Version int `json:"v"`
	// ID is unique in its journal, and rises with each entry.
	ID       int            `json:"id"`
	Time     time.Time      `json:"time"`
	Action   Step           `json:"action"`
	Outcome  Outcome        `json:"outcome"`
	Cause    v1alpha1.Cause `json:"cause,omitempty"`
	Revision string         `json:"revision,omitempty"`
	Reason   Reason         `json:"reason,omitempty"`
	Message  string         `json:"message,omitempty"`
	// Outage names the shared outage that an attempt was made for.
	Outage string `json:"outage,omitempty"`
	// Released is true of an attempt that was part of a release, and no canary.
	Released bool     `json:"released,omitempty"`
	Targets  []Target `json:"targets,omitempty"`
	// Vector is the fault vector as the entry was made, with its scores.
	Vector map[Dimension]*Sample `json:"vector,omitempty"`
	// Grounds are what a node was blamed on.
	Grounds  []Ground  `json:"grounds,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
	// Template is that of a hand-off, which is taken back whatever the policy says by then.
	Template *v1alpha1.RemediationTemplate `json:"template,omitempty"`

	// WindowEnd is the time after which none of an attempt's calls may be made.
	WindowEnd time.Time `json:"windowEnd,omitzero"`
	// Newest is when the youngest pod was created, as an attempt began. Its replacements are younger.
	Newest time.Time `json:"newest,omitzero"`
	// Ended is when an attempt was judged, or when the last of the folded repeats happened.
	Ended time.Time `json:"ended,omitzero"`
	// Repeats counts the later entries of the same kind that were folded into this one.
	Repeats int `json:"repeats,omitempty"`
	// HeldUntil keeps the end of a hold, which attempts that are folded no longer show.
	HeldUntil time.Time `json:"heldUntil,omitzero"`
}

// Target is one pod, or one node, of an attempt.
type Target struct {
	Placement
	Op      Op      `json:"op"`
	DryRun  bool    `json:"dryRun,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Reason and Message are kept while the attempt is open. Its entry then takes the weightiest.
	Reason      Reason     `json:"reason,omitempty"`
	Message     string     `json:"message,omitempty"`
	Replacement *Placement `json:"replacement,omitempty"`
	// Ready is true once the replacement has been Ready, and so no longer counts against a budget.
	Ready bool `json:"ready,omitempty"`
}

// Conclude notes what has become of the target.
func (t *Target) Conclude(outcome Outcome, reason Reason, message string) {
	t.Outcome, t.Reason, t.Message = outcome, reason, Line(message)
}

// UnderWay is true of a real repair that is not yet judged.
func (t *Target) UnderWay() bool {
	return !t.DryRun && (t.Outcome == Intended || t.Outcome == Replacing)
}

// Placement names a pod, and where it ran.
type Placement struct {
	Name     string `json:"name"`
	UID      string `json:"uid"`
	Node     string `json:"node,omitempty"`
	Revision string `json:"revision,omitempty"`
}

// Placement says where the pod runs.
func (p *Pod) Placement() Placement {
	return Placement{Name: p.Name, UID: p.UID, Node: p.Node, Revision: p.Revision}
}

// Step is what an entry, or a finding, is about doing.
type Step string

// The steps.
const (
	StepNone        Step = "NONE"
	StepRestartPod  Step = "RESTART_POD"
	StepCordonNode  Step = "CORDON_NODE"
	StepCordonRack  Step = "CORDON_RACK"
	StepLiftTaint   Step = "LIFT_TAINT"
	StepHandOff     Step = "HAND_OFF"
	StepTakeBack    Step = "TAKE_BACK"
	StepRunRunbook  Step = "RUN_RUNBOOK"
	StepApprove     Step = "APPROVE"
	StepLatch       Step = "LATCH"
	StepOverride    Step = "OVERRIDE"
	StepNewRevision Step = "NEW_REVISION"
	StepResolve     Step = "RESOLVE"
)

// Outcome is what came of a step.
type Outcome string

// The outcomes.
const (
	// Intended is written before the call. Until it is replaced, the call may or may not have been made.
	Intended Outcome = "Intended"
	// Replacing means that the pod is gone, and its replacement is not yet judged.
	Replacing Outcome = "Replacing"
	Succeeded Outcome = "Succeeded"
	Failed    Outcome = "Failed"
	// Premature means that the replacement failed while something that it may need did not serve. It is no failed attempt.
	Premature Outcome = "Premature"
	// Blocked means that the API server refused. It is no failed attempt.
	Blocked Outcome = "Blocked"
	// NotDone means that the call was never made, or had no effect.
	NotDone Outcome = "NotDone"
	// Observed means that a dry run passed.
	Observed Outcome = "Observed"
	// Superseded means that the workload changed, so that the attempt cannot be judged.
	Superseded        Outcome = "Superseded"
	RecoveredByItself Outcome = "RecoveredByItself"
	Healed            Outcome = "Healed"
	Deferred          Outcome = "Deferred"
	Latched           Outcome = "Latched"
	// Noted is a turn that was no attempt, such as an approval.
	Noted Outcome = "Noted"
	// Reset means that the latch, the count of failures and the back-off are cleared.
	Reset Outcome = "Reset"
)
