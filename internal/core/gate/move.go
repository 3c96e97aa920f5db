package gate

import (
	"slices"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// taintFirst keeps a replacement from landing where it would fail too.
func taintFirst(c *Case) model.Verdict {
	switch site := c.Action.Site; {
	case site.Tainted && site.Dark == "":
		return pass
	case site.Tainted:
		return hold(model.ReasonAwaitingTaint, "Node %s is unreachable too, and a replacement could land there until it is tainted.", site.Dark)
	default:
		return c.deferred(model.ReasonAwaitingTaint, "Its node is not tainted, so a replacement could land on it again; for why not, see `suture explain %s`.", site.Short())
	}
}

func moveReturned(c *Case) model.Verdict {
	for attempt := range journal.Attempts(c.Proposal.Journal) {
		returned := slices.ContainsFunc(attempt.Targets, func(t model.Target) bool {
			return t.Node == c.Pod.Node && t.Outcome != model.Succeeded && t.Replacement != nil && t.Replacement.Node == t.Node
		})
		if returned && attempt.Cause == c.Proposal.Finding.Cause && !attempt.Time.Before(c.Action.Site.BlamedAt) {
			return hold(model.ReasonMoveReturned, "Its last replacement landed on node %s again, so Suture does not repeat the move. Look at its tolerations and its affinity.", c.Pod.Node)
		}
	}
	return pass
}

// room lets one pod go where there is none, to see whether an autoscaler makes some.
func room(c *Case) model.Verdict {
	switch site := c.Action.Site; {
	case c.Pod.Room == model.HasRoom:
		return pass
	case c.Pod.Room == model.Pinned:
		return hold(model.ReasonNoRoom, "No other node matches the node selector and affinity of pod %s, so it has nowhere to go.", c.Pod.Name)
	case site.Scouting || c.Ledger.sites[site.Name] > 0:
		return hold(model.ReasonNoRoom, "No other node has room for pod %s. One pod has gone ahead, so that an autoscaler may add a node; the rest follow once there is room.", c.Pod.Name)
	default:
		return pass
	}
}
