package gate_test

import (
	"fmt"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const taintNode = "Taint node/node-1"

var ofTaints = append(directed(taintNode, func(w *world) { w.faulty("node-1") }), []situation{
	{"latch", "the node's journal cannot be read", taintNode, func(w *world) {
		w.patient(w.faulty("node-1").Ref, "node-1").Record.Unreadable = "it is not a JSON array of entries"
	}},
	{"attempt_open", "a taint may yet land", taintNode, func(w *world) {
		note(w.blamed("node-1"), time.Second, attempt(model.StepCordonNode, model.SetTaint, "node-1", model.Intended, ""))
	}},
	{"hands_off", "a person has taken the taint off", taintNode, func(w *world) {
		w.tainted("node-1")
		w.node("node-1").Tainted = false
	}},
	{"others_cordon", "someone is draining the node", taintNode, func(w *world) {
		w.faulty("node-1").Cordoned, w.Fleet.Cordoned = true, 1
		w.web()
	}},
	{"last_usable_node", "it is the only node of its pool", taintNode, func(w *world) {
		w.faulty("node-1").Groups, w.Fleet.Usable["pool gpu"] = []string{"the cluster", "pool gpu"}, 1
	}},
	{"node_budget", "one of ten nodes is tainted", taintNode, func(w *world) {
		w.Fleet = model.Fleet{Nodes: 10, Pods: 100, Usable: map[string]int{"the cluster": 9}}
		w.tainted("node-2")
		w.faulty("node-1")
	}},
	{"rack_budget", "another rack is tainted", "Taint node/b-4", func(w *world) {
		w.policy.Racks = &v1alpha1.RackRules{Mode: v1alpha1.Enforce}
		note(w.blamedRack("a"), 10*time.Minute, attempt(model.StepCordonRack, model.SetTaint, "a-4", model.Succeeded, model.ReasonTainted))
		w.node("a-4").Tainted = true
		w.blamedRack("b")
	}},
	{"approval", "nobody has approved the taint of a rack", "Taint node/a-4", func(w *world) { w.blamedRack("a") }},
	{"back_off", "the taint has just been refused", taintNode, func(w *world) {
		note(w.blamed("node-1"), 10*time.Second, attempt(model.StepCordonNode, model.SetTaint, "node-1", model.Blocked, model.ReasonRefused))
	}},
}...)

// blamedRack has three tainted nodes, and NAME-4, which is well.
func (w *world) blamedRack(name string) *model.Record {
	for i := 1; i <= 4; i++ {
		node := fmt.Sprint(name, "-", i)
		if w.node(node).Rack = name; i < 4 {
			w.tainted(node)
		}
	}
	r := &w.patient(ref(model.KindRack, "", name), "").Record
	note(r, 10*time.Minute, model.Entry{Action: model.StepCordonRack, Outcome: model.Noted, Cause: v1alpha1.CauseRack, Reason: model.ReasonBlamed})
	return r
}
