package gate_test

import (
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const evictWeb = "Evict pod/web-0"

var ofPods = append(directed(evictWeb, func(w *world) { w.web() }), []situation{
	{"protected_pod", "the pod is marked", evictWeb, func(w *world) { w.web().Pods[0].OptOut = v1alpha1.ExcludeMark + "=true" }},
	{"kind_opt_in", "an operator controls the workload", evictWeb, func(w *world) { w.web().Manager = "Postgres.example.test" }},
	{"latch", "repairs have failed", evictWeb, func(w *world) { latch(&w.web().Record, "r1") }},
	{"attempt_open", "a replacement is Ready and not yet steady", evictWeb, func(w *world) {
		web := w.deploy("web", wedged("node-1"), pod("node-2", true, 10*time.Second), steady(), steady())
		note(&web.Record, 20*time.Second, eviction("old", "web-1", model.Replacing))
	}},
	{"hands_off", "a person took the taint off its node a while ago", evictWeb, func(w *world) {
		note(w.tainted("node-1"), 15*time.Minute, attempt(model.StepNone, model.SetTaint, "node-1", model.Succeeded, model.ReasonTaintRemoved))
		w.node("node-1").Tainted = false
		w.deploy("web", pod("node-1", false, 18*time.Minute), steady())
	}},
	{"local_data", "its only pod has data in an emptyDir", evictWeb, func(w *world) {
		w.deploy("web", wedged("node-1")).Pods[0].LocalMounts = []model.Mount{{Container: "app", Path: "/data"}}
	}},
	{"rollout", "a rollout is about to replace it", evictWeb, func(w *world) {
		web := w.web()
		web.Latest, web.Rollout = "r2", model.RolloutProgressing
	}},
	{"mass_stop", "seven workloads have failed, one after another", evictWeb, func(w *world) { w.failMany() }},
	{"disruption_budget", "its PDB is not met", evictWeb, func(w *world) {
		w.web().Pods[0].Budgets = []model.DisruptionBudget{{Name: "web", CurrentHealthy: 1, DesiredHealthy: 2}}
	}},
	{"fruitless_limit", "each replacement wedges in its turn", evictWeb, func(w *world) {
		web := w.web()
		pods := []string{"a", "b", "c", "d", "e", "f", "web-0"}
		for i, old := range pods[:6] {
			note(&web.Record, time.Duration(50-8*i)*time.Minute, eviction(old, pods[i+1], model.Succeeded))
		}
	}},
	{"taint_first", "its node is blamed, and nodes are only observed", evictWeb, func(w *world) {
		w.policy.Nodes.Mode = v1alpha1.Observe
		w.blamed("node-1")
		w.web()
	}},
	{"move_returned", "its last replacement tolerated the taint", evictWeb, func(w *world) {
		w.tainted("node-1")
		move := eviction("old", "web-0", model.Failed)
		move.Cause = v1alpha1.CauseNode
		note(&w.web().Record, 5*time.Minute, move)
	}},
	{"room", "no other node matches its selector", evictWeb, func(w *world) {
		w.tainted("node-1")
		w.web().Pods[0].Room = model.Pinned
	}},
	{"node_settling", "its kubelet has just restarted", evictWeb, func(w *world) {
		w.web()
		w.node("node-1").SettlesAt = now.Add(time.Minute)
	}},
	{"unlikely_to_help", "its node has just run short of memory", evictWeb, func(w *world) {
		w.web()
		w.node("node-1").Signals.Readings[model.MemoryStall] = model.Known(0.3, now, "kubelet")
	}},
	{"blast_radius_threshold", "two of its three neighbours are sick", evictWeb, func(w *world) {
		w.web()
		w.deploy("api", wedged("node-1"), wedged("node-1"))
		w.node("node-1").Pods = 4
	}},
	{"shared_pace", "another pod leaves its tainted node first", evictWeb, func(w *world) {
		w.tainted("node-1")
		w.web()
		w.deploy("api", wedged("node-1"), steady())
	}},
	{"back_off", "its last replacement has just failed", evictWeb, func(w *world) {
		note(&w.web().Record, 10*time.Second, eviction("old", "web-0", model.Failed))
	}},
	{"sick", "it has been unready for ten seconds", evictWeb, func(w *world) { w.deploy("web", pod("node-1", false, 10*time.Second), steady()) }},
	{"pace", "a sibling goes first, as the canary", "Evict pod/web-1", func(w *world) {
		w.deploy("web", wedged("node-1"), wedged("node-2"), steady(), steady())
	}},
	{"workload_budget", "two of three replicas are due after a success", "Evict pod/web-1", func(w *world) {
		note(&w.deploy("web", wedged("node-1"), wedged("node-2"), steady()).Record, time.Hour, eviction("old", "web-2", model.Succeeded))
	}},
	{"namespace_budget", "another workload has the one place", evictWeb, func(w *world) {
		w.web()
		w.spend(&w.policy.Budgets.Namespace)
	}},
	{"cluster_budget", "another workload has the one place", evictWeb, func(w *world) {
		w.web()
		w.spend(&w.policy.Budgets.Cluster)
	}},
}...)

func eviction(old, replacement string, outcome model.Outcome) model.Entry {
	e := attempt(model.StepRestartPod, model.Evict, old, outcome, model.ReasonEvicted)
	t := &e.Targets[0]
	e.Cause, e.Revision = v1alpha1.CausePod, "r1"
	t.Node, t.Replacement, t.Ready = "node-1", &model.Placement{Name: replacement, UID: replacement, Node: "node-1"}, true
	return e
}

// failMany leaves web and six others with no steady pod. They fell too far apart to share an outage.
func (w *world) failMany() {
	w.deploy("web", wedged("node-1"))
	for i := 2; i < 8; i++ {
		w.deploy(fmt.Sprint("app", i), pod(fmt.Sprint("node-", i), false, time.Duration(i)*5*time.Minute))
	}
}

// spend sets a budget to one, and gives that to a workload that has waited for longer than web.
func (w *world) spend(budget **int32) {
	*budget = new(int32(1))
	w.deploy("api", pod("node-2", false, 10*time.Minute), steady())
}
