package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// row is one cause: when it explains a pod, and whom it blames.
type row struct {
	cause v1alpha1.Cause
	// claim gives the ailment as this cause reads it, if the cause explains it.
	claim func(*chart, ailment) (ailment, bool)
	blame func(*chart, ailment) (culprit model.Subject, summary string)
}

// rows are in order: the first that fits explains a pod, which is then no evidence for a later one. Nodes are judged on
// the pods that are left to the last two. One that is blamed then takes the pods that fail on it, whichever row had them.
var rows = []row{
	{v1alpha1.CauseNode, onBlamedNode, blameNode},
	obstructedBy(v1alpha1.CauseAdmission),
	obstructedBy(v1alpha1.CauseUnschedulable),
	obstructedBy(v1alpha1.CauseConfig),
	{v1alpha1.CauseDependency, forWantOfDependency, blameDependency},
	{v1alpha1.CauseRelease, onUnprovenRevision, blameRevision},
	{v1alpha1.CausePod, besideSteadySibling, blamePod},
	{v1alpha1.CauseUnknown, func(_ *chart, a ailment) (ailment, bool) { return a, true }, blameWorkload},
}

func besideSteadySibling(c *chart, a ailment) (ailment, bool) {
	return a, c.steady > 0 && a.symptom.curable()
}

func blamePod(_ *chart, a ailment) (model.Subject, string) {
	return a.pod.Subject, fmt.Sprintf("Pod %s fails while a sibling is steady.", a.pod.Name)
}

func blameWorkload(c *chart, a ailment) (model.Subject, string) {
	switch {
	case c.outage != nil:
		return c.outage.blame()
	case !a.symptom.curable():
		return c.Subject, fmt.Sprintf("Something other than a running container keeps pod %s from being Ready.", a.pod.Name)
	case len(c.Pods) == 1:
		return c.Subject, "Its only pod fails, and nothing that Suture knows of explains it."
	default:
		return c.Subject, "None of its pods is steady, and nothing that Suture knows of explains it."
	}
}

// group is the ailments that one row explains, the longest due first.
type group struct {
	row
	ailments []ailment
}

// lead picks the group that speaks for the workload: the first with a sick pod, or else the first.
// One with a repair due goes ahead of one with none, except while a rollout may yet sweep its pods away.
func (c *chart) lead() (group, bool) {
	switch len(c.groups) {
	case 0:
		return group{}, false
	case 1:
		return c.groups[0], true
	}
	weight := func(g group) int {
		switch {
		case c.sideEffect(g.cause):
			return -1
		case c.Rollout != model.RolloutProgressing && c.repairDue(g):
			return 2
		case g.ailments[0].sick(c.now):
			return 1
		default:
			return 0
		}
	}
	return slices.MaxFunc(c.groups, func(a, b group) int { return weight(a) - weight(b) }), true
}

func (c *chart) repairDue(g group) bool {
	return slices.ContainsFunc(g.ailments, func(a ailment) bool { return c.due(a) && c.worthReplacing(g.cause, a) })
}

func longestSickFirst(a, b ailment) int {
	if a.sickAt.IsZero() || b.sickAt.IsZero() {
		return b.sickAt.Compare(a.sickAt)
	}
	return a.sickAt.Compare(b.sickAt)
}

func (c *chart) explainAnew() {
	c.groups, c.ward.unexplained = nil, append(c.ward.unexplained[:0], c.ailments...)
	unexplained := c.ward.unexplained
	slices.SortStableFunc(unexplained, longestSickFirst)
	explained := make([]ailment, 0, len(unexplained))
	for _, r := range rows {
		if len(unexplained) == 0 {
			break
		}
		before := len(explained)
		unexplained = slices.DeleteFunc(unexplained, func(a ailment) bool {
			a, fits := r.claim(c, a)
			if fits {
				explained = append(explained, a)
			}
			return fits
		})
		if g := (group{r, slices.Clip(explained[before:])}); len(g.ailments) > 0 {
			slices.SortStableFunc(g.ailments, func(a, b ailment) int { return cmp.Or(movableFirst(a, b), longestSickFirst(a, b)) })
			c.groups = append(c.groups, g)
		}
	}
}

func (c *chart) finding(g group) *model.Finding {
	first := g.ailments[0]
	f := &model.Finding{Cause: g.cause, Sick: first.sick(c.now), Step: model.StepNone}
	f.Culprit, f.Summary = g.blame(c, first)
	f.Evidence = make([]string, 0, len(c.ailments)+1)
	for _, a := range g.ailments {
		f.Evidence = a.describe(f.Evidence)
		if c.worthReplacing(g.cause, a) {
			f.Step = model.StepRestartPod
		}
	}
	for _, a := range c.ailments {
		if len(c.groups) > 1 && !some(g.ailments, func(b *ailment) bool { return a.pod == b.pod }) {
			f.Evidence = a.describe(f.Evidence)
		}
	}
	if n := cmp.Or(c.lull, first.need); n != nil {
		f.Evidence = append(f.Evidence, "the need of "+c.name(n.Subject)+" is "+string(n.Source)+", from "+n.Via)
	} else if c.hint != nil {
		f.Evidence = append(f.Evidence, c.name(c.hint.Subject)+" fell just before it did")
	}
	if c.Obstacle != nil {
		f.Evidence = append(f.Evidence, c.Obstacle.Words...)
	}
	return f
}
