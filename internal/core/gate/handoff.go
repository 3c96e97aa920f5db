package gate

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Remediator is the last gate of a hand-off, and the only one that rests on a look at the node's Lease and its remediation.
const Remediator = "remediator"

// handOffGates stand in for the others where a call is on a node's Lease or its remediation.
var handOffGates = []Gate{
	{"control_plane", always, controlPlane},
	{"protected_node", giving, protectedNode},
	{"valid_policy", giving, validPolicy},
	{"latch", giving, latch},
	{"hand_off_limit", giving, handOffLimit},
	{"attempt_open", always, taintUnderWay},
	{"pause", always, pause},
	{"maintenance_window", giving, maintenanceWindow},
	{"others_cordon", giving, othersCordon},
	{"mass_stop", giving, manyNodes},
	{"hand_off_budget", giving, handOffBudget},
	{"back_off", always, handOffBackOff},
	{Remediator, always, func(c *Case) model.Verdict { return c.Action.Wait }},
}

func giving(c *Case) bool { return c.Action.Op != model.Delete }

// protectedNode keeps off the control plane, as Suture knows nothing of etcd's quorum.
func protectedNode(c *Case) model.Verdict {
	labels := c.Action.Site.Labels
	for _, role := range []string{"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master", "node-role.kubernetes.io/etcd"} {
		if _, has := labels[role]; has {
			return hold(model.ReasonProtected, "It has the label %s, so it is never handed to a remediator. Mend it yourself.", role)
		}
	}
	for _, mark := range []string{medik8s.ExcludeLabel, v1alpha1.ExcludeMark} {
		if labels[mark] == "true" {
			return hold(model.ReasonProtected, "It has the label %s, so it is not handed to a remediator. Mend it yourself.", mark)
		}
	}
	return pass
}

func handOffLimit(c *Case) model.Verdict {
	const advice = "Mend or replace it; or, to have it handed off once more, run: suture override "
	switch s := c.State.HandOff; {
	case s.Failure != "":
		return hold(model.ReasonHandOffFailed, "%s %s%s", s.Failure, advice, c.Patient.Args())
	case !s.Last.IsZero() && c.Now.Before(s.Last.Add(policy.HandOffRest)):
		return holdUntil(s.Last.Add(policy.HandOffRest), model.ReasonHandOffFailed,
			"It is at fault again, though a remediator had it at %s. %s%s", s.Last.Format(time.RFC3339), advice, c.Patient.Args())
	default:
		return pass
	}
}

// taintUnderWay keeps an attempt to one kind of call.
func taintUnderWay(c *Case) model.Verdict {
	if c.State.Open == 0 && len(c.Taken) == 0 {
		return pass
	}
	return hold(model.ReasonAttemptOpen, "A change of taint is under way.")
}

func manyNodes(c *Case) model.Verdict {
	l := c.Ledger
	if root := c.Proposal.Finding.Root; root.Kind == model.KindRack {
		return hold(model.ReasonMassStop, "Its rack is at fault, which no reboot of one node mends. See: suture explain %s", root.Args())
	}
	if l.Blamed > max(1, l.fleet.Nodes*c.Book.Budgets.NodePercent/100) {
		return hold(model.ReasonMassStop, "More nodes are blamed than the budget for them, so none is handed to a remediator. Look for what they share.")
	}
	return pass
}

func handOffBudget(c *Case) model.Verdict {
	for _, other := range c.Ledger.HandedOff {
		if other != c.Patient.Subject {
			return hold(model.ReasonHandOffBudget, "Only one node is handed to a remediator at a time, and %s is.", other.Name)
		}
	}
	return pass
}

func handOffBackOff(c *Case) model.Verdict {
	return c.rebuffed(c.State.HandOff.Rebuff, c.State.HandOff.Rebuffs)
}
