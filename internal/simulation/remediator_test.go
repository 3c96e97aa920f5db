package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// remediator is what the API server holds for one: Leases and remediations, by node.
type remediator struct {
	leases, remediations map[string]*unstructured.Unstructured
	// lingers keeps a deleted remediation, as a finalizer does.
	lingers bool
	// unfit is why nothing can be read, unknown why nothing can for now, and refuses why no remediation can be made.
	unfit, unknown, refuses string
	// made has the node of each remediation that there has been. Looks counts the answers.
	made  []string
	looks int
}

func newRemediator() remediator {
	return remediator{leases: map[string]*unstructured.Unstructured{}, remediations: map[string]*unstructured.Unstructured{}}
}

func (w *world) encode(value any) []byte {
	text, err := json.Marshal(value)
	w.must(err)
	return text
}

func (w *world) object(text string) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	w.must(json.Unmarshal([]byte(text), &o.Object))
	o.SetUID(types.UID("uid-" + w.nextVersion()))
	return o
}

func (w *world) leaseOf(node string) (lease model.NodeLease) {
	if stored := w.leases[node]; stored != nil {
		var err error
		lease, err = medik8s.ReadLease(w.encode(stored.Object))
		w.must(err)
	}
	return lease
}

func (w *world) answerHandOffs() {
	answers := topology.HandOffsAnswered{}
	for _, q := range w.suture.view.HandOffs() {
		a := &model.HandOffAnswer{HandOffQuestion: q, Asked: time.Now(), Unfit: w.unfit, Unknown: w.unknown}
		if answers[q.Node], w.looks = a, w.looks+1; a.Unfit+a.Unknown != "" {
			continue
		}
		a.Resource, a.Spec, a.Lease = "reboots", model.Document{}, w.leaseOf(q.Node)
		if stored := w.remediations[q.Node]; stored != nil {
			var err error
			a.Remediation, a.Rival, err = medik8s.ReadRemediations(w.encode(model.Document{"items": []any{stored.Object}}), q.Node)
			w.must(err)
		}
	}
	if len(answers) > 0 {
		w.send(answers)
	}
}

// handOffEditor is a replica's way to the remediator's objects.
type handOffEditor struct{ *replica }

func (r handOffEditor) Foresee(_ context.Context, a model.Action) ([]v1alpha1.Change, error) {
	return a.Edit.Changes, nil
}

func (r handOffEditor) Edit(ctx context.Context, a model.Action) error {
	node, store := a.For.Name, r.remediations
	if a.Edit.Resource == medik8s.Leases {
		store = r.leases
	} else if a.Op == model.Create && r.refuses != "" {
		return &repair.Refusal{Reason: model.ReasonRefused, Message: r.refuses}
	}
	return r.act(ctx, func() error {
		switch r.checkHandOff(a); {
		case a.DryRun:
		case a.Op == model.Patch:
			store[node].Object["spec"] = r.object(`{"spec":` + a.Edit.Changes[0].To + `}`).Object["spec"]
		case a.Op == model.Delete && r.lingers && a.Edit.Resource != medik8s.Leases:
			r.must(unstructured.SetNestedField(store[node].Object, time.Now().Format(time.RFC3339), "metadata", "deletionTimestamp"))
		case a.Op == model.Delete:
			delete(store, node)
		case store[node] == nil:
			if store[node] = r.object(a.Edit.Object); a.Edit.Resource != medik8s.Leases {
				r.made = append(r.made, node)
			}
		}
		return nil
	})
}

// checkHandOff holds a call on a Lease or a remediation to every promise.
func (w *world) checkHandOff(a model.Action) {
	lease, onLease := w.leaseOf(a.For.Name), a.Edit.Resource == medik8s.Leases
	held, makes := lease.Expires.After(time.Now()), !onLease && a.Op == model.Create && !a.DryRun
	w.hold(a.Target,
		promise{"an intent is stored first", w.intended(a)},
		promise{"it acts inside a window that lists the action", w.permitted(a)},
		promise{"a hand-off is made as the template's account", a.As == "repairs"},
		promise{"nothing is done during a pause", !w.grounds[targetOf(a)].paused},
		promise{"someone else's Lease is theirs", !onLease || !held || lease.Holder == medik8s.Holder},
		promise{"the Lease is taken first", !makes || (held && lease.Holder == medik8s.Holder)},
		promise{"one node is handed off at a time", !makes || len(w.remediations) == 0},
		promise{"only a tainted node is handed off", !makes || !w.grounds[targetOf(a)].untainted},
		promise{"the remediation goes before the Lease", !onLease || a.Op != model.Delete || w.remediations[a.For.Name] == nil || w.lingers})
}

// conclude is the remediator's last word on a node.
func (w *world) conclude(n *node, succeeded string) {
	w.remediations[n.Name].Object["status"] = model.Document{"conditions": []any{model.Document{"type": "Succeeded", "status": succeeded, "reason": "NoPower"}}}
}

func (w *world) leaseTo(holder string, n *node, lasts time.Duration) {
	w.leases[n.Name] = w.object(fmt.Sprintf(`{"spec": {"holderIdentity": %q, "renewTime": %q, "leaseDurationSeconds": %.0f}}`, holder, time.Now().Format(time.RFC3339), lasts.Seconds()))
}

func (w *world) untilHandedOff(n *node) time.Duration {
	w.t.Helper()
	return w.passUntil("a remediation of "+n.Name, func() bool { return w.remediations[n.Name] != nil })
}

// expectTakenBack checks which nodes have had a remediation, and that nothing is left of any.
func (w *world) expectTakenBack(nodes ...*node) {
	w.t.Helper()
	if !slices.EqualFunc(w.made, nodes, func(name string, n *node) bool { return name == n.Name }) || len(w.leases)+len(w.remediations) > 0 {
		w.t.Fatalf("remediations were made of %v, and there are %d left, with %d Leases", w.made, len(w.remediations), len(w.leases))
	}
}
