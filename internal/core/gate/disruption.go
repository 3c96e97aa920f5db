package gate

import (
	"strings"

	"suture.dev/suture/internal/core/model"
)

// disruptionBudget foresees the Eviction API's answer, so that a blocked repair costs no call and
// goes ahead as soon as the budget allows. The API server still has the last word.
func disruptionBudget(c *Case) model.Verdict {
	p := c.Pod
	if len(p.Budgets) > 1 && !p.Pending {
		var names []string
		for _, b := range p.Budgets {
			names = append(names, b.Name)
		}
		return hold(model.ReasonMultiplePDBs,
			"The PodDisruptionBudgets %s each select pod %s, and Kubernetes evicts no pod that has more than one. Change their selectors so that one does.",
			strings.Join(names, " and "), p.Name)
	}
	if b, blocked := p.BlockingBudget(); blocked {
		return hold(model.ReasonBlockedByPDB,
			`PodDisruptionBudget %s refuses to let even unready pods go while the workload is below budget. To allow it: kubectl patch pdb -n %s %s -p '{"spec":{"unhealthyPodEvictionPolicy":"AlwaysAllow"}}'`,
			b.Name, p.Namespace, b.Name)
	}
	return pass
}
