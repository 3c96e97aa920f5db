package model

import (
	"errors"
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// Op is a way to change a user's object. The set is closed: repair switches on it, never on a feature.
type Op string

// The operations.
const (
	Evict  Op = "Evict"
	Delete Op = "Delete"
	// SetTaint adds Suture's taint to a node or, as an undo, lifts it.
	SetTaint Op = "Taint"
	Patch    Op = "Patch"
	Create   Op = "Create"
)

// Done is the reason that tells of a pod's removal once it is carried out.
func (o Op) Done() Reason {
	if o == Delete {
		return ReasonDeleted
	}
	return ReasonEvicted
}

// Action is one change to one object, on behalf of a subject.
type Action struct {
	For    Subject
	Target Ref
	Op     Op
	// As is the namespace whose suture-runbook account acts. It is empty where Suture acts as itself.
	As string
	// Edit is set for all but an eviction, a taint, and the deletion of a pod.
	Edit   *Edit
	DryRun bool
	// Undo takes back what Suture did. It needs no window, and no gate but its own back-off holds it.
	Undo bool
	// Site is nil for a pod whose node Suture does not see, or does not judge.
	Site *Site
	// Wait holds while the evidence is not yet in. Until then the action is proposed only to be explained.
	Wait Verdict
}

// Edit is what an action does to an object of any kind.
type Edit struct {
	// Resource is the plural of the target's kind.
	Resource, Subresource string
	// Changes are a Patch's. It is made only while each field has the value that it is changed from.
	Changes []v1alpha1.Change
	// Object is a Create's, as JSON.
	Object string
	// Save, if it is set, is written on the object along with the Changes, which it then lists as the API server will store
	// them. With no Changes, it lists its own, which must have been made.
	Save *Saved
}

// Step is what a journal calls the action.
func (a Action) Step() Step {
	switch {
	case a.Undo:
		return StepLiftTaint
	case a.HandsOver() && a.Op == Delete:
		return StepTakeBack
	case a.HandsOver():
		return StepHandOff
	case a.For.Kind == KindRack:
		return StepCordonRack
	case a.For.Kind == KindNode:
		return StepCordonNode
	default:
		return StepRestartPod
	}
}

// Finding says what is wrong with a subject, and whose fault it is.
type Finding struct {
	Cause    v1alpha1.Cause
	Culprit  Subject
	Summary  string
	Evidence []string
	// Sick is false while the trouble may yet pass by itself.
	Sick bool
	Step Step
	// Root is what brought the subject down, at the far end of a chain. It is zero for a root itself.
	Root Subject
	// Affected are the workloads of a shared outage or a node, or the nodes of a rack.
	Affected []Subject
}

// Proposal is what one proposer makes of one subject. Nothing in it has passed a gate.
type Proposal struct {
	Patient *Patient
	// Finding is nil for a subject that is well, or merely starting.
	Finding *Finding
	Actions []Action
	// Cohort is set where the actions share their pace with other workloads'.
	Cohort *Cohort
	// Returned is when something that the subject may need came back, and Changed when such a thing last changed in any way.
	Returned, Changed time.Time
	// Since is when the subject's present trouble began.
	Since        time.Time
	Dependencies []v1alpha1.Dependency
	Surge        Surge
	// Standing is the proposer's own word on the subject. It is shown unless a gate has a better one.
	Standing Verdict
	// Journal is the record's journal, brought up to date.
	Journal Journal
	// RevisionSteady says whether the latest revision has ever been steady.
	RevisionSteady bool
	// Steady counts the steady pods.
	Steady int
	// Next is the earliest time at which one of the proposer's timers runs out.
	Next time.Time
	// Vector is the subject's own, or that of the pod that speaks for it.
	Vector Vector
	Blame  *v1alpha1.Blame
	// Charged is true of a node or a rack that counts against its budget.
	Charged bool
	// Undoing is true if what is to be written bears on the lifting of a taint, and so is never shed.
	Undoing bool
	// Leaving are the nodes that are being tainted, though the Snapshot may not show it yet.
	Leaving []*Host
	HandOff HandOff
	// JudgedBy is when the open attempts will be judged, if nothing changes.
	JudgedBy time.Time
}

// Verdict is a reason, a sentence for people, and when to look again. The zero Verdict lets an action pass.
type Verdict struct {
	Gate    string
	Reason  Reason
	Message string
	Until   time.Time
}

// Holds is true of a verdict that stops an action.
func (v Verdict) Holds() bool { return v.Reason != "" }

// Plan is all that one evaluation decided.
type Plan struct {
	Decisions []Decision
	// Runbooks are in the order of the Snapshot's.
	Runbooks []RunbookDecision
	// Sleep is in the order of the Snapshot's dormitories.
	Sleep     []SleepDecision
	Inquiries []Inquiry
	// Directives are those whose status is to be written, as they should be.
	Directives []Directive
	Holds      []Hold
	HandOffs   []HandOffQuestion
	// Next is the earliest time at which a wait ends, if any does.
	Next time.Time
	// Tainted counts the nodes that have Suture's taint.
	Tainted int
	// ControlPlane is the Snapshot's. While it is sick, the Plan has nothing to do or write but undo.
	ControlPlane ControlPlane
}

// Records yields the decisions on every record: those of the patients, and then those of the Runbooks.
func (p Plan) Records(yield func(*Decision) bool) {
	for i := range p.Decisions {
		if !yield(&p.Decisions[i]) {
			return
		}
	}
	for i := range p.Runbooks {
		if !yield(&p.Runbooks[i].Health) {
			return
		}
	}
}

// Decision is the part of a Plan for one subject. A record is guarded by one resourceVersion, so
// all that is to be written to it stays together.
type Decision struct {
	Patient Ref
	Status  v1alpha1.HealthStatus
	// Root is that of its finding.
	Root Subject
	// Actions have passed every gate.
	Actions []Action
	// Proposed is the action that the status's gates speak of. It is zero if there was none.
	Proposed Action
	// Vector is the fault vector around that action's target, or else the subject's own.
	Vector Vector
	// Undecided is true of a subject that was passed over, whose status is the stored one.
	Undecided bool
	Change    RecordChange
}

// RecordChange says how a record is to be brought up to date.
type RecordChange struct {
	// Record is the record as the decision saw it.
	Record Record
	// Journal is nil if it stays as it is. With Actions, it ends in their intent.
	// Writing it also removes the override or the approval that Record shows.
	Journal Journal
	// Status is nil if it stays as it is.
	Status *v1alpha1.HealthStatus
	Remove bool
}

// ErrStale means that a change was refused because its object had moved on. The next evaluation decides again.
var ErrStale = errors.New("the object has changed since it was read")

// Empty is true when there is nothing to write.
func (c RecordChange) Empty() bool {
	return c.Journal == nil && c.Status == nil && !c.Remove
}

// Notice is news for people: a log line, an Event and a count.
type Notice struct {
	About   Ref
	Step    Step
	Outcome Outcome
	Cause   v1alpha1.Cause
	Reason  Reason
	Message string
	// Pods counts the pods of an attempt that came to this outcome.
	Pods int
	// Since is when the trouble began, as the record had it.
	Since time.Time
	// Incident is zero for a turn that is part of none, such as an override of a well subject.
	Incident Incident
}
