package trace

import (
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"suture.dev/suture/internal/core/model"
)

// decided is what makes one gating decision another.
func decided(d *model.Decision) fingerprint {
	key := fingerprint(len(d.Actions)).with(string(d.Status.Cause), d.Status.Reason, string(d.Status.Mode), d.Proposed.Target.UID, string(d.Proposed.Op))
	for _, g := range d.Status.Gates {
		if g.Reason != "" {
			key = key.with(g.Gate, g.Reason)
		}
	}
	return key
}

// gate is one gating decision. Where no repair was even proposed, as for a bad release, its target is the subject.
func gate(d *model.Decision, at time.Time) span {
	skip, target := d.Status.Reason, d.Patient.Subject
	if len(d.Actions) > 0 && !d.Proposed.DryRun {
		skip = "none"
	}
	if d.Proposed.Op != "" {
		target = d.Proposed.Target.Subject
	}
	all := []attribute.KeyValue{
		attribute.String("skip_reason", skip), attribute.String("target", target.String()), attribute.String("intended_state", intendedState(d.Proposed)),
		attribute.String("suture.cause", string(d.Status.Cause)), attribute.String("suture.phase", string(d.Status.Phase)),
		attribute.String("suture.mode", string(d.Status.Mode)), attribute.String("suture.message", d.Status.Message),
		attribute.Bool("suture.needs_person", model.Reason(skip).NeedsPerson()),
	}
	if !d.Status.NextAt.IsZero() {
		all = append(all, moment("suture.next_at", d.Status.NextAt.Time))
	}
	return span{name: "gate", start: at, end: at, attributes: slices.Concat(all, verdicts(d), vector(d.Vector))}
}

func intendedState(a model.Action) string {
	switch {
	case a.Op == "":
		return "Unchanged"
	case a.Undo:
		return "Untainted"
	case a.Op == model.SetTaint:
		return "Tainted"
	default:
		return "Replaced"
	}
}

// verdicts name the gates that passed, and give each that held an attribute of its own, to be searched by.
func verdicts(d *model.Decision) (all []attribute.KeyValue) {
	var passed []string
	for _, g := range d.Status.Gates {
		if g.Reason == "" {
			passed = append(passed, g.Gate)
		} else {
			all = append(all, attribute.String("suture.gates.held."+g.Gate, g.Reason))
		}
	}
	return append(all, attribute.StringSlice("suture.gates.passed", passed))
}

// vector gives no number for what is unknown, since unknown is never zero.
func vector(v model.Vector) (all []attribute.KeyValue) {
	var unknown []string
	for _, d := range slices.Concat(model.Dimensions, model.Scores) {
		if r := v.Of(d); r.Known {
			all = append(all, attribute.Float64("fault_vector."+string(d), r.Value))
		} else {
			unknown = append(unknown, string(d))
		}
	}
	return append(all, attribute.String("fault_vector.node", v.Node), attribute.StringSlice("fault_vector.unknown", unknown))
}
