package gate_test

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
)

var (
	// takeLease is the first call of a hand-off.
	takeLease = "Create " + medik8s.LeaseOf("node-1").Short()
	reboot    = v1alpha1.RemediationTemplate{APIVersion: "example.test/v1", Kind: "RebootTemplate", Namespace: "ops", Name: "reboot"}
)

var ofHandOffs = append(directed(takeLease, func(w *world) { w.dueForHandOff() }), []situation{
	{"protected_node", "it is of the control plane", takeLease, func(w *world) {
		w.dueForHandOff()
		w.node("node-1").Labels = map[string]string{"node-role.kubernetes.io/control-plane": ""}
	}},
	{"latch", "it has failed each probation", takeLease, func(w *world) { latch(&w.dueForHandOff().Record, "node-1") }},
	{"hand_off_limit", "a remediator had it this morning", takeLease, func(w *world) {
		r := &w.patient(w.node("node-1").Ref, "node-1").Record
		note(r, 10*time.Hour, call("node-1", model.Succeeded, model.ReasonHandedOff))
		note(r, 9*time.Hour, model.Entry{Action: model.StepTakeBack, Outcome: model.Noted, Reason: model.ReasonTakenBack})
		w.dueForHandOff()
	}},
	{"attempt_open", "its taint is being put back after an apply erased it", takeLease, func(w *world) {
		note(&w.dueForHandOff().Record, time.Second, attempt(model.StepCordonNode, model.SetTaint, "node-1", model.Intended, ""))
	}},
	{"others_cordon", "someone is draining it", takeLease, func(w *world) {
		w.dueForHandOff()
		w.node("node-1").Cordoned = true
	}},
	{"mass_stop", "two of ten nodes are blamed", takeLease, func(w *world) {
		w.Fleet = model.Fleet{Nodes: 10, Pods: 100, Usable: map[string]int{"the cluster": 9}}
		w.dueForHandOff()
		w.blamed("node-2")
	}},
	{"hand_off_budget", "a remediator has another node", takeLease, func(w *world) {
		w.dueForHandOff()
		note(w.tainted("node-2"), 5*time.Minute, call("node-2", model.Succeeded, model.ReasonHandedOff))
	}},
	{"back_off", "its Lease has just been refused", takeLease, func(w *world) {
		note(&w.patient(w.node("node-1").Ref, "node-1").Record, 10*time.Second, call("node-1", model.Blocked, model.ReasonRefused))
		w.dueForHandOff()
	}},
	{"remediator", "another healer holds its Lease", "Create reboot/node-1", func(w *world) {
		w.dueForHandOff().HandOff.Lease = model.NodeLease{UID: "lease", Holder: "node-maintenance", Expires: now.Add(time.Hour)}
	}},
}...)

// dueForHandOff has been tainted for 20 minutes, and is still at fault. Suture has just found no Lease and no remediation of it.
func (w *world) dueForHandOff() *model.Patient {
	w.policy.Nodes.HandOff = &v1alpha1.HandOff{Mode: v1alpha1.Enforce, Template: reboot}
	r := w.tainted("node-1")
	question := model.HandOffQuestion{Node: "node-1", Template: reboot, Begins: true, Of: journal.Read(r.Journal, now).HandOff.Call}
	p := w.patients[r.Subject]
	p.HandOff = &model.HandOffAnswer{HandOffQuestion: question, Asked: now, Resource: "reboots", Spec: model.Document{}}
	return p
}

func call(node string, outcome model.Outcome, reason model.Reason) model.Entry {
	e := attempt(model.StepHandOff, model.Create, node, outcome, reason)
	e.Template = &reboot
	return e
}
