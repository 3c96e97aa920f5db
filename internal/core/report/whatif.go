package report

import (
	"slices"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
)

// WhatIf says that a diagnosis was made under policies that are not in force, and what they changed.
type WhatIf struct {
	Policies []TriedPolicy `json:"policies"`
	Changes  []Change      `json:"changes"`
	// Settled are the policies' fields that had no effect, since a saved Snapshot has what came of their earlier values.
	Settled []string `json:"settled,omitempty"`
}

// TriedPolicy is one from a file. A HealingPolicy with no namespace stands in each.
type TriedPolicy struct {
	Object
	File string `json:"file"`
	// Replaces are the policies of its name that were in force.
	Replaces []Object `json:"replaces,omitempty"`
	// Governs counts the findings on which it has the last word, and YieldsTo are the policies that have it on others that it selects.
	Governs  int      `json:"governs"`
	YieldsTo []Object `json:"yieldsTo,omitempty"`
}

// Change is a subject that stands differently. A side on which it is in no trouble is left out.
type Change struct {
	Object
	Before Verdict `json:"before,omitzero"`
	After  Verdict `json:"after,omitzero"`
}

// Verdict is the part of a finding that a policy may change.
type Verdict struct {
	Phase   string    `json:"phase"`
	Cause   string    `json:"cause,omitempty"`
	Culprit Object    `json:"culprit,omitzero"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	NextAt  time.Time `json:"nextAt,omitzero"`
}

// Changes gives the differences between two diagnoses of one moment, in the order of their subjects.
func Changes(before, after Diagnosis) []Change {
	both := map[Object][2]Verdict{}
	for side, d := range []Diagnosis{before, after} {
		for _, f := range d.Findings {
			verdicts := both[f.Object]
			verdicts[side] = Verdict{Phase: f.Phase, Cause: f.Cause, Culprit: f.Culprit, Reason: f.Reason, Message: f.Message, NextAt: f.NextAt}
			both[f.Object] = verdicts
		}
	}
	changes := []Change{}
	for object, verdicts := range both {
		if verdicts[0] != verdicts[1] {
			changes = append(changes, Change{object, verdicts[0], verdicts[1]})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return a.subject().Compare(b.subject()) })
	return changes
}

func (p *page) whatIf(w *WhatIf) {
	for _, tried := range w.Policies {
		p.triedPolicy(tried)
	}
	if len(w.Settled) > 0 {
		p.linef("Not tried: %s. A saved Snapshot has what came of the values then in force; try others on a dump or on the cluster.", strings.Join(w.Settled, ", "))
	}
	if len(w.Changes) == 0 {
		p.row("No finding changes.")
	} else {
		p.linef("%s:", model.Counted(len(w.Changes), "finding changes", "findings change"))
	}
	for i, c := range w.Changes {
		if i == maxVictims {
			p.linef("and %d more; -o json has them all", len(w.Changes)-i)
			break
		}
		p.row(c.subject().String())
		p.row("", "Was", p.verdict(c.Before, c.After))
		p.row("", "Now", p.verdict(c.After, c.Before))
	}
	p.row()
}

func (p *page) triedPolicy(t TriedPolicy) {
	names := func(policies []Object) string {
		return strings.Join(each(policies, func(o Object) string { return o.subject().String() }), ", ")
	}
	place := "beside the policies in force"
	if len(t.Replaces) > 0 {
		place = "in place of " + names(t.Replaces)
	}
	p.linef("Trying %s from %s, %s. It governs %s.", t.subject(), t.File, place, model.Counted(t.Governs, "finding", "findings"))
	if len(t.YieldsTo) > 0 {
		p.linef("It also selects some on which %s has the last word. A policy replaces only the one of its own name.", names(t.YieldsTo))
	}
}

// verdict names the cause and the time only where the other side has others.
func (p *page) verdict(v, other Verdict) string {
	if v == (Verdict{}) {
		return "in no trouble"
	}
	text := v.Phase + " (" + v.Reason + ")"
	if v.Cause != "" && (v.Cause != other.Cause || v.Culprit != other.Culprit) {
		text += ", cause " + v.Cause + ", culprit " + v.Culprit.subject().Short()
	}
	if !v.NextAt.IsZero() && !v.NextAt.Equal(other.NextAt) {
		text += ", next " + p.when(v.NextAt)
	}
	return text + ": " + v.Message
}
