// Package gate holds the guards that every proposed action must pass. The list reads as the
// specification of Suture's restraint.
package gate

import (
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Case is one proposed action, with all that a gate may weigh.
type Case struct {
	Action   model.Action
	Proposal *model.Proposal
	Patient  *model.Patient
	Pod      *model.Pod
	State    journal.State
	Settings policy.Settings
	Book     *policy.Book
	Ledger   *Ledger
	// Taken are the targets of the subject's actions that have already passed in this evaluation.
	Taken []model.Ref
	Now   time.Time
}

// Gate is one named guard.
type Gate struct {
	Name   string
	Covers func(*Case) bool
	Check  func(*Case) model.Verdict
}

// gates are in the order in which their reasons matter to a person: what will never change by
// itself comes before what soon will.
var gates = []Gate{
	{"protected_pod", removals, protectedPod},
	{"kind_opt_in", removals, kindOptIn},
	{"valid_policy", removals, validPolicy},
	{"latch", removals, latch},
	{"attempt_open", alone, attemptOpen},
	{"pause", removals, pause},
	{"maintenance_window", removals, maintenanceWindow},
	{"local_data", removals, localData},
	{"rollout", removals, rollout},
	{"mass_stop", unexplained, massStop},
	{"disruption_budget", evictions, disruptionBudget},
	{"fruitless_limit", removals, fruitlessLimit},
	{"shared_pace", inCohort, sharedPace},
	{"back_off", removals, backOff},
	{"sick", removals, func(c *Case) model.Verdict { return c.Action.Wait }},
	{"pace", alone, pace},
	{"workload_budget", removals, workloadBudget},
	{"namespace_budget", removals, namespaceBudget},
	{"cluster_budget", removals, clusterBudget},
}

func removals(c *Case) bool  { return c.Action.Op == model.Evict || c.Action.Op == model.Delete }
func evictions(c *Case) bool { return c.Action.Op == model.Evict }
func inCohort(c *Case) bool  { return removals(c) && c.Proposal.Cohort != nil }
func alone(c *Case) bool     { return removals(c) && c.Proposal.Cohort == nil }
func unexplained(c *Case) bool {
	return c.Proposal.Finding.Cause == v1alpha1.CauseUnknown && c.Proposal.Finding.Culprit.Kind != model.KindOutage
}

// Run puts a case to every gate that covers it, and keeps every verdict.
func Run(c *Case) []model.Verdict {
	verdicts := make([]model.Verdict, 0, len(gates))
	for _, g := range gates {
		if g.Covers(c) {
			v := g.Check(c)
			v.Gate = g.Name
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// FirstHold gives the first verdict that holds. If none does, it gives one that passes.
func FirstHold(verdicts []model.Verdict) model.Verdict {
	for _, v := range verdicts {
		if v.Holds() {
			return v
		}
	}
	return pass
}

var pass model.Verdict

func hold(reason model.Reason, format string, args ...any) model.Verdict {
	return holdUntil(time.Time{}, reason, format, args...)
}

func holdUntil(until time.Time, reason model.Reason, format string, args ...any) model.Verdict {
	return model.Verdict{Reason: reason, Message: fmt.Sprintf(format, args...), Until: until}
}
