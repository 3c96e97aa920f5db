package gate

import (
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func handsOff(c *Case) model.Verdict {
	site := c.Action.Site
	if !c.Now.Before(site.HandsOff) {
		return pass
	}
	return holdUntil(site.HandsOff, model.ReasonTaintRemoved, "A person has removed the taint from node %s, so Suture keeps off it for now.", site.Name)
}

func othersCordon(c *Case) model.Verdict {
	if !c.Action.Site.Cordoned {
		return pass
	}
	return hold(model.ReasonCordoned, "Someone else has cordoned node %s, or is draining it, so Suture leaves it to them.", c.Action.Site.Name)
}

func lastUsableNode(c *Case) model.Verdict {
	site := c.Action.Site
	for _, group := range site.Groups {
		if site.Usable && !c.Ledger.leaving[site.Name] && c.Ledger.usable[group] <= 1 {
			return hold(model.ReasonLastNode, "Node %s is the last usable one of %s, so a taint would leave its pods nowhere to go. Add a node, or mend this one.", site.Name, group)
		}
	}
	return pass
}

// nodeBudget does not bind a lost node, which can take no pod whether or not it is tainted.
func nodeBudget(c *Case) model.Verdict {
	l, percent := c.Ledger, c.Book.Budgets.NodePercent
	if c.Action.Site.Lost || l.tainted == 0 || l.tainted+l.fleet.Cordoned < l.fleet.Nodes*percent/100 {
		return pass
	}
	return hold(model.ReasonNodeBudget, "The budget for nodes that are tainted or cordoned, %d%% of them, is spent. If so many are at fault, look for what they share.", percent)
}

func rackBudget(c *Case) model.Verdict {
	for _, other := range c.Ledger.racks {
		if other != c.Patient.Subject {
			return hold(model.ReasonRackBudget, "Only one rack is tainted at a time, and %s is.", other.Name)
		}
	}
	return pass
}

func approval(c *Case) model.Verdict {
	a := c.State.Cordon.Approval
	if c.Settings.Mode != v1alpha1.Approve || (a != nil && c.Now.Before(a.Expires) && slices.Contains(a.Nodes, c.Action.Target.Name)) {
		return pass
	}
	return hold(model.ReasonAwaitingApproval, "To taint the rest of its nodes, healthy ones included, takes a person's approval: suture approve %s", c.Patient.Args())
}
