package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// judge says how far each target of an open attempt has come.
func (c *chart) judge(attempt model.Entry, j model.Journal) model.Entry {
	attempt.Targets = slices.Clone(attempt.Targets)
	others := slices.DeleteFunc(journal.OpenAttempts(j), func(e model.Entry) bool { return e.ID == attempt.ID })
	for i := range attempt.Targets {
		// An intent that is found done is not judged in the same breath, so that the eviction is told.
		switch t := &attempt.Targets[i]; t.Outcome {
		case model.Intended:
			c.closeIntent(attempt, t)
		case model.Replacing:
			c.judgeReplacement(attempt, t, others)
		}
	}
	return attempt
}

// closeIntent settles an intent whose outcome was never written, once its call can no longer land.
func (c *chart) closeIntent(attempt model.Entry, t *model.Target) {
	expiry := attempt.WindowEnd.Add(policy.WindowSlack)
	switch {
	case c.now.Before(expiry):
		c.judgeAt(expiry)
	case t.DryRun || c.Pod(t.UID) != nil:
		t.Conclude(model.NotDone, model.ReasonNotDone, fmt.Sprintf("The window closed with pod %s still in place.", t.Name))
	default:
		t.Conclude(model.Replacing, t.Op.Done(), fmt.Sprintf("Pod %s was found gone after the window closed.", t.Name))
	}
}

func (c *chart) judgeReplacement(attempt model.Entry, t *model.Target, others []model.Entry) {
	if why := cmp.Or(c.sleptSince(attempt), c.overtaken(attempt)); why != "" {
		t.Conclude(model.Superseded, model.ReasonSuperseded, fmt.Sprintf("The repair of pod %s cannot be judged: %s.", t.Name, why))
		return
	}
	p := c.replacement(attempt, t, others)
	if p == nil {
		c.awaitReplacement(attempt, t)
		return
	}
	t.Replacement, t.Ready = new(p.Placement()), p.Timers.BeenReady
	which := fmt.Sprintf("Pod %s, which replaced %s,", p.Name, t.Name)
	// After a cold start a pod's timers are by others' clocks, but it can be no older than the removal, which was inside the window.
	born := model.Later(attempt.Time, slices.MinFunc([]time.Time{p.Created, attempt.WindowEnd}, time.Time.Compare))
	younger := func(d time.Duration) bool { return !c.now.Before(attempt.Time) && c.now.Sub(born) < d }
	switch a := examine(p, c.settings, c.now); {
	case c.hasBeenSteady(p) && younger(c.settings.SteadyAfter):
		c.judgeAt(born.Add(c.settings.SteadyAfter))
	case c.hasBeenSteady(p):
		t.Conclude(model.Succeeded, model.ReasonRepairSucceeded, fmt.Sprintf("%s has stayed Ready on %s for %s.", which, p.Node, model.Span(c.settings.SteadyAfter)))
	case lapsed(p):
		c.fail(attempt, t, which+" turned Ready and did not stay so.")
	case a.sick(c.now) && a.symptom == neverReady && younger(c.settings.StartWithin):
		c.judgeAt(born.Add(c.settings.StartWithin))
	case a.sick(c.now):
		c.fail(attempt, t, which+" is sick too: "+a.headline())
	case p.Ready:
		c.judgeAt(p.Timers.Since.Add(c.settings.SteadyAfter))
	default:
		c.judgeAt(a.sickAt)
	}
}

func (c *chart) fail(attempt model.Entry, t *model.Target, how string) {
	if c.excused(attempt) {
		t.Conclude(model.Premature, model.ReasonPremature, "What it needs may not be serving, so this is no failed attempt. "+how)
	} else {
		t.Conclude(model.Failed, model.ReasonRepairFailed, how)
	}
}

// overtaken says what has happened, if anything, to make an attempt's result meaningless.
func (c *chart) overtaken(attempt model.Entry) string {
	switch {
	case c.Presence == model.Deleted:
		return "the workload was deleted"
	case c.Presence == model.Watched && c.Desired == 0:
		return "the workload was scaled to zero"
	case c.Latest != "" && attempt.Revision != "" && c.Latest != attempt.Revision:
		return "a new revision is rolling out"
	default:
		return ""
	}
}

func (c *chart) awaitReplacement(attempt model.Entry, t *model.Target) {
	scheduled, spare := 0, false
	for _, p := range c.Pods {
		if p.Node != "" && p.UID != t.UID {
			scheduled++
		}
		spare = spare || p.Revision != t.Revision
	}
	deadline := attempt.Time.Add(policy.ReplaceWithin)
	overdue := !c.now.Before(deadline)
	// In a rollout there are pods to spare, so their number says nothing of a replacement that is yet to come.
	needless := scheduled >= c.Desired && (overdue || !spare || t.Replacement != nil)
	// Nor does a StatefulSet's, which keeps its last pods until the first are Ready.
	if ordinal, ok := c.Ordinal(t.Name); ok {
		needless = ordinal < c.Ordinals.Start || ordinal >= c.Ordinals.Start+c.Desired
	}
	switch {
	case c.Presence == model.Watched && needless:
		t.Conclude(model.Superseded, model.ReasonSuperseded, fmt.Sprintf("The repair of pod %s cannot be judged: the workload no longer needs its replacement.", t.Name))
	case overdue:
		t.Conclude(model.Failed, model.ReasonRepairFailed, fmt.Sprintf("No replacement for pod %s was in place after %s.", t.Name, model.Span(policy.ReplaceWithin)))
	default:
		c.judgeAt(deadline)
	}
}

// judgeAt notes a time at which a target will be judged, if nothing settles it before.
func (c *chart) judgeAt(t time.Time) {
	c.judgedBy = model.Later(c.judgedBy, t)
	c.wakeAt(t)
}

// replacement finds the scheduled pod that took a target's place. Kubernetes does not say which
// did, so it is the oldest that is younger than the attempt and that no other target has claimed.
func (c *chart) replacement(attempt model.Entry, t *model.Target, others []model.Entry) *model.Pod {
	if t.Replacement != nil && c.Pod(t.Replacement.UID) != nil {
		return c.Pod(t.Replacement.UID)
	}
	var oldest *model.Pod
	for i := range c.Pods {
		p := &c.Pods[i]
		claims := func(e model.Entry) bool {
			return some(e.Targets, func(other *model.Target) bool {
				return other.UID == p.UID || (other.Replacement != nil && other.Replacement.UID == p.UID)
			})
		}
		claimed := claims(attempt) || slices.ContainsFunc(others, claims)
		if p.Node != "" && !claimed && c.couldReplace(p, attempt, t) && (oldest == nil || p.Created.Before(oldest.Created)) {
			oldest = p
		}
	}
	return oldest
}

func (c *chart) couldReplace(p *model.Pod, attempt model.Entry, t *model.Target) bool {
	if c.Ordinals != nil {
		return p.Name == t.Name
	}
	return p.Created.After(attempt.Newest) && (p.Owner.Kind != model.KindReplicaSet || p.Revision == t.Revision)
}
