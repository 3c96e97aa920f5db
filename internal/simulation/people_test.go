package simulation

import (
	"encoding/json"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

func (w *world) release(a *app, broken bool) {
	a.generation++
	a.rolledOut, a.broken[a.revision()] = false, broken
	delete(w.latched, a.Subject)
	delete(w.underWay, a)
}

// scale changes nothing where the count is that already, and so leaves a sleeper asleep.
func (w *world) scale(a *app, replicas int) {
	if replicas != a.replicas {
		a.replicas, a.wanted, a.lulled = replicas, replicas, false
		delete(w.underWay, a)
		w.dismissLastOrdinals(a)
	}
}

func (w *world) override(subject model.Subject) {
	if w.records[subject] != nil {
		delete(w.latched, subject)
		delete(w.handsOff, subject.Name)
		w.edit(subject, func(h client.Object) { h.GetAnnotations()[v1alpha1.OverrideAnnotation] = "true" })
	}
}

// discard deletes a record, and with it all that Suture owed to it.
func (w *world) discard(subject model.Subject) {
	if w.records[subject] != nil {
		w.forget(subject)
		w.deleteRecord(subject)
	}
}

func (w *world) removeTaint(n *node) {
	if !n.tainted() {
		return
	}
	n.untaint()
	if w.owns(n) {
		w.handsOff[n.Name] = removal{w.now(), w.flows[ofNodes] == level}
	}
}

// owns is false of a taint that Suture never learned had landed, or has finished with. Such a one leaves no sign when it goes.
func (w *world) owns(n *node) bool {
	return w.claims(n.subject(), n) || w.claims(rackNamed(n.rack()), n)
}

// hearOfRemovals binds Suture to those that its watch had kept from it.
func (w *world) hearOfRemovals() {
	for name, r := range w.handsOff {
		if n := w.node(name); n != nil && !n.tainted() && w.owns(n) {
			w.handsOff[name] = removal{r.at, true}
		} else if !r.heard {
			delete(w.handsOff, name)
		}
	}
}

func (w *world) pause(paused bool) {
	d := translate.Pause(&v1alpha1.Pause{})
	if d.Subject = (model.Subject{Kind: model.KindPause, Name: "cluster"}); paused {
		w.direct("pause", d)
		return
	}
	delete(w.directives, "pause")
	w.stream(ofRules, "pause", func() topology.Event { return topology.DirectiveGone{Subject: d.Subject} })
}

func (w *world) paused() bool {
	_, paused := w.directives["pause"]
	return paused
}

func rackNamed(name string) model.Subject { return model.Subject{Kind: model.KindRack, Name: name} }

func (w *world) annotateApproval(rack model.Subject, text string) {
	w.edit(rack, func(h client.Object) { h.GetAnnotations()[v1alpha1.ApprovalAnnotation] = text })
}

func (w *world) approve(rack model.Subject, lasts time.Duration, nodes ...*node) {
	w.t.Helper()
	approval := model.Approval{Version: model.ApprovalVersion, Action: model.StepCordonRack, By: "on-call", Expires: w.now().Add(lasts)}
	for _, n := range nodes {
		approval.Nodes, w.approved[n.Name] = append(approval.Nodes, n.Name), approval.Expires
	}
	text, err := json.Marshal(approval)
	w.must(err)
	w.annotateApproval(rack, string(text))
}
