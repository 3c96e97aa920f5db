package gate

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// runGates are what a Runbook meets. Those of healing that are missing here ask whether a restart would help, and its owner has said what would.
var runGates = []Gate{
	{"control_plane", always, controlPlane},
	{"protected_target", always, protectedTarget},
	{"protected_pod", evictions, protectedPod},
	{"valid_policy", always, validPolicy},
	{"latch", starts, func(c *Case) model.Verdict { return journal.Latch(c.Request.Runbook.Record, c.State) }},
	{"pause", always, pause},
	{"maintenance_window", always, maintenanceWindow},
	{"local_data", evictions, localData},
	{"mass_stop", startsUnexplained, massStop},
	{"cooldown", makes, cooldown},
	{"run_budget", takesPlace, runBudget},
	{"workload_budget", evictions, workloadBudget},
	{"namespace_budget", evictions, namespaceBudget},
	{"cluster_budget", evictions, clusterBudget},
}

func makes(c *Case) bool      { return c.Request.Stage == model.Making }
func starts(c *Case) bool     { return c.Request.Stage <= model.Starting }
func takesPlace(c *Case) bool { return c.Request.Stage != model.Acting }

func startsUnexplained(c *Case) bool {
	return starts(c) && c.Request.Occasion.Type == v1alpha1.ByFinding && c.Request.Occasion.Labels["cause"] == string(v1alpha1.CauseUnknown)
}

func protectedTarget(c *Case) model.Verdict {
	switch {
	case policy.SystemNamespace(c.Patient.Namespace):
		return hold(model.ReasonProtected, "Suture changes nothing in a system namespace.")
	case c.Patient.OptOut != "":
		return hold(model.ReasonProtected, "Suture leaves %s alone: it is marked %s.", c.Patient.Short(), c.Patient.OptOut)
	default:
		return pass
	}
}

func cooldown(c *Case) model.Verdict {
	rest := policy.Cooldown(c.Request.Runbook.Spec)
	if until := c.State.LastRun.Add(rest + time.Second); rest > 0 && c.Now.Before(until) { // the end is stored in whole seconds
		return holdUntil(until, model.ReasonCoolingDown, "Its trigger fires, and its last run ended less than %s ago.", model.Span(rest))
	}
	return pass
}

// runBudget makes no run that could not start, so that a storm leaves no heap of them.
func runBudget(c *Case) model.Verdict {
	counts, limits := c.Ledger.started, c.Book.Budgets
	if makes(c) {
		counts = c.Ledger.made
	}
	switch {
	case counts[c.Patient.Namespace] >= limits.NamespaceRuns:
		return hold(model.ReasonRunBudget, "The namespace's budget for runs under way, %d, is spent.", limits.NamespaceRuns)
	case counts[""] >= limits.ClusterRuns:
		return hold(model.ReasonRunBudget, "The cluster's budget for runs under way, %d, is spent.", limits.ClusterRuns)
	default:
		return pass
	}
}

// CountRun gives a run a place in the budgets.
func (l *Ledger) CountRun(namespace string, made, started bool) {
	for _, scope := range []string{namespace, ""} {
		if made {
			l.made[scope]++
		}
		if started {
			l.started[scope]++
		}
	}
}
