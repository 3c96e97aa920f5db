package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Blame is the case against a node.
type Blame struct {
	Grounds []string `json:"grounds,omitempty"`
	// GoodSince is absent while its signals are bad.
	GoodSince       time.Time `json:"goodSince,omitzero"`
	PeakBlastRadius float64   `json:"peakBlastRadius"`
}

func blameOf(b *v1alpha1.Blame) *Blame {
	if b == nil {
		return nil
	}
	return &Blame{Grounds: b.Grounds, GoodSince: b.GoodSince.UTC(), PeakBlastRadius: b.PeakBlastRadius}
}

func (p *page) blame(b *Blame) {
	if b == nil || len(b.Grounds) == 0 {
		return
	}
	text := strings.Join(b.Grounds, ", ")
	if b.PeakBlastRadius > 0 {
		text += "; at worst, " + measure(model.BlastRadius, b.PeakBlastRadius) + " of its pods were sick"
	}
	if !b.GoodSince.IsZero() {
		text += "; it last showed a fault " + p.when(b.GoodSince)
	}
	p.row("", "Grounds", text)
}

// ControlPlane says why the control plane is sick.
type ControlPlane struct {
	Reason string `json:"reason"`
	// Since is absent unless the leader has said.
	Since time.Time `json:"since,omitzero"`
}

func (p *page) controlPlane(c ControlPlane) {
	if c.Reason == "" {
		return
	}
	var since string
	if !c.Since.IsZero() {
		since = " It turned sick " + p.when(c.Since) + "."
	}
	p.linef("The control plane is sick: %s.%s Suture repairs nothing until it is well, and its records may be stale.", c.Reason, since)
	p.row()
}

// Modes are those of nodes and racks.
type Modes struct {
	Nodes string `json:"nodes"`
	Racks string `json:"racks"`
}

func modesOf(cluster model.Directive) Modes {
	if cluster.Cluster.Nodes == nil && cluster.Cluster.Racks == nil {
		return Modes{}
	}
	rules := policy.Open([]model.Directive{cluster}).Nodes
	return Modes{Nodes: string(rules.Mode), Racks: string(rules.RackMode)}
}

// Approval is one that a rack waits for, or one that is given and not yet journalled.
type Approval struct {
	Rack    string    `json:"rack"`
	Nodes   []string  `json:"nodes"`
	Given   bool      `json:"given"`
	By      string    `json:"by,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

func approvalOf(r model.Record) (a Approval, pending bool) {
	if given := r.Approval; given != nil && len(given.Nodes) > 0 {
		return Approval{Rack: r.Subject.Name, Nodes: given.Nodes, Given: true, By: given.By, Expires: given.Expires.UTC()}, true
	}
	a = Approval{Rack: r.Subject.Name, Nodes: each(r.Status.Affected, func(node v1alpha1.Culprit) string { return node.Name })}
	return a, r.Subject.Kind == model.KindRack && model.Reason(r.Status.Reason) == model.ReasonAwaitingApproval
}

func (p *page) approval(a Approval) string {
	nodes := model.Counted(len(a.Nodes), "node", "nodes")
	if a.Given {
		return fmt.Sprintf("rack/%s: given by %s for %s, and not yet taken in by a replica; expiry %s", a.Rack, cmp.Or(a.By, "someone"), nodes, p.when(a.Expires))
	}
	return fmt.Sprintf("rack/%[1]s waits for one, to taint all of its %[2]s: suture approve rack/%[1]s", a.Rack, nodes)
}
