package report

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Explanation is the whole of the decision on one workload, node or rack.
type Explanation struct {
	Header
	Finding
	Gates        []Gate       `json:"gates"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
	Vector       Vector       `json:"vector,omitzero"`
	// Holds are what other automation is kept from.
	Holds []Hold `json:"holds,omitempty"`
	// Runs are those of Runbooks that its finding called for, or that have a step on it; the newest first.
	Runs []Run `json:"runs,omitempty"`
	// DecidedBy is the replica whose decision this is. It is empty where the CLI has decided as a replica would.
	DecidedBy string    `json:"decidedBy,omitempty"`
	DecidedAt time.Time `json:"decidedAt"`
	// Unwatched is true if the leader is confined to other namespaces, and so will do none of this.
	Unwatched bool `json:"unwatched,omitempty"`
}

// Dependency is something that a workload needs, or may need.
type Dependency struct {
	Object
	Source   string `json:"source"`
	Via      string `json:"via,omitempty"`
	Optional bool   `json:"optional,omitempty"`
}

func (d Dependency) text() string {
	text := d.subject().String() + ": " + d.Source
	if d.Via != "" {
		text += ", from " + d.Via
	}
	if d.Optional {
		text += "; it has lived without it"
	}
	return text
}

// Hold keeps other automation from a workload's pods, or from its scale-up.
type Hold struct {
	On    string    `json:"on"`
	Until time.Time `json:"until"`
}

// HoldsOn gives those of a plan that are on one workload.
func HoldsOn(workload model.Subject, plan model.Plan) (holds []Hold) {
	for _, h := range plan.Holds {
		if h.Workload == workload {
			holds = append(holds, Hold{On: string(h.On), Until: h.Until.UTC().Truncate(time.Second)})
		}
	}
	return holds
}

func (p *page) hold(h Hold) string {
	what := "other service accounts' evictions and deletes of its pods"
	if h.On == string(model.HoldScaleUp) {
		what = "its autoscaler's scale-up"
	}
	return what + "; ends " + p.when(h.Until) + " at the latest"
}

// Gate is one gate's verdict.
type Gate struct {
	Name    string    `json:"name"`
	Passed  bool      `json:"passed"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Until   time.Time `json:"until,omitzero"`
}

func gatesOf(verdicts []v1alpha1.GateVerdict) []Gate {
	gates := []Gate{}
	for _, v := range verdicts {
		gates = append(gates, Gate{Name: v.Gate, Passed: v.Reason == "", Reason: v.Reason, Message: v.Message, Until: v.Until.UTC()})
	}
	return gates
}

// Leader is what is known of the replica that leads.
type Leader struct {
	// Name is empty if none does.
	Name string
	// Answered is true if the decision was made with its live signals.
	Answered bool
	// Namespaces are those that it said it is confined to.
	Namespaces []string
}

func (l Leader) ignores(s model.Subject) bool {
	return s.Namespace != "" && len(l.Namespaces) > 0 && !slices.Contains(l.Namespaces, s.Namespace)
}

// NewExplanation prefers the leader's own decision on a subject in trouble: the leader has kept
// timers all along, and sees every namespace's budgets. With no leader, its last word may be stale.
func NewExplanation(h Header, d model.Decision, leader Leader) Explanation {
	status, stored := d.Status, d.Change.Record.Status
	e := Explanation{Header: h, Unwatched: leader.ignores(d.Patient.Subject)}
	if leader.Name != "" && !e.Unwatched && stored.Phase != "" && stored.Phase != v1alpha1.Healthy {
		status, e.DecidedBy = stored, leader.Name
	}
	if e.Vector = vectorOf(d.Status.Vector); len(stored.Vector.Dimensions) > 0 && (!leader.Answered || len(e.Vector.Dimensions) == 0) {
		e.Vector = vectorOf(stored.Vector)
		e.Vector.Recorded = true
	}
	e.Finding, e.DecidedAt, e.Gates = findingOf(d.Patient.Subject, status), status.UpdatedAt.UTC(), gatesOf(status.Gates)
	for _, d := range status.Dependencies {
		e.Dependencies = append(e.Dependencies, Dependency{ObjectOf(model.SubjectOf(d.Culprit)), string(d.Source), d.Via, d.Optional})
	}
	return e
}

// Text gives the finding, its fault vector, and then each gate's verdict.
func (e Explanation) Text() string {
	p := newPage(e.Header)
	p.finding(e.Finding)
	p.list("Needs", each(e.Dependencies, Dependency.text))
	label := "Affects"
	if e.Kind == string(model.KindRack) {
		label = "Nodes"
	}
	p.list(label, each(e.Affected, func(o Object) string { return o.subject().String() }))
	p.list("Holds back", each(e.Holds, p.hold))
	p.list("Runs", each(e.Runs, p.runLine))
	if e.Policy.Name == "" {
		p.row("", "Mode", e.Mode+", as no policy selects it")
	} else {
		p.row("", "Mode", e.Mode+", by "+e.Policy.subject().Short())
	}
	if e.Unwatched {
		p.row("", "Not watched", "Suture is confined to other namespaces, so it will do none of this")
	}
	if e.DecidedBy == "" {
		p.row("", "Decided", "just now, by this command")
	} else {
		p.row("", "Decided", p.when(e.DecidedAt)+", and upheld since by the leader, "+e.DecidedBy)
	}
	p.vector(e.Vector)
	p.gates(e.Gates)
	return p.finish(e.Header)
}

func (p *page) gates(gates []Gate) {
	if len(gates) > 0 {
		p.row()
		p.row("Gates")
	}
	for _, g := range gates {
		switch {
		case g.Passed:
			p.row("", g.Name, "pass")
		case g.Until.IsZero():
			p.row("", g.Name, "HOLD "+g.Reason+": "+g.Message)
		default:
			p.row("", g.Name, "HOLD "+g.Reason+": "+g.Message+" Opens "+p.when(g.Until)+".")
		}
	}
}
