package gate

import (
	"slices"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/score"
)

// deferred holds a pod for its node's sake, but not for ever. In the end one canary goes, and another once that is judged;
// one that fails begins the wait again for the whole node.
func (c *Case) deferred(reason model.Reason, format string, args ...any) model.Verdict {
	site, began := c.Action.Site, c.Proposal.Since
	for _, t := range site.Trials {
		if t.Failed {
			began = model.Later(began, t.At)
		}
	}
	until := began.Add(policy.DeferFor)
	if !c.Now.Before(until) && !site.Trying && c.Ledger.sites[site.Name] == 0 {
		return pass
	}
	return holdUntil(until, reason, format+" If that lasts for %s, one canary goes.", append(args, model.Span(policy.DeferFor))...)
}

func unlikelyToHelp(c *Case) model.Verdict {
	site := c.Action.Site
	for _, name := range model.Scores {
		if s := site.Vector.Of(name); score.High(s) {
			return c.deferred(model.ReasonUnlikelyToHelp, "A restart on node %s is likely to be wasted: its score for %s, from %s, is %.1f or more.", site.Name, name, s.Source, policy.BadScore)
		}
	}
	return pass
}

// blastRadiusThreshold wants more than one sick neighbour, since on a node with few pods one is a large share.
func blastRadiusThreshold(c *Case) model.Verdict {
	site := c.Action.Site
	if site.Vector.Of(model.BlastRadius).Value < policy.WideBlast || site.Neighbours < policy.BlastFloor {
		return pass
	}
	return c.deferred(model.ReasonBlastRadius, "%.0f%% or more of the other pods on node %s are sick too, so the fault is unlikely to be in this one.", 100*policy.WideBlast, site.Name)
}

func nodeSettling(c *Case) model.Verdict {
	site := c.Action.Site
	if !c.Now.Before(site.SettlesAt) {
		return pass
	}
	return holdUntil(site.SettlesAt, model.ReasonNodeSettling, "Node %s is new, or its kubelet or its network plugin has just restarted. Its pods may yet recover.", site.Name)
}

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
