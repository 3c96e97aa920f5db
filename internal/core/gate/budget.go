package gate

import (
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func sharedPace(c *Case) model.Verdict {
	cohort := c.Proposal.Cohort
	room := cohort.Room
	if c.Action.DryRun {
		room = cohort.DryRoom
	}
	if c.Ledger.shares[share{cohort.Key, c.Action.DryRun}] < room {
		return pass
	}
	return cohort.Wait
}

func workloadBudget(c *Case) model.Verdict {
	limit := c.Book.Budgets.Workload(c.Patient.Desired)
	return within(c.Ledger.subjects[c.Patient.Subject], limit, model.ReasonWorkloadBudget, "workload")
}

func namespaceBudget(c *Case) model.Verdict {
	return within(c.Ledger.namespaces[c.Patient.Namespace], c.Book.Budgets.Namespace, model.ReasonNamespaceBudget, "namespace")
}

func clusterBudget(c *Case) model.Verdict {
	return within(c.Ledger.cluster, c.Book.Budgets.Cluster, model.ReasonClusterBudget, "cluster")
}

func within(spent, limit int, reason model.Reason, scope string) model.Verdict {
	if spent < limit {
		return pass
	}
	return hold(reason, "The %s's budget for replacements under way, %d, is spent. It frees as they turn Ready.", scope, limit)
}

func massStop(c *Case) model.Verdict {
	l, percent := c.Ledger, c.Book.Budgets.MassStopPercent
	if l.Unexplained < policy.MassStopFloor || l.Unexplained*100 <= l.Workloads*percent {
		return pass
	}
	return hold(model.ReasonMassStop, "Over %d%% of all workloads fail for no known cause, so the fault is unlikely to be in their pods. Look for what they share: suture diagnose -A", percent)
}
