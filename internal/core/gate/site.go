package gate

import (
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
