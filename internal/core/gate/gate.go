// Package gate holds the guards that every proposed action must pass. The list reads as the
// specification of Suture's restraint.
package gate

import (
	"fmt"
	"time"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Case is one proposed action, with all that a gate may weigh.
type Case struct {
	Action   model.Action
	Proposal *model.Proposal
	Patient  *model.Patient
	// Pod is nil for a taint.
	Pod          *model.Pod
	State        journal.State
	Settings     policy.Settings
	Book         *policy.Book
	Ledger       *Ledger
	ControlPlane model.ControlPlane
	// Taken are the targets of the subject's actions that have already passed in this evaluation.
	Taken []model.Ref
	Now   time.Time
	// Request is set where a Runbook asks.
	Request *model.RunRequest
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
	{"control_plane", disruptions, controlPlane},
	{"protected_pod", removals, protectedPod},
	{"kind_opt_in", removals, kindOptIn},
	{"valid_policy", disruptions, validPolicy},
	{"latch", disruptions, latch},
	{"attempt_open", unshared, attemptOpen},
	{"pause", disruptions, pause},
	{"maintenance_window", disruptions, maintenanceWindow},
	{"hands_off", onBlamed, handsOff},
	{"others_cordon", taints, othersCordon},
	{"last_usable_node", taints, lastUsableNode},
	{"node_budget", nodeTaints, nodeBudget},
	{"rack_budget", rackTaints, rackBudget},
	{"approval", rackTaints, approval},
	{"local_data", removals, localData},
	{"rollout", removals, rollout},
	{"mass_stop", unexplained, massStop},
	{"disruption_budget", evictions, disruptionBudget},
	{"fruitless_limit", removals, fruitlessLimit},
	{"taint_first", forNode, taintFirst},
	{"move_returned", moves, moveReturned},
	{"room", moves, room},
	{"node_settling", restarts, nodeSettling},
	{"unlikely_to_help", restarts, unlikelyToHelp},
	{"blast_radius_threshold", restarts, blastRadiusThreshold},
	{"shared_pace", inCohort, sharedPace},
	{"back_off", always, backOff},
	{"sick", removals, func(c *Case) model.Verdict { return c.Action.Wait }},
	{"pace", alone, pace},
	{"workload_budget", serving, workloadBudget},
	{"namespace_budget", removals, namespaceBudget},
	{"cluster_budget", removals, clusterBudget},
}

// Run puts a case to every gate that covers it, and keeps every verdict.
func Run(c *Case) []model.Verdict { return Append(make([]model.Verdict, 0, len(runGates)), c) }

// Append is Run, for a caller that has somewhere to put the verdicts.
func Append(verdicts []model.Verdict, c *Case) []model.Verdict {
	list := gates
	switch {
	case c.Request != nil:
		list = runGates
	case c.Action.For.Kind == model.KindSleepRecord:
		list = sleepGates
	case c.Action.HandsOver():
		list = handOffGates
	}
	for _, g := range list {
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
